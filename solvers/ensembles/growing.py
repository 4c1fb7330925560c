"""What every ensemble's stepper does: add members one step at a time."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from ..common.data import Floats, kernel_ready
from ..common.formatting import count
from ..core.contract import Problem, Termination
from ..core.settings import Settings
from .members import Trainer, Voter


class Growing(ABC):
    def __init__(self, problem: Problem, settings: Settings, size: int) -> None:
        self.steps = 0
        self.ending: Termination | None = None
        self._problem, self._settings, self._size = problem, settings, size
        self._design, self._y = kernel_ready(problem.design), kernel_ready(problem.y)
        self._trainer = Trainer(settings.seed)
        self._voters: list[Voter] = []
        self._says: list[float] = []
        self._goal = 0

    def advance(self, steps: int) -> None:
        self._goal = min(self.steps + steps, self._size)
        while self.ending is None and self.steps < self._goal:
            self._add_member()
            if self.ending is None and self.steps == self._size:
                self.ending = self._complete()

    def warnings(self) -> Sequence[str]:
        return self._trainer.warnings()

    @abstractmethod
    def _add_member(self) -> None:
        """Take a step by `_keep`, or set the ending."""

    def _keep(self, voters: Sequence[Voter], say: float) -> None:
        self._voters += voters
        self._says += [say] * len(voters)
        self.steps += 1

    def _complete(self) -> Termination:
        return Termination(
            "converged", f"Complete with {count(self.steps, self._settings.steps.noun)}."
        )


def given_weights(problem: Problem) -> Floats:
    weights = problem.sample_weight
    return np.ones(len(problem.y)) if weights is None else kernel_ready(weights)


def prior_of(problem: Problem) -> Floats:
    """The classes' shares, or the mean."""
    shares = given_weights(problem) / given_weights(problem).sum()
    if problem.n_classes:
        return np.bincount(problem.y.astype(np.int64), shares, problem.n_classes).astype(np.float64)
    return np.array([np.sum(shares * problem.y)])
