"""Several starts of one optimizer, run side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import Diagnosis, Predictor, Stepper
from ..runtime.pausing import checkpoint
from .background import BackgroundStepper
from .base import Optimizer
from .config import MultiStartConfig
from .objective import EmpiricalRisk
from .starting_point import starting_point

Start = Optimizer[EmpiricalRisk]


def from_each_start(objective: EmpiricalRisk, begin: Callable[[Floats, int], Start]) -> Stepper:
    """Make the stepper of all the starts. `begin` makes one from its point and its number."""
    indices = range(MultiStartConfig.read(objective.settings.optimizer).starts)
    starts = [begin(starting_point(objective, index), index) for index in indices]
    return starts[0] if len(starts) == 1 else MultiStart(starts)


class MultiStart(BackgroundStepper):
    """Every start takes each step, and the one with the lowest objective is reported."""

    def __init__(self, starts: Sequence[Start]) -> None:
        super().__init__()
        self._starts = starts
        self._leader: Start | None = starts[0]

    @property
    def _best(self) -> Start:
        """The start with the lowest objective. It costs a pass for each, so it is found lazily."""
        if self._leader is None:
            self._leader = min(self._starts, key=_rank)
        return self._leader

    def prepare(self) -> None:
        """A random start at which the objective overflows is left out, unless every one does."""
        usable, refusals = [], []
        for start in self._starts:
            checkpoint()
            try:
                start.prepare()
            except InputError as refusal:
                refusals.append(refusal)
            else:
                usable.append(start)
        if not usable:
            raise refusals[0]
        self._starts, self._leader = usable, None

    def take_step(self) -> None:
        self.steps += 1
        for start in self._starts:
            checkpoint()
            if not start.ending:
                start.take_step()
        self._leader = None
        if all(start.finished for start in self._starts) and (ending := self._best.ending):
            message = f"Best of {len(self._starts):,} starts. {ending.message}"
            self.ending = replace(ending, message=message)

    def cost(self) -> float:
        return len(self._starts) * self._starts[0].cost()

    def detached(self) -> Self:
        successor = super().detached()
        successor._starts = [start.detached() for start in self._starts]
        return successor

    def objective(self) -> float:
        return self._best.objective()

    def snapshot(self) -> Predictor:
        return self._best.snapshot()

    def landscape(self) -> Objective:
        return self._best.landscape()

    def position(self) -> Floats:
        return self._best.position()

    def optimizer_of_each_start(self) -> Sequence[Start]:
        """For drawing their paths."""
        return self._starts

    def warnings(self) -> Sequence[str]:
        return self._best.warnings()

    def diagnose(self) -> Diagnosis | None:
        if len({start.finished for start in self._starts}) > 1:
            return None  # another start may yet do better
        return self._best.diagnose()

    def explain(self) -> Sequence[ExplanationSection]:
        values = sorted(start.objective() for start in self._starts)
        lines = (
            f"Start {self._starts.index(self._best) + 1} of {len(values)} leads, and is shown.",
            "The lowest objectives: " + ", ".join(number(value, 3) for value in values[:5]),
        )
        return (*self._best.explain(), ExplanationSection("Starts", lines))


def _rank(start: Start) -> tuple[bool, float]:
    value = start.objective()
    diverged = start.ending is not None and start.ending.status == "diverged"
    return diverged or bool(np.isnan(value)), value
