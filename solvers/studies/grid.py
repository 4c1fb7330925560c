"""A grid of values for preset keys: its points, its size limits and its labels."""

import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import product
from typing import Any

from ..common.errors import InputError
from ..common.formatting import number

MAX_POINTS = 10_000
MAX_FITS = 100_000

Values = Mapping[str, Any]
"""One point of a grid, such as {"model.C": 10}. Only the `Build` interprets the keys."""
Grid = Mapping[str, Sequence[Any]]


def grid_points(grid: Grid) -> list[dict[str, Any]]:
    """Return every combination of values, with the last key changing fastest."""
    check_size(math.prod(map(len, grid.values())))
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def check_size(combinations: int, fits_each: int = 1) -> None:
    """Refuse a study with too many combinations or fits."""
    if combinations > MAX_POINTS:
        raise InputError(
            f"The grid has {combinations:,} combinations, and the limit is {MAX_POINTS:,}. "
            "Give fewer values, then search again around the best."
        )
    if combinations * fits_each > MAX_FITS:
        raise InputError(
            f"This study needs {combinations * fits_each:,} fits, and the limit is {MAX_FITS:,}. "
            "Give fewer values, folds or repeats."
        )


def varying_keys(grid: Grid) -> list[str]:
    """Return the keys that have several values, or the last key if none has."""
    return [key for key, values in grid.items() if len(values) > 1] or list(grid)[-1:]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def format_value(value: object) -> str:
    """Write a key's value as a short label."""
    if isinstance(value, Mapping):
        return " ".join(format_value(item) for item in value.values())
    if isinstance(value, list | tuple):
        return "+".join(map(format_value, value)) or "none"
    if isinstance(value, bool):
        return str(value).lower()
    return number(value, 3) if isinstance(value, float) else str(value)


def format_values(values: Values) -> str:
    """Write a point as "key = value, key = value"."""
    return ", ".join(f"{key} = {format_value(value)}" for key, value in values.items())


def run_label(name: str, values: Values, keys: Iterable[str]) -> str:
    """Return a short name for a run, such as "adam, degree 3"."""
    parts = (
        format_value(values[key])
        if key.endswith(".name")
        else f"{key.split('.')[-1]} {format_value(values[key])}"
        for key in keys
    )
    return ", ".join(filter(None, [name, *parts]))
