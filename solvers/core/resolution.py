"""Resolve the given sections into `Settings`: check them, and fill in every default."""

from collections.abc import Callable, Mapping
from typing import Any

from ..common.data import Task
from ..common.errors import InputError
from ..common.parameters import Parameter, Section, read_section
from ..preprocessing.preprocessor import FEATURES
from .registry import registry
from .settings import SECTIONS, STOP, Settings, parameters_of
from .specs import ModelSpec

DEFAULT_MODEL: Mapping[Task, str] = {"regression": "linear", "classification": "logistic"}
MAX_NESTING = 2


def resolve(
    given: Mapping[str, Any],
    task: Task,
    n_classes: int = 0,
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
            model[parameter.name] = _members(parameter, value, task, n_classes, seed, depth + 1)

    stop = read_section("stop", STOP, tables["stop"])
    features = read_section("features", FEATURES, tables["features"])
    regularizer = _read_choice("regularizer", tables["regularizer"], "none")
    _check_model(spec, task, regularizer["name"])

    def using(optimizer: Section) -> Settings:
        optimizer = _read_choice("optimizer", optimizer, "auto")
        return Settings(task, n_classes, seed, features, model, regularizer, optimizer, stop)

    settings = _choose_optimizer(spec, tables["optimizer"], using)

    if scale and settings.scaled and "scale" not in tables["features"]:
        features["scale"] = "standard"
    steps = settings.steps
    if stop["max_steps"] == "auto":
        stop["max_steps"] = steps.limit
    if stop["tolerance"] == "auto":
        stop["tolerance"] = steps.tolerance or 0.0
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
    name, parameters = chosen.name, parameters_of(chosen)
    keys = {key: value for key, value in given.items() if key != "name"}
    for key in keys and keys.keys() - {parameter.name for parameter in parameters}:
        specs = registry().section(section).values()
        if owners := [s.name for s in specs if any(p.name == key for p in parameters_of(s))]:
            raise InputError(
                f"The {section} {name} has no key {key!r}. Remove {section}.{key}, "
                f"or choose one that has it: {', '.join(owners)}."
            )
    return {"name": name, **read_section(section, parameters, keys)}


def _members(
    parameter: Parameter, value: Any, task: Task, n_classes: int, seed: int, depth: int
) -> Settings | tuple[Settings, ...]:
    """A member's table holds its model's keys, and may hold its own optimizer and the like."""
    if depth > MAX_NESTING:
        raise InputError(f"Ensembles nest at most {MAX_NESTING} deep. Choose a plain model.")

    def member(table: Section) -> Settings:
        given = {key: table[key] for key in ("regularizer", "optimizer", "stop") if key in table}
        given["model"] = {key: item for key, item in table.items() if key not in given}
        return resolve(given, task, n_classes, seed, depth=depth)

    if parameter.kind == "models":
        return tuple(member(table) for table in parameter.read(value, "model"))
    default = parameter.read(parameter.default)
    table = parameter.read(value, "model")
    return member(table if "name" in table else default | table)


def _check_model(model: ModelSpec, task: Task, regularizer: str) -> None:
    if task not in model.tasks:
        raise InputError(
            f"The model {model.name} is for {model.tasks[0]}, and this is {task}. "
            f"Choose another, such as {DEFAULT_MODEL[task]}, or set the task."
        )
    if regularizer != "none" and not model.penalised:
        raise InputError(
            f"The model {model.name} takes no {regularizer} penalty: its own "
            "keys control its complexity. Choose the regularizer none."
        )


def _choose_optimizer(
    model: ModelSpec, given: Section, using: Callable[[Section], Settings]
) -> Settings:
    name = str(given.get("name", "auto")).strip().lower()
    if name == "auto":
        tried = (using({**model.auto_keys, "name": name}) for name in model.auto_optimizers)
        usable = next((choice for choice in tried if not _refusal(choice)), None)
        if usable and given.keys() <= {"name"}:
            return usable
        name = usable.optimizer["name"] if usable else model.auto_optimizers[0]
        given = {**model.auto_keys, **given}
    settings = using({**given, "name": name})
    if reason := _refusal(settings):
        raise InputError(f"Cannot train {model.name} by {name}: {reason}.")
    return settings


def _refusal(settings: Settings) -> str | None:
    model, optimizer = settings.model_spec, settings.optimizer_spec
    is_listed = optimizer.name in model.optimizers and (optimizer.start or model.start)
    if not (is_listed or (optimizer.start and model.objective)):
        if model.objective:
            return "that is another model's own method; choose the optimizer auto"
        return f"it has its own method; choose the optimizer auto or {model.optimizers[0]}"
    reasons = (refuses(settings) for refuses in (optimizer.refuses, model.refuses) if refuses)
    return next(filter(None, reasons), None)
