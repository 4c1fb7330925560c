"""A cell so extreme that it is probably a code for a missing value, such as 1e20.

Beside it, rounding erases the differences among the other rows, in scaling and in the loss.
"""

import numpy as np

from ...common.data import Data, Floats
from ...common.formatting import name_list, number
from .rows import are_words, random_rows

MAX_DISTANCE = 1e8  # from the median, in ranges of the middle 80% of the cells
MAX_CELLS = 1_000_000
SAMPLE_ROWS = 200


@np.errstate(all="ignore")
def extreme_cell(train: Data, *, image: bool = False) -> str | None:
    """A warning that names the first such cell. Of a large table, only the target is checked."""
    found = None if train.n_classes else _extreme(train.y[:, None], [train.target.name])
    columns = np.flatnonzero(~are_words(train))  # a word's count is never a code
    if not found and 0 < len(train) * len(columns) <= MAX_CELLS:
        names = [train.columns[column].name for column in columns]
        cells = train.X if len(columns) == len(train.columns) else train.X[:, columns]
        found = _extreme_pixel(cells, names) if image else _extreme(cells, names)
    return found


def _extreme_pixel(pixels: Floats, names: list[str]) -> str | None:
    """Judge a pixel by all the images, since one near the edge is nearly always blank."""
    sizes = np.nan_to_num(np.abs(pixels))
    usual = np.median(sizes.max(axis=1))
    row, column = np.unravel_index(sizes.argmax(), sizes.shape)
    if not 0 < MAX_DISTANCE * usual < sizes[row, column]:
        return None
    return (
        f"{name_list([names[column]])} holds {number(pixels[row, column], 3)}, while most images "
        f"stay within {number(usual, 3)}, so the fit may ignore the rest. If that value means "
        "missing, leave its cell empty."
    )


def _extreme(cells: Floats, names: list[str]) -> str | None:
    ordered = np.sort(cells[random_rows(len(cells), SAMPLE_ROWS)], axis=0)  # NaN comes last
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
    ranks = np.array([np.ceil(0.1 * last), last // 2, np.floor(0.9 * last)], np.int64)
    low, median, high = np.take_along_axis(ordered, ranks, axis=0)
    ends = np.array([np.fmin.reduce(cells), np.fmax.reduce(cells)])
    is_extreme = (np.abs(ends - median) > MAX_DISTANCE * (high - low)) & (high > low)
    for column, end in np.argwhere(is_extreme.T)[:1]:
        return (
            f"{name_list([names[column]])} holds {number(ends[end, column], 3)}, while most of its "
            f"values are between {number(low[column], 3)} and {number(high[column], 3)}, so the "
            "fit may ignore the rest. If that value means missing, leave its cell empty."
        )
    return None
