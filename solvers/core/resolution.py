"""Resolve the given sections into `Settings`: check them, and fill in every default."""

from collections.abc import Callable, Mapping
from typing import Any

from ..common.data import Task
from ..common.errors import InputError
from ..common.parameters import Parameter, Section, read_section
from ..preprocessing.preprocessor import FEATURES
from .registry import registry
from .settings import SECTIONS, STOP, Settings, parameters_of
from .specs import ModelSpec, RegularizerSpec

DEFAULT_MODEL: Mapping[Task, str] = {"regression": "linear", "classification": "logistic"}
MAX_NESTING = 2


class WrongTaskError(InputError):
    """A model for classification was chosen for regression, or the reverse."""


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
    features = read_section("features", FEATURES, tables["features"])

    def member(table: Section) -> Settings:
        """A member's table holds its model's keys, and may hold its own optimizer and the like."""
        if depth >= MAX_NESTING:
            raise InputError(f"Ensembles nest at most {MAX_NESTING} deep. Choose a plain model.")
        own = {key: table[key] for key in ("regularizer", "optimizer", "stop") if key in table}
        own["model"] = {key: item for key, item in table.items() if key not in own}
        own["features"] = {"degree": features["degree"]}  # it is given the ensemble's terms
        return resolve(own, task, n_classes, seed, depth=depth + 1)

    for parameter in spec.parameters:
        if parameter.kind in ("model", "models"):
            model[parameter.name] = _members(parameter, model[parameter.name], member)

    stop = read_section("stop", STOP, tables["stop"])
    regularizer = _read_choice("regularizer", tables["regularizer"], "none")
    regularizer_spec = registry().regularizers[regularizer["name"]]
    _check_model(spec, task, regularizer_spec)

    def using(optimizer: Section) -> Settings:
        optimizer = _read_choice("optimizer", optimizer, "auto")
        return Settings(task, n_classes, seed, features, model, regularizer, optimizer, stop)

    automatic = spec.adversarial_optimizers if regularizer_spec.moves_rows else spec.auto_optimizers
    settings = _choose_optimizer(spec, automatic, tables["optimizer"], using)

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
    parameter: Parameter, value: Any, member: Callable[[Section], Settings]
) -> Settings | tuple[Settings, ...]:
    if parameter.kind == "models":
        return tuple(member(table) for table in parameter.read(value, "model"))
    default = parameter.read(parameter.default)
    table = parameter.read(value, "model")
    return member(table if "name" in table else default | table)


def _check_model(model: ModelSpec, task: Task, regularizer: RegularizerSpec) -> None:
    if task not in model.tasks:
        raise WrongTaskError(
            f"The model {model.name} is for {model.tasks[0]}, and this is {task}. "
            f"Choose another, such as {DEFAULT_MODEL[task]}, or set the task."
        )
    if regularizer.moves_rows and not model.adversarial_optimizers:
        models = registry().models.values()
        able = [each.name for each in models if each.adversarial_optimizers and task in each.tasks]
        raise InputError(
            f"The model {model.name} cannot be trained adversarially: it offers no gradient by its "
            f"inputs during training. Choose the regularizer none, or one of {', '.join(able)}."
        )
    if regularizer.name != "none" and not model.penalised:
        raise InputError(
            f"The model {model.name} takes no {regularizer.name} penalty: its own "
            "keys control its complexity. Choose the regularizer none."
        )


def _choose_optimizer(
    model: ModelSpec,
    automatic: tuple[str, ...],
    given: Section,
    using: Callable[[Section], Settings],
) -> Settings:
    name = str(given.get("name", "auto")).strip().lower()
    if name == "auto":
        tried = (using({**model.auto_keys, "name": name}) for name in automatic)
        usable = next((choice for choice in tried if not _refusal(choice)), None)
        if usable and given.keys() <= {"name"}:
            return usable
        name = usable.optimizer["name"] if usable else automatic[0]
        given = {**model.auto_keys, **given}
    settings = using({**given, "name": name})
    if reason := _refusal(settings):
        raise InputError(f"Cannot train {model.name} by {name}: {reason}.")
    return settings


def _follows_corners(settings: Settings) -> bool:
    """Whether an exact optimizer is one that some model names for adversarial training."""
    name = settings.optimizer_spec.name
    return any(name in model.adversarial_optimizers for model in registry().models.values())


def _refusal(settings: Settings) -> str | None:
    model, optimizer = settings.model_spec, settings.optimizer_spec
    is_listed = optimizer.name in model.optimizers and (optimizer.start or model.start)
    if not (is_listed or (optimizer.start and model.objective)):
        if model.objective:
            return "that is another model's own method; choose the optimizer auto"
        return f"it has its own method; choose the optimizer auto or {model.optimizers[0]}"
    if settings.is_adversarial and optimizer.exact and not _follows_corners(settings):
        return "the worst-case loss of adversarial training has corners; choose the optimizer auto"
    reasons = (refuses(settings) for refuses in (optimizer.refuses, model.refuses) if refuses)
    return next(filter(None, reasons), None)
