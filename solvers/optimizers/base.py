"""The base class of the optimizers, which move a point θ on an objective."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import count
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import Diagnosis, Predictor, Termination
from .background import BackgroundStepper
from .conditioning import too_large
from .explanation import objective_section
from .objective import EmpiricalRisk

ObjectiveT = TypeVar("ObjectiveT", bound=EmpiricalRisk)

VANISHED_LOSS = 1e-8
SEPARABLE = (
    "The classes are separable, so larger weights always lower the loss and they would grow "
    "without end; a ridge penalty gives them a finite optimum."
)


class Optimizer(BackgroundStepper, Generic[ObjectiveT]):
    """`risk` is the objective; the stepper contract gives the name `objective` to its value."""

    def __init__(self, risk: ObjectiveT, theta: Floats) -> None:
        super().__init__()
        self.risk, self.theta = risk, theta
        self.stop = risk.settings.stopping
        self.is_prepared = False
        self.value: float | None = None
        """The objective at θ, for an optimizer that keeps track of it."""

    def _prepare(self) -> None:
        """Do the set-up that precedes the first step and may take long."""

    @abstractmethod
    def _iterate(self) -> None:
        """Move θ by one step, and set `ending` if the run is over."""

    @abstractmethod
    def _explain(self) -> Sequence[ExplanationSection]:
        """The update rule, and the last step if there has been one."""

    def prepare(self) -> None:
        self._prepare()
        self.is_prepared = True

    def take_step(self) -> None:
        self.steps += 1
        self._iterate()

    def objective(self) -> float:
        return self.risk.value(self.theta) if self.value is None else self.value

    def snapshot(self) -> Predictor:
        return self.risk.predictor(self.position())

    def landscape(self) -> Objective:
        return self.risk.as_declared()

    def position(self) -> Floats:
        return self.theta.copy()

    @np.errstate(all="ignore")
    def explain(self) -> Sequence[ExplanationSection]:
        objective = objective_section(self.risk, self.theta)
        return (objective, *self._explain()) if self.is_prepared else (objective,)

    def warnings(self) -> Sequence[str]:
        return (SEPARABLE,) if self.finished and self.risk.separates(self.theta) else ()

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        if self.risk.separates(self.theta):
            return Diagnosis(
                "The classes are separable, so with no penalty the weights grow without end.",
                {"regularizer.name": "ridge", "regularizer.alpha": 0.1},
            )
        return self.risk.local_minimum(self.theta) if self.finished else None

    @property
    def finished(self) -> bool:
        return self.ending is not None or self.steps >= self.stop.max_steps

    def _evaluate_start(self) -> float:
        self.value = self.risk.value(self.theta)
        if not np.isfinite(self.value):
            raise too_large()
        return self.value

    def _converge(self, reason: str) -> None:
        """End the run, unless a tolerance of 0 asks for every step."""
        if self.stop.tolerance:
            taken = count(self.steps, self.risk.settings.steps.noun)
            self.ending = Termination("converged", f"Converged after {taken}: {reason}.")

    def _stop_if_separated(self) -> None:
        vanished = self.stop.tolerance and self.objective() < VANISHED_LOSS
        if vanished and self.risk.separates(self.theta):
            self.ending = Termination("converged", SEPARABLE)


def require_no_l1(risk: EmpiricalRisk) -> None:
    """Refuse an L1 penalty, which a plugin's objective may have without any regularizer."""
    if risk.has_l1:
        raise InputError(
            "This optimizer needs a smooth objective, and this one has an L1 penalty. "
            "Choose coordinate-descent or batch-gd."
        )
