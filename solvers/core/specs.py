"""Declarations of models, optimizers and regularizers. Reading them imports no Numba."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal

from ..common.data import TASKS, Task
from ..common.parameters import Parameter
from ..preprocessing.preprocessor import Encoding
from ..runtime.clock import compiling
from .array_reader import ArrayReader
from .capabilities import Objective
from .contract import Predictor, Problem, Stepper
from .loss_properties import LossProperties

Settings = Any
"""Stands for `settings.Settings`, which looks its specs up and so cannot be imported here."""

Start = Callable[[Problem, Settings], Stepper]
Refusal = Callable[[Settings], str | None]
"""Why a combination cannot be run, as a clause with the remedy; None if it can."""


def lazy(reference: str) -> Callable[..., Any]:
    """A stand-in for the callable "package.module:name", which is imported at its first call."""

    @cache
    def load() -> Any:
        with compiling:
            return resolve_name(reference)

    return lambda *arguments: load()(*arguments)


@dataclass(frozen=True)
class StepSpec:
    """What a solver's step is, and when it stops by default."""

    noun: str = "step"
    limit: int = 10**9
    tolerance: float | None = None
    """None if it has no use for one."""
    tolerance_help: str = ""
    objective: str = "objective"
    """What its objective is called on a plot."""
    iterative: bool = True
    """False for a closed form, to which the stop section does not apply."""


@dataclass(frozen=True)
class SklearnEquivalent:
    """The same estimator in scikit-learn."""

    imports: tuple[str, ...]
    call: str
    caveat: str = ""
    """Why the results will differ, if they will."""


@dataclass(frozen=True)
class ModelSpec:
    """A model either trains itself (`start`) or offers an `objective` to the optimizers."""

    name: str
    help: str
    tasks: tuple[Task, ...] = TASKS
    parameters: tuple[Parameter, ...] = ()
    start: Start | None = None
    steps: StepSpec = StepSpec()
    objective: Callable[[Problem, Settings], Objective] | None = None
    optimizers: tuple[str, ...] = ("direct",)
    """The candidates for "auto", most exact first. With `start`, the name of its own method."""
    penalised: bool = False
    """It takes a regularizer."""
    refuses: Refusal | None = None
    scaled: bool = True
    """Scale affects it. An ensemble is also scaled if any member is."""
    encoding: Encoding = "one-hot"
    weighted: bool = False
    """It honours `Problem.sample_weight`."""
    loss: Literal["error rate", "log loss", "hinge loss"] = "error rate"
    """What the loss curves and early stopping measure for classes."""
    restore: Callable[[ArrayReader, Settings], Predictor] | None = None
    equivalent: Callable[[Problem, Settings], SklearnEquivalent] | None = None
    loss_properties: Callable[[Settings], LossProperties] | None = None

    @property
    def auto_optimizers(self) -> tuple[str, ...]:
        """A model that is only an objective need not name any."""
        if self.start or self.optimizers != ("direct",):
            return self.optimizers
        return ("lbfgs", "coordinate-descent", "adam")


@dataclass(frozen=True)
class OptimizerSpec:
    """With `start`, it minimises any model's objective. Without, it names a model's own method."""

    name: str
    help: str
    parameters: tuple[Parameter, ...] = ()
    start: Start | None = None
    steps: StepSpec = StepSpec()
    refuses: Refusal | None = None
    exact: bool = False
    steps_for: Callable[[Settings], StepSpec] | None = None


@dataclass(frozen=True)
class RegularizerSpec:
    name: str
    help: str
    parameters: tuple[Parameter, ...] = ()
    formula: str = ""


Spec = ModelSpec | OptimizerSpec | RegularizerSpec
