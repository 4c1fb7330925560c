"""Pausing for optimizers, whose steps are plain functions with no place to yield."""

from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Self

from ..core.stepper import PausableStepper
from ..runtime.pausing import Work, in_background, is_long


class BackgroundStepper(PausableStepper):
    """A long step is taken in the background by a copy, whose state is adopted once it is done.

    So a step must replace, and not change in place, whatever is shown between steps; or else
    `detached` must copy it.
    """

    def prepare(self) -> None:
        """Do the set-up that precedes the first step and may take long."""

    @abstractmethod
    def take_step(self) -> None: ...

    @abstractmethod
    def cost(self) -> float:
        """An upper estimate of the operations in `prepare`, or else in the next step."""

    def detached(self) -> Self:
        return copy(self)

    def _set_up(self) -> Work[None]:
        return self._run(type(self).prepare)

    def _step(self) -> Work[None]:
        return self._run(type(self).take_step)

    def _run(self, method: Callable[[Self], None]) -> Work[None]:
        if not is_long(cost := self.cost()):
            return method(self)
        successor = yield from in_background(partial(self._run_on_copy, method), cost)
        successor.target_step = self.target_step
        vars(self).update(vars(successor))

    def _run_on_copy(self, method: Callable[[Self], None]) -> Self:
        successor = self.detached()
        method(successor)
        return successor
