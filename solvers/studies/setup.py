"""What a study is handed: a grid of values, and a way to turn each point into rows and settings."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from ..common.data import Data, Floats
from ..common.errors import InputError
from ..common.formatting import number
from ..core.settings import Settings
from ..evaluation.splitting import split_rows

MAX_POINTS = 10_000
MAX_FITS = 100_000
SPARE_SHARE = 0.2

Values = Mapping[str, Any]
"""One point of a grid, such as {"model.C": 10}. A study gives the keys no meaning."""
Grid = Mapping[str, Sequence[Any]]


@dataclass(frozen=True, eq=False)
class Setup:
    settings: Settings
    train: Data
    validation: Data | None = None
    test: Data | None = None
    shuffle: bool = True
    """False keeps the rows in order when they are dealt into folds."""
    draw: Callable[[int], Data] | None = None
    """A fresh sample from a seed, of at least as many rows as `train`."""
    truth: Callable[[Floats], Floats] | None = None
    """The target without its noise, whose variance is `noise_variance`."""
    noise_variance: float | None = None

    @property
    def pool(self) -> Data:
        """Every row but the test rows."""
        return joined([self.train, self.validation]) if self.validation else self.train

    def with_held_out(self) -> "Setup":
        """The same, with validation rows taken from the training rows if none are held out."""
        if self.validation or self.test:
            return self
        train, spare = set_aside(self.train, self.settings.seed, shuffle=self.shuffle)
        return replace(self, train=train, validation=spare)


Build = Callable[[Values], Setup]
"""It raises InputError for values that cannot go together."""


def joined(parts: Sequence[Data]) -> Data:
    X, y = np.vstack([part.X for part in parts]), np.hstack([part.y for part in parts])
    return replace(parts[0], X=X, y=y)


def set_aside(data: Data, seed: int, *, shuffle: bool = True) -> tuple[Data, Data]:
    kept, spare, _ = split_rows(data, SPARE_SHARE, 0, seed, shuffle=shuffle)
    return data.take(kept), data.take(spare)


def points(grid: Grid) -> list[dict[str, Any]]:
    """Every combination, with the last key changing fastest."""
    check_size(math.prod(map(len, grid.values())))
    return [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]


def check_size(combinations: int, fits_each: int = 1) -> None:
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
    """The keys that have several values, or the last key if none has."""
    return [key for key, values in grid.items() if len(values) > 1] or list(grid)[-1:]


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def format_value(value: object) -> str:
    """A key's value, as a label."""
    if isinstance(value, Mapping):
        return " ".join(format_value(item) for item in value.values())
    if isinstance(value, list | tuple):
        return "+".join(map(format_value, value))
    if isinstance(value, bool):
        return str(value).lower()
    return number(value, 3) if isinstance(value, float) else str(value)


def describe(values: Values) -> str:
    return ", ".join(f"{key} = {format_value(value)}" for key, value in values.items())


def run_label(name: str, values: Values, keys: Iterable[str]) -> str:
    """A short name for a run, such as "adam, degree 3"."""
    parts = (
        format_value(values[key])
        if key.endswith(".name")
        else f"{key.split('.')[-1]} {format_value(values[key])}"
        for key in keys
    )
    return ", ".join(filter(None, [name, *parts]))
