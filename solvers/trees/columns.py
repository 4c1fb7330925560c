"""Sort or bin the design once, for any number of trees."""

from collections.abc import Sequence

import numpy as np

from ..common.data import Column, Floats
from ..common.errors import InputError
from ..runtime.threads import in_parallel
from .binning import assign_bins
from .layout import TERM, Codes, Columns
from .specs import AUTO_BINS, AUTO_BINS_FROM_ROWS

MAX_CATEGORIES = 65_535
SAMPLE_A_BIN = 100  # rows from which the quantiles are read
WORTH_THREADS = 50_000  # cells


def bins_for(setting: int | str, rows: int) -> int:
    """The number of bins that the `bins` key asks for; 0 for exact splits."""
    if isinstance(setting, int):
        return setting
    return AUTO_BINS if setting == "auto" and rows >= AUTO_BINS_FROM_ROWS else 0


def index_columns(design: Floats, terms: Sequence[Column], bins: int) -> Columns:
    described, coded, exact = [], 0, 0
    for term in terms:
        if len(term.categories) > MAX_CATEGORIES:
            raise InputError(
                f"{term.name} has {len(term.categories):,} categories; a tree's limit is "
                f"{MAX_CATEGORIES:,}. Leave that column out."
            )
        if term.categories or bins:
            described.append((coded, len(term.categories), 0, bool(term.categories)))
            coded += 1
        else:
            exact += 1
            described.append((exact, 0, 0, False))
    table = np.array(described, TERM)
    order = np.empty((1 + exact, len(design)), np.uint32)
    order[0] = np.arange(len(design))
    codes = np.zeros((coded, len(design)), np.uint16)
    lowest, highest = np.zeros((2, bins, len(terms))) if bins else (design, design)

    def index(t: int) -> None:
        values, place = np.ascontiguousarray(design[:, t]), described[t][0]
        if terms[t].categories:
            codes[place] = values
        elif bins:
            low, high = _bin(values, bins, codes[place])
            lowest[: len(low), t], highest[: len(low), t], table["levels"][t] = low, high, len(low)
        else:
            order[place] = values.argsort()

    if design.size >= WORTH_THREADS:
        in_parallel(index, range(len(terms)))
    else:
        for t in range(len(terms)):
            index(t)
    if coded:
        table["offset"] = np.cumsum(table["levels"]) - table["levels"]
    return Columns(table, order, codes, lowest, highest)


def _bin(values: Floats, bins: int, codes: Codes) -> tuple[Floats, Floats]:
    """Code the values by quantile, or one to a bin if they are few. Returns each bin's extremes."""
    ranked = np.sort(values[:: 1 + len(values) // (SAMPLE_A_BIN * bins)])
    distinct = _distinct(ranked)
    if len(distinct) <= bins and len(ranked) < len(values):  # the sample may miss a rare value
        ranked = np.sort(values)
        distinct = _distinct(ranked)
    if len(distinct) <= bins:
        highest = distinct
    else:
        quantiles = ranked[np.arange(1, bins) * len(ranked) // bins - 1]
        highest = _distinct(np.append(quantiles, values.max()))

    depth = (len(highest) - 1).bit_length()
    tops = np.append(highest, np.full(2**depth - len(highest), np.inf))
    levels = [tops[2**d - 1 :: 2 ** (d + 1)] for d in reversed(range(depth))]
    lowest = highest.copy()
    assign_bins(values, np.concatenate([np.zeros(0), *levels]), codes, lowest)
    return lowest, highest


def _distinct(ranked: Floats) -> Floats:
    distinct: Floats = ranked[np.append(ranked[1:] != ranked[:-1], True)]
    return distinct
