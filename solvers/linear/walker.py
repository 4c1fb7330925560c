"""What every optimizer here shares: a position on an objective, and how to tell of it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import count
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import Diagnosis, Predictor, Termination
from ..core.settings import Settings
from .findings import SEPARABLE, local_minimum, separable
from .passages import objective_passage

Walked = TypeVar("Walked", bound=Objective)

VANISHED_LOSS = 1e-8


def too_large() -> InputError:
    return InputError(
        "The values are too large for this optimizer: their squares overflow. "
        "Set features.scale to standard, or give the target in larger units."
    )


class Walker(ABC, Generic[Walked]):
    def __init__(self, objective: Walked, settings: Settings, theta: Floats) -> None:
        self.steps = 0
        self.ending: Termination | None = None
        self.goal, self.settings, self.theta = objective, settings, theta
        self.tolerance: float = settings.stop["tolerance"]

    @abstractmethod
    def _step(self) -> None: ...

    @abstractmethod
    def _passages(self) -> Sequence[ExplanationSection]:
        """The update rule, and the last step if there has been one."""

    @np.errstate(all="ignore")
    def advance(self, steps: int) -> None:
        for _ in range(steps):
            if self.ending:
                return
            self.steps += 1
            self._step()

    def objective(self) -> float:
        return self.goal.value(self.theta)

    def snapshot(self) -> Predictor:
        return self.goal.predictor(self.position())

    def landscape(self) -> Objective:
        return self.goal

    def position(self) -> Floats:
        return self.theta.copy()

    @np.errstate(all="ignore")
    def explain(self) -> Sequence[ExplanationSection]:
        return (objective_passage(self.goal, self.theta), *self._passages())

    def warnings(self) -> Sequence[str]:
        return (SEPARABLE,) if self.finished and separable(self.goal, self.theta) else ()

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        stuck = local_minimum(self.goal, self.theta) if self.finished else None
        return separable(self.goal, self.theta) or stuck

    @property
    def finished(self) -> bool:
        return self.ending is not None or self.steps >= self.settings.stop["max_steps"]

    def _converge(self, reason: str) -> None:
        """End the run, unless a tolerance of 0 asks for every step."""
        if self.tolerance:
            taken = count(self.steps, self.settings.steps.noun)
            self.ending = Termination("converged", f"Converged after {taken}: {reason}.")

    def _stop_if_separated(self, value: float) -> None:
        if self.tolerance and value < VANISHED_LOSS and separable(self.goal, self.theta):
            self.ending = Termination("converged", SEPARABLE)
