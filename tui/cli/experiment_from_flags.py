"""The experiment that the flags describe. They override the preset, and it the defaults."""

import os
from pathlib import Path
from typing import Any

from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.data.keys import PATH_KEYS
from fitscope.presets.data.paths import expand_home
from fitscope.presets.experiment import Experiment
from fitscope.presets.export.command import parse_setting
from fitscope.presets.files import load_preset, preset_paths
from fitscope.solvers.common.errors import InputError

from .options import Flags


def is_folder(preset: str) -> bool:
    """Return whether --preset names a folder. A preset of the same name takes priority."""
    # Path.is_dir raises on an overlong name.
    return preset not in preset_paths() and os.path.isdir(preset)  # noqa: PTH112


def presets_in(folder: str) -> list[str]:
    """Return the paths of the presets in a folder, or raise InputError if it has none."""
    paths = sorted(Path(folder).glob("*.[tT][oO][mM][lL]"))
    if found := [str(path) for path in paths if not path.name.startswith(".")]:
        return found
    raise InputError(f"The folder {folder} holds no presets. A preset's name ends in .toml.")


def one_experiment(flags: Flags, study: str = "") -> Experiment:
    """Return the experiment for a command that cannot run a batch, or for this kind of study."""
    if len(flags.presets) > 1 or any(map(is_folder, flags.presets)):
        raise InputError("This takes one preset. Several can only run headless, as a batch.")
    experiment = load_experiment(flags.presets[0] if flags.presets else None)
    # Changing the kind drops the preset's grid, so it comes before the flags give theirs.
    return experiment.for_study(study).with_values(overrides(flags))


def load_experiment(preset: str | None) -> Experiment:
    return Experiment() if preset is None else load_preset(preset)


def overrides(flags: Flags) -> dict[str, Any]:
    """Return the dotted keys that the flags set."""
    named = {
        "data.target": flags.target,
        "model.name": flags.model and flags.model.lower(),
        "regularizer.name": flags.regularizer and flags.regularizer.lower(),
        "optimizer.name": flags.optimizer and flags.optimizer.lower(),
        "seed": flags.seed and parse_setting(f"seed={flags.seed}")[1],
        "study.folds": flags.folds and parse_setting(f"study.folds={flags.folds}")[1],
    }
    values = {} if flags.data is None else _data(flags.data)
    values |= {key: value for key, value in named.items() if value is not None}
    values |= dict(map(parse_setting, flags.settings))
    if flags.grid:
        from fitscope.presets.studies import parse_grid

        values["study.grid"] = parse_grid(flags.grid)
    for key in (f"data.{name}" for name in PATH_KEYS):
        if isinstance(file := values.get(key), str) and file not in ("", "-"):
            # Whatever is saved from this run then finds its tables from any folder.
            values[key] = str(expand_home(file).absolute())
    return values


def _data(name: str) -> dict[str, Any]:
    """Return the key that --data sets: a built-in data set's name, or a file."""
    if name.lower() in DATASETS:
        return {"data.name": name.lower()}
    # Path.exists raises on an overlong name.
    exists = os.path.exists(name)  # noqa: PTH110
    is_file = exists or name == "-" or "." in name or os.sep in name
    return {"data.file" if is_file else "data.name": name}
