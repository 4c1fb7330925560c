"""Read a grid of values from flags or a preset, and check it against the experiment."""

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Parameter
from fitscope.solvers.core.settings import SECTIONS, Settings, declared
from fitscope.solvers.studies import Grid, Values
from fitscope.solvers.studies.grid import check_size, grid_points

from ..attack_section import ATTACK
from ..data.loading import data_parameters
from ..experiment import flatten
from ..export.command import parse_setting
from .setup_factory import SetupFactory


def parse_grid(entries: Iterable[str]) -> dict[str, Any]:
    """Read flags such as model.C=1,10 or model.C=log:0.1:100:4 into a study.grid table."""
    grid: dict[str, Any] = {}
    for entry in entries:
        key, _, text = (part.strip() for part in entry.partition("="))
        if not (key and text):
            raise InputError(
                f"Cannot read the grid {entry!r}. Write SECTION.KEY=A,B,C or "
                "SECTION.KEY=log:LOW:HIGH:N, as in model.C=0.1,1,10."
            )
        if key in grid:
            raise InputError(f"The grid names {key} twice. Give all its values in one list.")
        grid[key] = text if _log_range(key, text) else _read_list(key, text)
    return grid


def read_grid(given: Mapping[str, Any], factory: SetupFactory) -> dict[str, list[Any]]:
    """List each key's distinct values. A log range of a whole-number key is rounded."""
    given = flatten(given)
    ranges = {key: found for key, text in given.items() if (found := _log_range(key, text))}
    lists = {key: _read_list(key, values) for key, values in given.items() if key not in ranges}
    check_size(math.prod([*map(len, lists.values()), *(n for *_, n in ranges.values())]))
    chosen = {key: values[0] for key, values in lists.items()}
    for key, (low, high, n_values) in ranges.items():
        parameter = _parameter(key, chosen, factory)
        whole = key == "seed" or (parameter is not None and parameter.kind in ("int", "ints"))
        lists[key] = spaced_values(low, high, n_values, log=True, whole=whole)
    return {key: list({repr(v): v for v in lists[key]}.values()) for key in given}


def spaced_values(
    low: float, high: float, n_values: int, *, log: bool, whole: bool = False
) -> list[Any]:
    values = (np.geomspace if log else np.linspace)(low, high, n_values).tolist()
    # Twelve digits turn 0.09999999999999999 back into 0.1.
    return list(dict.fromkeys(round(v) if whole else float(f"{v:.12g}") for v in values))


def check_grid(grid: Grid, factory: SetupFactory, runs: Sequence[Values] = ({},)) -> list[str]:
    """Refuse a value or run that fails in every combination, and warn of keys with no effect."""
    for key in [*grid, *(key for run in runs for key in run)]:
        section, _, name = key.partition(".")
        if key != "seed" and not (name and section in ("data", *SECTIONS)):
            raise InputError(
                f"A study cannot vary {key}. Name seed, or a key of data, "
                f"{', '.join(SECTIONS)}, as in model.C."
            )
    unverified = {(key, repr(value)) for key, values in grid.items() for value in values}
    unverified |= {("", str(index)) for index in range(len(runs))}
    unused = {key for key in grid if key.partition(".")[0] in SECTIONS and key.count(".") == 1}
    errors: dict[tuple[str, str], InputError] = {}
    for point in grid_points(grid):
        for index, run in enumerate(runs):
            parts = {("", str(index)), *((key, repr(value)) for key, value in point.items())}
            if not (unused or parts & unverified):
                continue
            try:
                used = flatten(factory.settings({**run, **point}).tables())
            except InputError as error:
                errors = dict.fromkeys(sorted(parts), error) | errors
            else:
                unverified -= parts
                unused = {key for key in unused if not any(name.startswith(key) for name in used)}
    if unverified:
        raise errors[min(unverified)]
    return [f"{key} has no effect on these runs." for key in sorted(unused)]


def _log_range(key: str, text: object) -> tuple[float, float, int] | None:
    """Read log:LOW:HIGH:N. Return None for any other value."""
    if not (isinstance(text, str) and text.strip().lower().startswith("log:")):
        return None
    try:
        _, first, last, steps = text.split(":")
        low, high, n_values = float(first), float(last), int(steps)
    except ValueError:
        low = high = n_values = 0
    if not (0 < low < math.inf and 0 < high < math.inf and n_values >= 2):
        raise InputError(
            f"Cannot read the range {text!r:.60} of {key}. Write log:LOW:HIGH:N, with both ends "
            "above 0 and N from 2, as in log:0.001:10:5."
        )
    check_size(n_values)
    return low, high, n_values


def _read_list(key: str, values: Any) -> list[Any]:
    if isinstance(values, str):
        whole = parse_setting(f"{key}=[{values}]")[1] if values.startswith(("{", "[")) else None
        if whole and len(whole) == 1 and _is_list_of_lists(whole[0]):  # [[4], [8, 8]], as in TOML
            whole = whole[0]
        items = _split_values(values)
        values = whole or [parse_setting(f"{key}={item}")[1] for item in items]
    values = list(values) if isinstance(values, list | tuple) else [values]
    if not values:
        raise InputError(f"The grid gives {key} no values. List some, as in [1, 10].")
    # JSON has no infinity, and the keys that take it know it as a word.
    return [str(v) if isinstance(v, float) and not math.isfinite(v) else v for v in values]


def _split_values(text: str) -> list[str]:
    """Split at commas, but not at one in parentheses, as in the expression max(a, b)."""
    items: list[str] = []
    for part in text.split(","):
        if items and items[-1].count("(") > items[-1].count(")"):
            items[-1] += f",{part}"
        elif part.strip():
            items.append(part)
    return items


def _is_list_of_lists(value: Any) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(v, list) for v in value)


def _parameter(key: str, chosen: Values, factory: SetupFactory) -> Parameter | None:
    """Find the declaration of a dotted key, given the values `chosen` for the other keys."""
    section, *inner = key.split(".")
    if section == "attack":
        parameters = ATTACK
    elif section == "data":
        parameters = data_parameters(factory.experiment.with_values(chosen).section("data"))
    elif section in SECTIONS and inner:
        settings = factory.settings(chosen) if factory.accepts(chosen) else factory.base.settings
        for part in inner[:-1]:
            if isinstance(member := settings.model.get(part), Settings):
                settings = member
            elif part in SECTIONS:
                section = part
        parameters = declared(section, getattr(settings, section).get("name"))
    else:
        return None
    return next((parameter for parameter in parameters if [parameter.name] == inner[-1:]), None)
