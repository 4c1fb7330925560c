"""Which categories a column has in the training rows, and how they become numbers."""

from collections.abc import Mapping
from typing import Literal

import numpy as np

from ..common.data import Column, Data, Floats, Ints

Encoding = Literal["one-hot", "dummy", "dummy-after-first", "drop-if-binary", "codes"]
"""
one-hot: a 0/1 column for each category.
dummy: the same without the first category, which is the reference that an intercept fits.
dummy-after-first: one-hot for the first category column, which replaces the intercept, then dummy.
drop-if-binary: one-hot, but two categories share one column.
codes: the category's number.
"""

MAX_FILLED_PERCENT = 5
"""Where more of a category column is missing, missing is a category of its own."""


def missing_code(column: Column) -> int:
    """The code of missing values where they are a category. It follows the named categories."""
    return len(column.categories)


def category_name(column: Column, code: int) -> str:
    return "(missing)" if code == missing_code(column) else column.categories[code]


def is_often_missing(cells: Floats, weights: Floats | None) -> bool:
    """Whether the missing values of a category column are a category."""
    present, missing = np.bincount(np.isnan(cells), weights, minlength=2)
    return bool(present and 100 * missing > MAX_FILLED_PERCENT * (present + missing))


def learn_categories(data: Data, index: int) -> tuple[Ints, int]:
    """The codes that occur in a column, and the code of its most frequent named category."""
    cells = data.X[:, index]
    present = ~np.isnan(cells)
    if not present.any():
        return np.zeros(1, np.int64), 0
    ranked = _by_frequency(data, cells, np.flatnonzero(present))
    seen = np.sort(ranked)
    if is_often_missing(cells, data.sample_weight):
        seen = np.append(seen, missing_code(data.columns[index]))
    return seen, int(ranked[0])


def _by_frequency(data: Data, cells: Floats, rows: Ints) -> Ints:
    """The codes in these rows, the most frequent first, in an order that no renaming changes.

    Ties go to the lowest mean target, or to the category whose rows are in the smallest classes.
    Only if those tie too does the order of the rows decide.
    """
    codes = cells[rows].astype(np.int64)
    weights = np.ones(len(cells)) if data.sample_weight is None else data.sample_weight
    target = data.y
    if data.n_classes:
        classes = data.y.astype(np.int64)
        target = np.bincount(classes, weights).astype(np.float64)[classes]
    totals = np.bincount(codes, weights[rows])
    sums = np.bincount(codes, weights[rows] * target[rows])
    first_rows = np.full(len(totals), len(cells))
    np.minimum.at(first_rows, codes, rows)
    return np.lexsort((first_rows, sums, -totals))[: np.count_nonzero(totals)]


def with_reference(encoding: Encoding, seen: Mapping[int, Ints]) -> frozenset[int]:
    """The category columns whose first category gets no 0/1 column."""
    columns = {
        "dummy": list(seen),
        "dummy-after-first": list(seen)[1:],
        "drop-if-binary": [index for index, codes in seen.items() if len(codes) == 2],
    }.get(encoding, [])
    return frozenset(index for index in columns if len(seen[index]) > 1)


def category_positions(cells: Floats, column: Column, seen: Ints, fill: int) -> Ints:
    """Each cell's position in `seen`. A code that is not there takes the position of `fill`."""
    missing = missing_code(column)
    positions = np.full(missing + 2, seen.tolist().index(fill))  # the last is for unknown codes
    positions[seen] = np.arange(len(seen))
    codes = np.where(np.isin(cells, seen), cells, -1)
    found: Ints = positions[np.where(np.isnan(cells), missing, codes).astype(np.int64)]
    return found
