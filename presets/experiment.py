"""The immutable description of what to run: exactly the keys that the user set."""

from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Self

from fitscope.solvers.api import SEED
from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.errors import InputError, unknown
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.core.settings import NAMED_SECTIONS, declared
from fitscope.solvers.core.settings import SECTIONS as SOLVER_SECTIONS

from .data.datasets import DATASETS
from .data.loading import data_parameters

SECTIONS = ("data", *SOLVER_SECTIONS, "study", "attack", "view", "assignment")
TOP_KEYS = ("title", "about", "seed")

# Keys that refer to one table's columns and rows, and so mean nothing for another.
_TABLE_SPECIFIC_KEYS = (
    "name",
    "file",
    "target",
    "features",
    "image",
    "task",
    "positive",
    "weights",
    "edits",
    "exclude",
    "derive",
    "text",
    "id",
    "names",
    "target_transform",
    "test_file",
)


@dataclass(frozen=True)
class Experiment:
    """The keys of a preset. Defaults depend on the data, so `prepare` fills them in later.

    Args:
        tables: The sections and top-level keys, nested as in the TOML file.

    Example:
        >>> experiment = Experiment({"model": {"name": "knn"}}).with_values({"model.k": 3})
        >>> experiment.flat()
        {'model.name': 'knn', 'model.k': 3}
    """

    tables: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key, value in self.tables.items():
            if key not in (*TOP_KEYS, *SECTIONS):
                raise unknown("section or key", key, (*SECTIONS, *TOP_KEYS))
            if key in SECTIONS and not isinstance(value, Mapping):
                raise InputError(f"{key} is a section. Set a key in it, such as {key}.name.")

    @property
    def title(self) -> str:
        return str(self.tables.get("title", ""))

    @property
    def about(self) -> str:
        return str(self.tables.get("about", ""))

    @property
    def seed(self) -> int:
        return int(SEED.read(self.tables.get("seed", SEED.default)))

    @property
    def study_kind(self) -> str:
        """The kind of study, which a preset may write in any case, or "" if it has none."""
        return str(self.get("study.kind", "")).strip().lower()

    def section(self, name: str) -> Section:
        return dict(self.tables.get(name, {}))

    def get(self, key: str, default: Any = None) -> Any:
        """Return the value of a dotted key, such as "model.base.max_depth"."""
        value: Any = self.tables
        for part in key.split("."):
            if not isinstance(value, Mapping) or part not in value:
                return default
            value = value[part]
        return value

    def flat(self) -> dict[str, Any]:
        """Return every key that is set, in dotted form."""
        return flatten(self.tables)

    def with_values(self, values: Mapping[str, Any]) -> Self:
        """Return a copy with these dotted or nested keys set. None unsets a key.

        Choosing another model, optimizer, regularizer or data set drops the keys that the new
        choice does not take.
        """
        tables = deepcopy(dict(self.tables))
        changes = flatten(values)
        for key, value in changes.items():
            if value is not None and value != self.get(key):
                _drop_outdated(tables, key, value)
        for key, value in changes.items():
            _assign(tables, key, value)
        return type(self)(tables)

    def for_study(self, kind: str) -> Self:
        """Change the kind of study to or from an attack. Other kinds share their keys."""
        kinds = {kind.lower(), self.study_kind}
        is_change = kind and len(kinds) > 1 and kinds & ATTACKS.keys()
        return self.with_values({"study.kind": kind.lower()}) if is_change else self


def flatten(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, value in tables.items():
        key = prefix + name
        # A grid's own keys are dotted, so it stays whole.
        if isinstance(value, Mapping) and key != "study.grid":
            flat |= flatten(value, f"{key}.")
        else:
            flat[key] = value
    return flat


def _assign(tables: dict[str, Any], key: str, value: Any) -> None:
    *path, last = key.split(".")
    for depth, part in enumerate(path):
        inner = tables.setdefault(part, {})
        if isinstance(inner, str) and depth:  # a member given by its bare name
            inner = tables[part] = {"name": inner}
        if not isinstance(inner, dict):
            raise InputError(f"Cannot set {key}: {'.'.join(path[: depth + 1])} is not a table.")
        tables = inner
    if value is None:
        tables.pop(last, None)
    else:
        tables[last] = value


def _toy_features(name: Any) -> int | None:
    """Count the features of a generated or blank set, if the count is fixed: x1 and x2, or x."""
    dataset = DATASETS.get(str(name).strip().lower())
    if dataset is None or not (dataset.generated or dataset.limits):
        return None
    if any(parameter.name == "columns" for parameter in dataset.parameters):
        return None
    return 2 if dataset.task == "classification" else 1


def _drop_other_study(tables: dict[str, Any], kind: str) -> None:
    """An attack's method and grid mean nothing to another study, nor another's grid to it."""
    earlier = str(tables.get("study", {}).get("kind", kind)).lower()
    if earlier != kind and {kind, earlier} & ATTACKS.keys():
        tables["study"].pop("grid", None)
        tables.get("attack", {}).pop("method", None)


def _drop_outdated(tables: dict[str, Any], key: str, value: Any) -> None:
    section, _, name = key.partition(".")
    if key in ("data.name", "data.file"):
        keep = {parameter.name for parameter in data_parameters({name: value})}
        keep -= set(_TABLE_SPECIFIC_KEYS)
        for view_key in ("axes", "weights", "query"):
            _assign(tables, f"view.{view_key}", None)
        for attack_key in ("target", "trigger") * ("attack" in tables):
            _assign(tables, f"attack.{attack_key}", None)
        earlier = tables.get("data", {})
        if "inputs" in tables.get("model", {}) and (earlier.get("name") or earlier.get("file")):
            features = _toy_features(value) if name == "name" else None
            if not features or features != _toy_features(earlier.get("name")):
                _assign(tables, "model.inputs", None)
    elif section in NAMED_SECTIONS and name == "name":
        keep = set() if value == "auto" else {p.name for p in declared(section, value)}
    else:
        if key == "view.tab":  # a pane picks its own view
            _assign(tables, "view.pane", None)
        if key == "study.kind":
            _drop_other_study(tables, str(value).strip().lower())
        if key == "model.base.name":
            _assign(tables, "model.base", None)
        return
    tables[section] = {k: v for k, v in tables.get(section, {}).items() if k in keep}
