"""Presets as TOML: finding, reading and writing them. Reading one never runs code."""

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomli_w
from platformdirs import user_data_path

from fitscope.solvers.common.errors import InputError, unknown

from .data.keys import PATH_KEYS
from .data.paths import expand_home
from .experiment import Experiment

FORMAT = 1
MAX_BYTES = 5_000_000
BUILTIN = Path(__file__).parent / "builtin"


def user_folder() -> Path:
    """Return the folder in which the app saves presets."""
    return Path(os.environ.get("FITSCOPE_HOME") or user_data_path("fitscope")) / "presets"


def preset_paths() -> dict[str, Path]:
    """Map each preset's name to its file. A user's preset cannot replace a built-in one."""
    paths: dict[str, Path] = {}
    for folder in (BUILTIN, user_folder()):
        for path in sorted(folder.glob("*.toml")):
            paths.setdefault(path.stem, path)
    return paths


def find_file(what: str, name: str, known: Mapping[str, Path]) -> Path:
    """Return the file of a known name, or else the file at that path."""
    path = known.get(name.lower()) or known.get(name) or expand_home(name)
    if name and os.path.exists(path):  # noqa: PTH110, as Path.exists raises on an overlong name
        return path
    if path.suffix or os.sep in name:
        raise InputError(f"There is no {what} file {name}. Check the path.")
    raise unknown(what, name, known)


def load_preset(name: str) -> Experiment:
    """Read a preset.

    Args:
        name: The name of a built-in or saved preset, or the path of a TOML file. A `data.file` or
            `data.test_file` in it is relative to that file.

    Returns:
        The experiment that it describes. Its keys are checked against the data when it is run.

    Raises:
        ValueError: There is no such preset, or the file is not one. The message gives the remedy.

    Example:
        >>> experiment = load_preset("iris-tree")
        >>> experiment.get("data.name"), experiment.get("model.name")
        ('iris', 'tree')
    """
    path = find_file("preset", name, preset_paths())
    _, tables = read_toml(path, FORMAT)
    return experiment_in(tables, path.parent)


def experiment_in(tables: Mapping[str, Any], folder: Path) -> Experiment:
    """Make the experiment of a file in this folder, to which its data files are relative."""
    experiment = Experiment(tables)
    located = {
        key: str(folder.absolute() / expand_home(path))
        for key in PATH_KEYS
        if isinstance(path := experiment.get(f"data.{key}"), str) and path not in ("", "-")
    }
    return Experiment({**tables, "data": {**tables["data"], **located}}) if located else experiment


def read_toml(
    path: Path, newest_format: int, *, may_be_empty: bool = False
) -> tuple[int, dict[str, Any]]:
    """Return a file's format number, once it is checked, and its other keys."""
    try:
        with path.open("rb") as stream:
            content = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(content) > MAX_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_BYTES:,} bytes. Is it a table?")
    try:
        tables = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Fix that line.") from None

    if not (tables or may_be_empty):
        raise InputError(f"{path} is empty. Check how it was saved.")
    version = tables.pop("format", 1)
    if type(version) is not int or version < 1:
        raise InputError(f"{path} has format = {version!r}. Write format = {newest_format}.")
    if version > newest_format:
        raise InputError(
            f"{path} has format {version}, and this fitscope reads up to {newest_format}. "
            "Upgrade fitscope."
        )
    return version, tables


def preset_text(experiment: Experiment) -> str:
    tables = {key: value for key, value in experiment.tables.items() if value != {}}
    return tomli_w.dumps({"format": FORMAT, **tables})
