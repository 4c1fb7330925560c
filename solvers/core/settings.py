"""A checked choice of features, model, regularizer, optimizer and stopping rule."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from ..common.config import Config, declare
from ..common.data import Task
from ..common.parameters import Parameter, Section
from ..preprocessing.categories import Encoding
from ..preprocessing.preprocessor import FEATURES, FeatureConfig
from .contract import Problem, Stepper
from .loss_properties import LossProperties
from .penalty import Penalty
from .registry import registry
from .specs import Invariance, ModelSpec, OptimizerSpec, RegularizerSpec, Spec, StepSpec

SECTIONS = ("features", "model", "regularizer", "optimizer", "stop")
NAMED_SECTIONS = ("model", "regularizer", "optimizer")

THRESHOLD = Parameter(
    "threshold",
    "float",
    0.5,
    "The probability from which the second class is predicted.",
    low=0,
    high=1,
    usual=(0, 1),
    when={"classes": (2,)},
    advanced=True,
)
CLASS_WEIGHT = Parameter(
    "class_weight",
    "choice",
    "none",
    "balanced weights the rows so that every class counts the same in the loss.",
    words=("none", "balanced"),
    when={"task": ("classification",)},
    advanced=True,
)


@dataclass(frozen=True)
class StopConfig(Config):
    max_steps: int = declare(
        Parameter(
            "max_steps",
            "int",
            "auto",
            "The most steps to take.",
            low=1,
            words=("auto",),
            usual=(1, 10_000),
            log=True,
            when={"iterative": (True,)},
        )
    )
    tolerance: float = declare(
        Parameter(
            "tolerance",
            "float",
            "auto",
            "Stop once progress is this small; 0 runs every step.",
            low=0,
            words=("auto",),
            usual=(1e-10, 0.1),
            log=True,
            when={"has a tolerance": (True,)},
            advanced=True,
        )
    )
    patience: int = declare(
        Parameter(
            "patience",
            "int",
            0,
            "Early stopping: steps to wait for a lower validation loss; 0 is off.",
            low=0,
            usual=(1, 500),
            log=True,
            when={"iterative": (True,)},
        )
    )
    seconds: float = declare(
        Parameter(
            "seconds",
            "float",
            0.0,
            "The most solver time to spend; 0 is no limit.",
            low=0,
            usual=(0.01, 600),
            log=True,
            advanced=True,
        )
    )


STOP = StopConfig.parameters()


@dataclass(frozen=True)
class Settings:
    """Every key of a run, checked, as fitscope gives them to a solver.

    Attributes:
        task: "regression" or "classification".
        n_classes: 0 for regression.
        seed: The only source of randomness.
        features, model, regularizer, optimizer, stop: Each section as a mapping with every declared
            key. An ensemble's members are Settings themselves.

    Example:
        >>> from fitscope.solvers import fit
        >>> settings = fit([1, 2], [1, 2], task="regression", regularizer="ridge").settings
        >>> settings.model["loss"], settings.penalty.strengths(2)
        ('squared', (0.0, 0.05))
    """

    task: Task
    n_classes: int
    seed: int
    features: Section
    model: Section
    regularizer: Section
    optimizer: Section
    stop: Section

    @property
    def classes(self) -> int:
        """The released name of `n_classes`."""
        return self.n_classes

    @property
    def stopping(self) -> StopConfig:
        return StopConfig.read(self.stop)

    @property
    def feature_config(self) -> FeatureConfig:
        return FeatureConfig.read(self.features)

    @property
    def penalty(self) -> Penalty:
        return Penalty.read(self.regularizer)

    @property
    def loss_properties(self) -> LossProperties:
        declared = self.model_spec.loss_properties
        own = declared(self) if declared else LossProperties()
        if not self.is_adversarial:
            return own
        # The worst case has a formula only for a single score that is linear in the columns.
        is_estimated = own.singular or self.n_classes > 2 or self.feature_config.degree > 1
        return replace(own, smooth=False, quadratic=False, estimated=is_estimated)

    @property
    def is_adversarial(self) -> bool:
        return self.regularizer_spec.moves_rows

    @property
    def invariances(self) -> frozenset[Invariance]:
        """The model's declared invariances, or none if its optimizer is not `verified`."""
        declared, optimizer = self.model_spec.invariances, self.optimizer_spec
        is_reliable = optimizer.verified or not optimizer.start
        return frozenset(declared(self) if declared and is_reliable else ())

    @property
    def threshold(self) -> float:
        threshold: float = self.model[THRESHOLD.name]
        return threshold

    @property
    def balances_classes(self) -> bool:
        asked = self.task == "classification" and self.model.get(CLASS_WEIGHT.name) == "balanced"
        return asked and CLASS_WEIGHT in parameters_of(self.model_spec)

    @property
    def model_spec(self) -> ModelSpec:
        return registry().models[self.model["name"]]

    @property
    def optimizer_spec(self) -> OptimizerSpec:
        return registry().optimizers[self.optimizer["name"]]

    @property
    def regularizer_spec(self) -> RegularizerSpec:
        return registry().regularizers[self.regularizer["name"]]

    @property
    def steps(self) -> StepSpec:
        optimizer, model = self.optimizer_spec, self.model_spec
        if optimizer.steps_for:
            steps = optimizer.steps_for(self)
        else:
            steps = optimizer.steps if optimizer.start else model.steps
        for adapt in (model.steps_for, self.regularizer_spec.steps_for):
            steps = adapt(self, steps) if adapt else steps
        return steps

    @property
    def starts_at_random(self) -> bool:
        init = self.optimizer.get("init", "zero")
        return self.loss_properties.singular if init == "auto" else init not in ("zero", "given")

    def start(self, problem: Problem) -> Stepper:
        """The stepper of the optimizer, or of the model's own method."""
        start = self.optimizer_spec.start or self.model_spec.start
        assert start, "resolving the settings found a solver"
        return start(problem, self)

    @property
    def members(self) -> Iterator["Settings"]:
        for parameter in self.model_spec.parameters:
            if parameter.kind == "model":
                yield self.model[parameter.name]
            elif parameter.kind == "models":
                yield from self.model[parameter.name]

    @property
    def scaled(self) -> bool:
        return self.model_spec.scaled or any(member.scaled for member in self.members)

    @property
    def encoding(self) -> Encoding:
        """How categories become numbers, such that their names do not affect the fit."""
        if wanted := {member.encoding for member in self.members}:
            # Members share one design, so it has the encoding that they can all use.
            if len(wanted) == 1:
                return wanted.pop()
            return "one-hot" if wanted & {"one-hot", "dummy-after-first"} else "drop-if-binary"
        if self.model_spec.encoding != "dummy":
            return self.model_spec.encoding
        if any(self.penalty):  # it would pull the other categories toward the reference
            return "one-hot"
        return "dummy" if self.model.get("intercept", True) else "dummy-after-first"

    def applicable(self, section: str) -> tuple[Parameter, ...]:
        """The section's parameters that have an effect on this run."""
        facts = {f"{name}.{k}": v for name in SECTIONS for k, v in getattr(self, name).items()}
        facts |= {
            f"model.{key}.name": member.model["name"]
            for key, member in self.model.items()
            if isinstance(member, Settings)
        }
        facts |= {
            "task": self.task,
            "classes": self.n_classes,
            "iterative": self.steps.iterative,
            "has a tolerance": self.steps.tolerance is not None,
            "estimated": self.loss_properties.estimated,
            "starts at random": self.starts_at_random,
        }
        parameters = declared(section, getattr(self, section).get("name"))
        return tuple(parameter for parameter in parameters if parameter.applies(facts))

    def tables(self) -> dict[str, dict[str, Any]]:
        """Every key that applies, as a preset would spell it."""
        tables: dict[str, dict[str, Any]] = {}
        for section in SECTIONS:
            values = getattr(self, section)
            names = ["name"] if section in NAMED_SECTIONS else []
            names += [parameter.name for parameter in self.applicable(section)]
            tables[section] = {name: _plain(values[name]) for name in names}
        return tables


def declared(section: str, name: object = None) -> tuple[Parameter, ...]:
    """The parameters of a section, or of the named choice in it."""
    if section not in NAMED_SECTIONS:
        return FEATURES if section == "features" else STOP
    return parameters_of(registry().find(section, name))


def parameters_of(spec: Spec) -> tuple[Parameter, ...]:
    """Return the spec's parameters, and the keys that fitscope adds to the models they suit."""
    if not isinstance(spec, ModelSpec):
        return spec.parameters
    has_its_own = any(parameter.name == CLASS_WEIGHT.name for parameter in spec.parameters)
    if spec.weighted and "classification" in spec.tasks and not has_its_own:
        return (*spec.parameters, CLASS_WEIGHT, THRESHOLD)
    return (*spec.parameters, THRESHOLD)


def _plain(value: Any) -> Any:
    if isinstance(value, Settings):
        tables = value.tables()
        return tables["model"] | {key: tables[key] for key in ("regularizer", "optimizer", "stop")}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
