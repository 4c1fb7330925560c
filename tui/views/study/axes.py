"""The axes of the plots of studies, and the values drawn on them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER
from fitscope.solvers.studies.grid import format_value, is_number
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.axis import Axis, of_categories, spanning

SETS = ("train", "validation")


@dataclass(frozen=True)
class SweptParameter:
    """The values of one key of a grid. Its axis spans them all from the first frame."""

    key: str
    values: Sequence[Any]

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.values))

    @property
    def axis(self) -> Axis:
        name = self.key.removesuffix(".name").rpartition(".")[2].replace("_", " ")
        if not self.numeric:
            return of_categories(name, tuple(map(format_value, self.values)))
        low, high = min(self.values), max(self.values)
        log = low > 0 and high >= 10 * low and np.median(self.values) < low + (high - low) / 3.5
        whole = all(isinstance(value, int) for value in self.values)
        return spanning(name, self.values, log=bool(log), pad=0.02, whole=whole)

    def positions(self, rows: Sequence[ResultRow]) -> Floats:
        """Return each row's position on the axis."""
        if self.numeric:
            return values_of(rows, self.key)
        return np.array([self.values.index(row[self.key]) for row in rows], dtype=np.float64)


def values_of(rows: Sequence[ResultRow], key: str) -> Floats:
    """Return one column of the rows, with NaN where a row has no value."""
    return np.array([row.get(key) for row in rows], dtype=np.float64)


def score_text(score: float) -> str:
    """Format a score so that ordinary ones line up on their decimal point."""
    return f"{score:.3f}" if 0.01 <= abs(score) < 100 or score == 0 else number(score, 3)


def lowest(values: Floats, default: float = 0.0) -> float:
    """Return the lowest finite value."""
    return float(min(values[np.isfinite(values)], default=default))


def highest(values: Floats, default: float = 0.0) -> float:
    """Return the highest finite value."""
    return -lowest(-values, -default)


def score_axis(name: str, metric: str, train: Floats, validation: Floats) -> Axis:
    """Span the scores. An extreme validation score is left off, so the rest stay distinct."""
    if metric == "r2":
        return spanning(name, train, np.maximum(validation, min(0, lowest(train))), pad=0.05)
    if metric not in LOWER_IS_BETTER:
        return spanning(name, train, validation, pad=0.05)
    best = lowest(validation)
    if 0 < 10 * best < highest(train):
        return spanning(name, np.maximum(train, best / 10), validation, log=True, pad=0.03)
    ceiling = max(4 * best, 1.5 * highest(train)) or np.inf
    axis = spanning(name, train, np.minimum(validation, ceiling), [0])
    return replace(axis, high=1.05 * axis.high)
