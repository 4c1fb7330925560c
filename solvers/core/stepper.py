"""The base of the built-in steppers, which can pause within a step."""

import math
from abc import ABC, abstractmethod

import numpy as np

from ..runtime.clock import solver_time
from ..runtime.pausing import Work
from .contract import Termination


class PausableStepper(ABC):
    """A subclass keeps its constructor quick, and does all long work in `_set_up` and `_step`.

    Both yield often. At every yield, and before `_set_up` has begun, `objective`, `snapshot` and
    the other read-only methods must work, and show the last step that was completed.
    """

    def __init__(self) -> None:
        self.steps = 0
        self.ending: Termination | None = None
        self.target_step = 0
        """The step that the caller wants to reach. It may change at any yield."""
        self._is_set_up = False
        self._work: Work[None] | None = None

    def _set_up(self) -> Work[None]:
        """Do any long work that precedes the first step, such as sorting."""
        yield from ()

    @abstractmethod
    def _step(self) -> Work[None]:
        """Take the next step and count it in `steps`; or several, up to `target_step`."""

    def advance(self, steps: int) -> None:
        self.advance_until(steps, math.inf)

    @np.errstate(all="ignore")
    def advance_until(self, steps: int, deadline: float) -> bool:
        self.target_step = self.steps + steps
        while self.ending is None and (self.steps < self.target_step or not self._is_set_up):
            if self._work is None:
                self._work = self._step() if self._is_set_up else self._set_up()
            for _ in self._work:
                if solver_time() >= deadline:
                    return True
            was_step, self._work, self._is_set_up = self._is_set_up, None, True
            if was_step and deadline < math.inf and solver_time() >= deadline:
                break
        return False

    def cancel(self) -> None:
        if self._work:
            self._work.close()
