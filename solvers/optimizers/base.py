"""The base class of the optimizers, which move a point θ on an objective."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Generic, TypeVar

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection, Objective
from ..core.contract import STALLED, Diagnosis, Predictor, Termination
from ..runtime.pausing import checkpoint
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
        if self.finished and not self.ending and self.stop.tolerance:
            self._explain_limit()

    @np.errstate(all="ignore")
    def run_to_end(self, max_steps: int | None = None) -> None:
        """Take every step on this thread, for a run within another optimizer's step."""
        self.prepare()
        while not self.finished and self.steps != max_steps:
            checkpoint()
            self.take_step()

    def objective(self) -> float:
        return self.risk.value(self.theta) if self.value is None else self.value

    def snapshot(self) -> Predictor:
        return self.risk.predictor(self.theta.copy())

    def landscape(self) -> Objective:
        return self.risk.as_declared()

    def position(self) -> Floats:
        return self.risk.to_declared(self.theta)

    @np.errstate(all="ignore")
    def explain(self) -> Sequence[ExplanationSection]:
        row = self.risk.explain_row(*self._row_to_explain())
        objective = objective_section(self.risk, self.theta)
        return (*row, objective, *(self._explain() if self.is_prepared else ()))

    def _row_to_explain(self) -> tuple[Floats, int]:
        return self.theta, 0

    @np.errstate(all="ignore")
    def warnings(self) -> Sequence[str]:
        if not self.finished or (self.ending and self.ending.status == "diverged"):
            return ()
        if self.risk.separates(self.theta):
            return (SEPARABLE,)
        if self.has_stalled:
            return (f"{STALLED} {advice(self._cause_of_stall())}",)
        separation = self.has_converged and self.risk.quasi_separation(self.theta, self.last_step())
        return (separation,) if separation else ()

    def last_step(self) -> Floats | None:
        """The last step, if it was a Newton step with a negligible expected decrease."""
        return None

    @np.errstate(all="ignore")
    def diagnose(self) -> Diagnosis | None:
        if self.risk.separates(self.theta):
            return Diagnosis(
                "The classes are separable, so with no penalty the weights grow without end.",
                {"regularizer.name": "ridge", "regularizer.alpha": 0.1},
            )
        risk, theta = self.risk, self.theta
        final = (risk.local_minimum(theta) or risk.degeneracy(theta)) if self.finished else None
        return final or (self._cause_of_stall() if self.has_stalled else self._fault())

    def _fault(self) -> Diagnosis | None:
        return self.risk.fault(self.theta) if self.steps else None

    def _cause_of_stall(self) -> Diagnosis:
        if lost := self._fault() or self.risk.lost_precision():
            return lost
        if scaling := self.risk.uneven_scaling():
            message = f"The features need scaling: {scaling}."
            return Diagnosis(message, {"features.scale": "standard"})
        is_auto = self.risk.settings.optimizer["name"] == "auto"
        return Diagnosis(
            "The objective is too flat in some direction for this optimizer to follow.",
            {"regularizer.name": "ridge"} if is_auto else {"optimizer.name": "auto"},
        )

    @property
    def has_converged(self) -> bool:
        return self.ending is not None and self.ending.status == "converged"

    @property
    def has_stalled(self) -> bool:
        return self.ending is not None and self.ending.status == "stalled"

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
            self.ending = Termination("converged", f"Converged after {self._taken()}: {reason}.")

    def _stall(self) -> None:
        """End a run that cannot reach the optimum, unless a tolerance of 0 asks for every step."""
        if self.stop.tolerance:
            cause = self._cause_of_stall().message
            self.ending = Termination("stalled", f"Stalled after {self._taken()}. {cause}")

    def _explain_limit(self) -> None:
        if cause := self._fault() or self._cause_of_limit():
            message = f"Not converged after {self._taken()}. {cause.message} {advice(cause)}"
            self.ending = Termination("max-steps", message)

    def _cause_of_limit(self) -> Diagnosis | None:
        """Why the run reached its step limit, if more steps are the wrong remedy."""
        return self.risk.lost_precision()

    def _taken(self) -> str:
        return count(self.steps, self.risk.settings.steps.noun)

    def _stop_if_separated(self) -> None:
        vanished = self.stop.tolerance and self.objective() < VANISHED_LOSS
        if vanished and self.risk.separates(self.theta):
            self.ending = Termination("converged", SEPARABLE)


def advice(diagnosis: Diagnosis) -> str:
    """The remedy as a sentence, or the cause if there is no setting to change."""
    return f"Set {format_remedy(diagnosis)}." if diagnosis.remedy else diagnosis.message


def format_remedy(diagnosis: Diagnosis) -> str:
    """The words that follow "set": 'model.k to 5 and features.scale to standard'."""
    return " and ".join(
        f"{key} to {value if isinstance(value, str | list) else number(value)}"
        for key, value in diagnosis.remedy.items()
    )


def require_no_l1(risk: EmpiricalRisk) -> None:
    """Refuse an L1 penalty, which a plugin's objective may have without any regularizer."""
    if risk.has_l1:
        raise InputError(
            "This optimizer needs a smooth objective, and this one has an L1 penalty. "
            "Choose coordinate-descent or batch-gd."
        )
