"""Which categories a column has in the training rows, and how they become numbers."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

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
    missing, cells = missing_code(data.columns[index]), data.X[:, index]
    codes = np.fmin(cells, missing).astype(np.int64)  # NaN becomes the missing code
    totals = np.bincount(codes, data.sample_weight, missing + 1)
    (seen,) = totals[:missing].nonzero()
    if not len(seen):
        return np.zeros(1, np.int64), 0
    most_frequent = _most_frequent(data, codes, totals[:missing])
    if totals[missing] and is_often_missing(cells, data.sample_weight):
        seen = np.append(seen, missing)
    return seen, most_frequent


def _most_frequent(data: Data, codes: Ints, totals: NDArray[Any]) -> int:
    """The code with the greatest total, chosen in a way that no renaming changes.

    Ties go to the lowest mean target, or to the category whose rows are in the smallest classes.
    Only if those tie too does the order of the rows decide.
    """
    (tied,) = (totals == totals.max()).nonzero()
    if len(tied) == 1:
        return int(tied[0])
    weights = np.ones(len(codes)) if data.sample_weight is None else data.sample_weight
    target = data.y
    if data.n_classes:
        classes = data.y.astype(np.int64)
        target = np.bincount(classes, weights).astype(np.float64)[classes]
    sums = np.bincount(codes, weights * target)
    first_rows = np.full(len(sums), len(codes))
    np.minimum.at(first_rows, codes, np.arange(len(codes)))
    return int(tied[np.lexsort((first_rows[tied], sums[tied]))[0]])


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
    codes = np.where(np.isnan(cells), missing, cells).clip(-1, missing + 1)
    whole = codes.astype(np.int64)
    whole[whole != codes] = -1
    found: Ints = positions[whole]
    return found


def count_unseen(cells: Floats, column: Column, seen: Ints) -> int:
    """How many cells hold a code that is not in `seen`. Missing ones do not count."""
    has_every_category = np.searchsorted(seen, missing_code(column)) == len(column.categories)
    is_unseen = cells < 0 if has_every_category else ~np.isin(cells, seen) & ~np.isnan(cells)
    return int(np.count_nonzero(is_unseen))
