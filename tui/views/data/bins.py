"""Counting values in bins of a round width, and categories by their frequency."""

import math
from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

from .values import ColumnData, is_whole

FEW_VALUES = 20
DAY_WIDTHS = (1 / 1440, 1 / 96, 1 / 24, 1 / 8, 1 / 4, 1, 2, 7, 14, 28, 91, 182, 364)


@dataclass(frozen=True)
class Bins:
    """`count` bins from `start`. Each holds its lower edge, and not its upper."""

    start: float
    width: float
    count: int
    is_discrete: bool = False
    """Each is centred on the one value that it holds."""

    @property
    def edges(self) -> Floats:
        return self.start + self.width * np.arange(self.count + 1.0)

    def counts(self, values: Floats) -> Ints:
        """Count the values in each bin. Those beyond the ends are left out."""
        at = np.floor((values - self.start) / self.width + 1e-9)  # 0.3 / 0.1 is just under 3
        return np.bincount(at[(at >= 0) & (at < self.count)].astype(np.int64), minlength=self.count)


def bins_for(values: Floats, max_count: int, *, dates: bool = False) -> Bins:
    """Cover the values with about 2√n bins at most, or one for each of a few whole numbers."""
    low, high, whole = float(values.min()), float(values.max()), is_whole(values)
    if high - low <= max(1e-12 * abs(low), 1e-300):
        width = max(abs(low) / 1e6, 1.0)
        return Bins(low - width / 2, width, 1, is_discrete=True)
    count = max(1, min(max_count, 2 * math.isqrt(len(values)) + 2))
    if whole and high - low < max(count, min(max_count, FEW_VALUES)):
        return Bins(low - 0.5, 1, int(high - low) + 1, is_discrete=True)
    least = high / count - low / count
    # Bins narrower than the steps of rounded values would leave gaps that are not in the data.
    if not whole and len(distinct := np.unique(values)) > 2:
        least = max(least, 0.999 * np.diff(distinct).min() * (len(distinct) < len(values) / 2))
    unit = 10.0 ** math.floor(math.log10(least))
    widths = [*DAY_WIDTHS * dates, *(unit * multiple for multiple in (1, 2, 5, 10))]
    width = next(width for width in widths if width >= least)
    start = math.floor(low / width + 1e-9) * width
    return Bins(start, width, int(high / width - start / width + 1e-6) + 1)


def category_counts(column: ColumnData) -> Ints:
    return np.bincount(column.known.astype(np.int64), minlength=len(column.categories))


def category_groups(column: ColumnData, max_count: int) -> tuple[list[str], Ints]:
    """Return labels, with the most frequent first, and the number of each row's label.

    The categories that do not fit share "+N more", and missing values come last.
    """
    counts, has_missing = category_counts(column), len(column.known) < len(column.values)
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    room = max(max_count - has_missing, 1)
    named = order if len(order) <= room else order[: room - 1]
    labels = [column.categories[code] for code in named]
    labels += [f"+{len(order) - len(named):,} more"] * (len(named) < len(order))
    groups = np.full(len(counts) + 1, len(named))
    groups[named], groups[-1] = np.arange(len(named)), len(labels)
    codes = np.nan_to_num(column.values, nan=-1).astype(np.int64)
    return labels + ["missing"] * has_missing, groups[codes]
