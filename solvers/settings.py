"""A checked choice of features, model, regularizer, optimizer and stopping rule."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

from .data import Task
from .errors import InputError
from .parameters import Parameter, Section, read_section
from .preprocessing import FEATURES, Encoding
from .registry import registry
from .specs import ModelSpec, OptimizerSpec, Spec, Steps

SECTIONS = ("features", "model", "regularizer", "optimizer", "stop")
NAMED_SECTIONS = ("model", "regularizer", "optimizer")
DEFAULT_MODEL: Mapping[Task, str] = {"regression": "linear", "classification": "logistic"}
MAX_NESTING = 2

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
STOP = (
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
    ),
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
    ),
    Parameter(
        "patience",
        "int",
        0,
        "Early stopping: steps to wait for a lower validation loss; 0 is off.",
        low=0,
        usual=(1, 500),
        log=True,
        when={"iterative": (True,)},
    ),
    Parameter(
        "seconds",
        "float",
        0.0,
        "The most solver time to spend; 0 is no limit.",
        low=0,
        usual=(0.01, 600),
        log=True,
        when={"iterative": (True,)},
        advanced=True,
    ),
)


@dataclass(frozen=True)
class Settings:
    """Each section holds every declared key. An ensemble's members are Settings themselves."""

    task: Task
    classes: int
    seed: int
    features: Section
    model: Section
    regularizer: Section
    optimizer: Section
    stop: Section

    @property
    def model_spec(self) -> ModelSpec:
        return registry().models[self.model["name"]]

    @property
    def optimizer_spec(self) -> OptimizerSpec:
        return registry().optimizers[self.optimizer["name"]]

    @property
    def steps(self) -> Steps:
        optimizer = self.optimizer_spec
        return optimizer.steps if optimizer.start else self.model_spec.steps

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
        """Members share one design, so it has the encoding that they can all use."""
        wanted = {member.encoding for member in self.members} or {self.model_spec.encoding}
        return wanted.pop() if len(wanted) == 1 else "one-hot"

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
            "classes": self.classes,
            "iterative": self.steps.iterative,
            "has a tolerance": self.steps.tolerance is not None,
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
    return _parameters_of(registry().find(section, name))


def _parameters_of(spec: Spec) -> tuple[Parameter, ...]:
    return (*spec.parameters, THRESHOLD) if isinstance(spec, ModelSpec) else spec.parameters


def resolve(
    given: Mapping[str, Any],
    task: Task,
    classes: int = 0,
    seed: int = 0,
    *,
    scale: bool = False,
    depth: int = 0,
) -> Settings:
    """Check the given sections and fill in the rest. `scale` makes standard scaling the default."""
    tables = {section: _table(section, given.get(section)) for section in SECTIONS}
    model = _read_choice("model", tables["model"], DEFAULT_MODEL[task])
    spec = registry().models[model["name"]]
    for parameter in spec.parameters:
        if parameter.kind in ("model", "models"):
            value = model[parameter.name]
            model[parameter.name] = _members(parameter, value, task, classes, seed, depth + 1)

    stop = read_section("stop", STOP, tables["stop"])
    features = read_section("features", FEATURES, tables["features"])
    regularizer = _read_choice("regularizer", tables["regularizer"], "none")
    settings = Settings(task, classes, seed, features, model, regularizer, {}, stop)
    settings = _with_optimizer(settings, tables["optimizer"])

    if scale and settings.scaled and "scale" not in tables["features"]:
        features["scale"] = "standard"
    if stop["max_steps"] == "auto":
        stop["max_steps"] = settings.steps.limit
    if stop["tolerance"] == "auto":
        stop["tolerance"] = settings.steps.tolerance or 0.0
    return settings


def _table(section: str, value: Any) -> Section:
    if value is None:
        return {}
    if isinstance(value, str):
        return {"scale" if section == "features" else "name": value}
    if not isinstance(value, Mapping):
        raise InputError(f"{section} must be a name or a table of keys, not {value!r:.60}.")
    return value


def _read_choice(section: str, given: Section, default: str) -> dict[str, Any]:
    chosen = registry().find(section, given.get("name", default))
    name, parameters = chosen.name, _parameters_of(chosen)
    keys = {key: value for key, value in given.items() if key != "name"}
    for key in keys and keys.keys() - {parameter.name for parameter in parameters}:
        specs = registry().section(section).values()
        if owners := [spec.name for spec in specs if any(p.name == key for p in spec.parameters)]:
            raise InputError(
                f"The {section} {name} has no key {key!r}. Remove {section}.{key}, "
                f"or choose one that has it: {', '.join(owners)}."
            )
    return {"name": name, **read_section(section, parameters, keys)}


def _members(
    parameter: Parameter, value: Any, task: Task, classes: int, seed: int, depth: int
) -> Settings | tuple[Settings, ...]:
    """A member's table holds its model's keys, and may hold its own optimizer and the like."""
    if depth > MAX_NESTING:
        raise InputError(f"Ensembles nest at most {MAX_NESTING} deep. Choose a plain model.")

    def member(table: Section) -> Settings:
        given = {key: table[key] for key in ("regularizer", "optimizer", "stop") if key in table}
        given["model"] = {key: item for key, item in table.items() if key not in given}
        return resolve(given, task, classes, seed, depth=depth)

    if parameter.kind == "models":
        return tuple(member(table) for table in parameter.read(value, "model"))
    default = parameter.read(parameter.default)
    table = parameter.read(value, "model")
    return member(table if "name" in table else default | table)


def _with_optimizer(settings: Settings, given: Section) -> Settings:
    model = settings.model_spec
    if settings.task not in model.tasks:
        raise InputError(
            f"The model {model.name} is for {model.tasks[0]}, and this is {settings.task}. "
            f"Choose another, such as {DEFAULT_MODEL[settings.task]}, or set the task."
        )
    if settings.regularizer["name"] != "none" and not model.penalised:
        raise InputError(
            f"The model {model.name} takes no {settings.regularizer['name']} penalty: its own "
            "keys control its complexity. Choose the regularizer none."
        )

    name = str(given.get("name", "auto")).strip().lower()
    if name == "auto":
        tried = (_using(settings, {"name": name}) for name in model.optimizers)
        usable = next((choice for choice in tried if not _refusal(choice)), None)
        if usable and given.keys() <= {"name"}:
            return usable
        name = usable.optimizer["name"] if usable else model.optimizers[0]
    settings = _using(settings, {**given, "name": name})
    if reason := _refusal(settings):
        raise InputError(f"Cannot train {model.name} by {name}: {reason}.")
    return settings


def _using(settings: Settings, optimizer: Section) -> Settings:
    return replace(settings, optimizer=_read_choice("optimizer", optimizer, "auto"))


def _refusal(settings: Settings) -> str | None:
    model, optimizer = settings.model_spec, settings.optimizer_spec
    if optimizer.name not in model.optimizers and not (optimizer.start and model.objective):
        if model.objective:
            return "that is another model's own method; choose the optimizer auto"
        return f"it has its own method; choose the optimizer auto or {model.optimizers[0]}"
    reasons = (refuses(settings) for refuses in (optimizer.refuses, model.refuses) if refuses)
    return next(filter(None, reasons), None)


def _plain(value: Any) -> Any:
    if isinstance(value, Settings):
        tables = value.tables()
        return tables["model"] | {key: tables[key] for key in ("regularizer", "optimizer", "stop")}
    return [_plain(item) for item in value] if isinstance(value, tuple) else value
