"""The fields that apply to an experiment, in their groups."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.keys import SELECTION
from fitscope.presets.data.loading import data_parameters, image_size, read_data_section
from fitscope.presets.experiment import Experiment
from fitscope.solvers.api import SEED
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.common.parameters import Parameter, read_section
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.settings import Settings

from ..state.attack_keys import attack_settings
from ..state.locks import is_locked

UNLIMITED_STEPS = 10**6
EMPTY_MEANS_ALL = ("data.features", "model.inputs")
LABELS = {"stop.patience": "early stop", "data.target_transform": "transform"}


@dataclass(frozen=True)
class Field:
    """One line of the form: a key of the experiment, its declaration and its value."""

    key: str
    parameter: Parameter
    value: Any
    is_set: bool = False
    """Whether the experiment gives the value, instead of leaving it to the default."""
    is_locked: bool = False
    """Whether an assignment fixes it."""

    @property
    def is_name(self) -> bool:
        """Whether it chooses the data set, the model, a member or the like."""
        return self.key.endswith(".name")

    @property
    def advanced(self) -> bool:
        return self.parameter.advanced or self.parameter.kind == "tables"

    @property
    def label(self) -> str:
        parts = self.key.split(".")
        nested = " ".join(parts[1:-1] if self.is_name else parts[1:])
        return LABELS.get(self.key) or (nested if len(parts) > 1 else self.key).replace("_", " ")

    @property
    def formulas(self) -> str:
        """The value of data.derive, as it is typed."""
        return "; ".join(f"{name} = {expression}" for name, expression in self.value.items())

    @property
    def text(self) -> str:
        if self.parameter.kind == "tables":
            return count(len(self.value), self.parameter.name.removesuffix("s"))
        if self.key == "data.derive":
            return self.formulas or "none"
        if self.key == "data.test_file":
            return Path(self.value).name or "none"
        if self.key == "stop.max_steps" and not self.is_set and self.value >= UNLIMITED_STEPS:
            return "auto"
        if self.key == "stop.patience" and not self.value:
            return "off"
        return format_value(self.value) or ("all" if self.key in EMPTY_MEANS_ALL else "none")


def format_value(value: Any, digits: int = 4) -> str:
    """Return a setting's value as the form shows it."""
    if isinstance(value, Settings):
        return str(value.model["name"])
    if isinstance(value, Mapping):
        return ", ".join(f"{key} {format_value(item)}" for key, item in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(format_value(item, digits) for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return number(value, digits) if isinstance(value, float) else str(value)


def field_groups(
    experiment: Experiment,
    settings: Settings,
    target: str,
    with_advanced: bool,
    assignment: Assignment | None = None,
) -> dict[str, list[Field]]:
    """Return the fields by group. An advanced one is included if it is asked for, or is set."""
    stop = list(_section("stop", settings))
    patience = [field for field in stop if field.key == "stop.patience"]
    found = {
        "Data": [*_data(experiment, target), Field("seed", SEED, settings.seed)],
        "Features": list(_section("features", settings)),
        "Model": list(_named("model", settings)),
        "Regularizer": [*_named("regularizer", settings), *patience],
        "Optimizer": [*_named("optimizer", settings), *(f for f in stop if f not in patience)],
    }
    if experiment.get("study.kind"):
        found["Study"] = list(_study(experiment))
    if attack := attack_settings(experiment):
        found["Attack"] = [Field(f"attack.{p.name}", p, value) for p, value in attack]
    marked = {
        title: [
            replace(
                f, is_set=experiment.get(f.key) is not None, is_locked=is_locked(assignment, f.key)
            )
            for f in fields
        ]
        for title, fields in found.items()
    }
    return {
        title: [f for f in fields if _is_listed(f, with_advanced, assignment)]
        for title, fields in marked.items()
    }


def _is_listed(field: Field, with_advanced: bool, assignment: Assignment | None) -> bool:
    if field.is_set or not field.advanced:
        return True
    if assignment is None or field.is_locked:
        return with_advanced and not field.is_locked
    # A key that the teacher has freed by name, or of the data, is likely to be the point.
    return with_advanced or field.key in assignment.free or field.key.startswith("data.")


def _data(experiment: Experiment, target: str) -> Iterator[Field]:
    section = read_data_section(experiment.section("data"))
    section["image"] = image_size(section)
    section["target"] = target or section["target"]
    dataset = DATASETS.get(section.get("name", ""))
    name = dataset.name if dataset else Path(section["file"]).name
    yield _name_field("data.name", name, dataset.help if dataset else section["file"])
    for parameter in data_parameters(experiment.section("data")):
        if dataset and dataset.limits and parameter in SELECTION:
            continue
        if dataset and dataset.generated and parameter in SELECTION:
            parameter = replace(parameter, advanced=True)
        yield Field(f"data.{parameter.name}", parameter, section[parameter.name])


def _named(section: str, settings: Settings) -> Iterator[Field]:
    name = getattr(settings, section)["name"]
    yield _name_field(f"{section}.name", name, registry().find(section, name).help)
    yield from _section(section, settings)


def _section(section: str, settings: Settings) -> Iterator[Field]:
    parameters = settings.applicable(section)
    for field in _fields(section, parameters, getattr(settings, section)):
        if not isinstance(member := field.value, Settings):
            yield field
            continue
        yield _name_field(f"{field.key}.name", member.model["name"], field.parameter.help)
        # A key that the ensemble has too, such as max_depth, is set there.
        taken = {parameter.name for parameter in parameters}
        own = (p for p in member.applicable("model") if p.name not in taken and not p.advanced)
        yield from _fields(field.key, own, member.model)


def _study(experiment: Experiment) -> Iterator[Field]:
    from fitscope.presets.studies.keys import study_parameters

    parameters = study_parameters(experiment.study_kind)
    values = read_section("study", parameters, experiment.section("study"))
    context = {f"study.{name}": value for name, value in values.items()}
    return _fields(
        "study", (parameter for parameter in parameters if parameter.applies(context)), values
    )


def _fields(
    prefix: str, parameters: Iterable[Parameter], values: Mapping[str, Any]
) -> Iterator[Field]:
    return (Field(f"{prefix}.{p.name}", p, values[p.name]) for p in parameters)


def _name_field(key: str, name: str, help_text: str) -> Field:
    return Field(key, Parameter("name", "text", "", help_text), name)
