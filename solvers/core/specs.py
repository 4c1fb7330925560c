"""Declarations of models, optimizers and regularizers. Reading them imports no Numba."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cache
from pkgutil import resolve_name
from typing import Any, Literal

from ..common.data import TASKS, Task
from ..common.parameters import Parameter
from ..preprocessing.categories import Encoding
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
Invariance = Literal[
    "column offset",
    "column unit",
    "target offset",
    "target unit",
    "row order",
    "column order",
    "category names",
    "class names",
]
"""What a fit may ignore. Predictions follow a changed target, and are otherwise the same."""


def lazy(reference: str) -> Callable[..., Any]:
    """Stand in for a callable that is imported at its first call, so that start-up stays quick.

    Args:
        reference: "package.module:name".

    Example:
        >>> lazy("math:sqrt")(9)
        3.0
    """

    @cache
    def load() -> Any:
        with compiling:
            return resolve_name(reference)

    return lambda *arguments: load()(*arguments)


@dataclass(frozen=True)
class StepSpec:
    """What a solver's step is, and when it stops by default.

    Args:
        noun: What a step is called, such as "epoch".
        limit: The default of `stop.max_steps`.
        tolerance: The default of `stop.tolerance`; None if the solver has no use for one.
        tolerance_help: What the tolerance bounds.
        objective: What the objective is called on a plot.
        iterative: False for a closed form, to which only `stop.seconds` applies.

    Example:
        >>> StepSpec("epoch", limit=100, objective="error rate").limit
        100
    """

    noun: str = "step"
    limit: int = 10**9
    tolerance: float | None = None
    tolerance_help: str = ""
    objective: str = "objective"
    iterative: bool = True


@dataclass(frozen=True)
class SklearnEquivalent:
    """The same estimator in scikit-learn, for `fitscope export`.

    Args:
        imports: The lines that the call needs.
        call: The expression that makes the estimator.
        caveat: Why the results will differ, if they will.
        definitions: The source of each class or function that the call needs.

    Example:
        >>> SklearnEquivalent(("from sklearn.svm import SVC",), "SVC(C=2)").call
        'SVC(C=2)'
    """

    imports: tuple[str, ...]
    call: str
    caveat: str = ""
    definitions: tuple[str, ...] = ()


@dataclass(frozen=True)
class ModelSpec:
    """A model. It trains itself (`start`), or offers an `objective` to the optimizers, or both.

    Args:
        name: In lower case.
        help: One sentence, for lists and the form.
        tasks: "regression", "classification" or both.
        parameters: The keys of its `model` section.
        start: Makes the stepper of its own method, from the problem and the settings.
        steps: What a step of that method is.
        objective: Makes its `Objective`, from the problem and the settings.
        optimizers: The candidates for "auto", most exact first; with `start`, its method's name.
        penalised: It takes a regularizer.
        refuses: Given the settings, returns why they cannot be run, or None.
        scaled: The scale of the features affects it. An ensemble is scaled if any member is.
        encoding: Categories become a 0/1 column each ("one-hot"), the same without the first
            ("dummy"), or stay numbers ("codes"). Under a penalty "dummy" drops no category.
        weighted: It honours `Problem.sample_weight`.
        loss: What the loss curves and early stopping measure for classes.
        restore: Rebuilds a saved predictor, from an `ArrayReader` and the settings.
        equivalent: Gives its `SklearnEquivalent`, from the problem and the settings.
        loss_properties: Gives the `LossProperties` of its objective, from the settings.
        invariances: Gives what its finished fit ignores, such as "row order", from the settings.
            `check_solver` holds it to them.
        auto_keys: Defaults of the optimizer's keys, for when the optimizer is "auto".
        steps_for: Adapts an optimizer's `StepSpec` to this model, from the settings and that spec.
        adversarial_optimizers: The candidates for "auto" under the regularizer adversarial. A model
            that names any makes its `objective` the worst case; the others refuse that regularizer.

    Example:
        >>> spec = ModelSpec("poisson", "For counts.", objective=lazy("counts:Objective"))
        >>> spec.auto_optimizers[0]
        'lbfgs'
    """

    name: str
    help: str
    tasks: tuple[Task, ...] = TASKS
    parameters: tuple[Parameter, ...] = ()
    start: Start | None = None
    steps: StepSpec = StepSpec()
    objective: Callable[[Problem, Settings], Objective] | None = None
    optimizers: tuple[str, ...] = ("direct",)
    penalised: bool = False
    refuses: Refusal | None = None
    scaled: bool = True
    encoding: Encoding = "one-hot"
    weighted: bool = False
    loss: Literal["error rate", "log loss", "hinge loss"] = "error rate"
    restore: Callable[[ArrayReader, Settings], Predictor] | None = None
    equivalent: Callable[[Problem, Settings], SklearnEquivalent] | None = None
    loss_properties: Callable[[Settings], LossProperties] | None = None
    invariances: Callable[[Settings], Collection[Invariance]] | None = None
    auto_keys: Mapping[str, Any] = field(default_factory=dict, hash=False)
    steps_for: Callable[[Settings, StepSpec], StepSpec] | None = None
    adversarial_optimizers: tuple[str, ...] = ()

    @property
    def auto_optimizers(self) -> tuple[str, ...]:
        """A model that is only an objective need not name any."""
        if self.start or self.optimizers != ("direct",):
            return self.optimizers
        return ("lbfgs", "coordinate-descent", "adam")


@dataclass(frozen=True)
class OptimizerSpec:
    """An optimizer for any model's objective; or, without `start`, the name of a model's method.

    Args:
        name: In lower case.
        help: One sentence, for lists and the form.
        parameters: The keys of its `optimizer` section.
        start: Makes its stepper, from the problem and the settings.
        steps: What one of its steps is.
        refuses: Given the settings, returns why they cannot be run, or None.
        exact: It reaches the optimum of a convex objective, and does not merely approach it.
        steps_for: Replaces `steps` if they depend on the settings.
        verified: It says "converged" only at an optimum, whatever the data's offsets and units.
            `check_solver` then holds it to each model's `invariances`.
        stochastic: It trains on an objective's noisy gradient, such as that under dropout.
        private: It is differentially private, so an objective must learn no scale from the rows.

    Example:
        >>> OptimizerSpec("sign-descent", "Follows signs.", start=lazy("signs:Stepper")).steps.noun
        'step'
    """

    name: str
    help: str
    parameters: tuple[Parameter, ...] = ()
    start: Start | None = None
    steps: StepSpec = StepSpec()
    refuses: Refusal | None = None
    exact: bool = False
    steps_for: Callable[[Settings], StepSpec] | None = None
    verified: bool = False
    stochastic: bool = False
    private: bool = False


@dataclass(frozen=True)
class RegularizerSpec:
    name: str
    help: str
    parameters: tuple[Parameter, ...] = ()
    formula: str = ""
    moves_rows: bool = False
    """It is no penalty on the weights: it moves each row to where its loss is highest."""
    steps_for: Callable[[Settings, StepSpec], StepSpec] | None = None


Spec = ModelSpec | OptimizerSpec | RegularizerSpec
