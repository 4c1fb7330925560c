"""The value that each key takes effect with, found without loading any data."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import PureWindowsPath
from typing import Any

from fitscope.solvers.attacks.config import CONFIGS as ATTACKS
from fitscope.solvers.common.data import Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section, read_section
from fitscope.solvers.optimizers.streaming.settings import with_epoch_limit

from ..attack_section import ATTACK, read_attack
from ..data.keys import PATH_KEYS
from ..data.loading import read_data_section
from ..experiment import Experiment, flatten
from ..preparation import resolve_settings

GRID = "study.grid."
_DERIVE = "data.derive"
_MEMBER_CHOICES = (".base", ".base.optimizer", ".base.regularizer")


def stated_keys(tables: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Flatten a preset, with a member's bare name as its `name` and a key for each grid entry."""
    flat: dict[str, Any] = {}
    for name, value in tables.items():
        key = prefix + name
        # The keys of data.derive are columns' names and not settings, so that table stays whole.
        if isinstance(value, Mapping) and key != _DERIVE:
            flat |= stated_keys(value, f"{key}.")
        elif isinstance(value, str) and key.startswith("model.") and key.endswith(_MEMBER_CHOICES):
            flat[f"{key}.name"] = value
        else:
            flat[key] = value
    return flat


def experiment_of(keys: Mapping[str, Any]) -> Experiment:
    """Nest the keys that `stated_keys` gives."""
    tables: dict[str, Any] = {}
    for key, value in keys.items():
        *path, last = key.split(".", 2) if key.startswith(GRID) else key.split(".")
        table = tables
        for part in path:
            table = table.setdefault(part, {})
            if not isinstance(table, dict):
                raise InputError(f"Cannot set {key}: {part} is not a table.")
        table[last] = value
    return Experiment(tables)


def general_values(experiment: Experiment) -> dict[str, Any]:
    """Return the seed and the keys of the data, study and attack. A bad section stays as it is."""
    from ..studies.keys import study_parameters

    kind, tables = experiment.study_kind, {}
    readers: dict[str, Callable[[Section], Section]] = {
        "data": read_data_section,
        "study": partial(read_section, "study", study_parameters(kind)),
        "attack": partial(_attack_values, kind),
    }
    for name, read in readers.items():
        tables[name] = experiment.section(name)
        with suppress(InputError):
            tables[name] = read(tables[name])
    values = stated_keys(tables) | {"study.kind": kind, "seed": experiment.get("seed")}
    with suppress(InputError):
        values["seed"] = experiment.seed
    for key in (f"data.{name}" for name in PATH_KEYS):
        # Only the name counts, since the table lies in another folder on each machine.
        values[key] = PureWindowsPath(str(values.get(key, ""))).name
    return values


def _attack_values(kind: str, given: Section) -> Section:
    shared = read_section("attack", ATTACK, given)
    return shared | vars(read_attack(ATTACKS[kind], given)) if kind in ATTACKS else shared


def solver_values(
    experiment: Experiment, n_classes: int, streamed_rows: int = 0
) -> dict[str, Any] | None:
    """Return the solver's keys that apply, or None if they are invalid. 0 classes is regression."""
    task: Task = "classification" if n_classes else "regression"
    try:
        settings = resolve_settings(experiment, task, n_classes)
        settings = with_epoch_limit(settings, streamed_rows) if streamed_rows else settings
    except InputError:
        return None
    return flatten(settings.tables())


def normalized(value: Any) -> Any:
    """Make values equal that differ only in letter case, or as a list does from a tuple."""
    if isinstance(value, Mapping):
        return {key: normalized(item) for key, item in flatten(value).items()}
    if isinstance(value, list | tuple):
        return [normalized(item) for item in value]
    return value.strip().casefold() if isinstance(value, str) else value
