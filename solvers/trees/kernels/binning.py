"""Quantile bins, which let a large tree try a few hundred thresholds instead of one per row."""

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .structs import Codes

SAMPLES_PER_BIN = 100
"""The quantiles are read from a sample of about this many rows for each bin."""


def bin_feature(
    values: Floats, counts: Floats | None, n_bins: int, codes: Codes
) -> tuple[Floats, Floats]:
    """Write each value's bin in `codes`, and return the bins' extremes.

    There are more different values than bins. A row with a count of 2 gives the same bins as that
    row twice.
    """
    codes[:] = 0
    highest = _upper_edges(values, counts, n_bins)
    depth = (len(highest) - 1).bit_length()
    padded = np.append(highest, np.full(2**depth - len(highest), np.inf))
    levels = [padded[2**d - 1 :: 2 ** (d + 1)] for d in reversed(range(depth))]
    lowest = highest.copy()
    _assign_bins(values, np.concatenate([np.zeros(0), *levels]), codes, lowest)
    return lowest, highest


def _upper_edges(values: Floats, counts: Floats | None, n_bins: int) -> Floats:
    ranked = np.sort(_evenly_spaced(values, counts, SAMPLES_PER_BIN * n_bins))
    ends = None
    if len(_distinct(ranked)) <= n_bins:  # the sample may have missed rare values
        ranked = np.sort(values)
        ends = None if counts is None else np.cumsum(counts[values.argsort()])
    steps = np.arange(1, n_bins)
    if ends is None:
        quantiles = ranked[steps * len(ranked) // n_bins - 1]
    else:
        quantiles = ranked[ends.searchsorted(steps * ends[-1] // n_bins)]
    return _distinct(np.append(quantiles, values.max()))


def _evenly_spaced(values: Floats, counts: Floats | None, max_size: int) -> Floats:
    if counts is None:
        return values[:: 1 + len(values) // max_size]
    ends = np.cumsum(counts)
    positions = np.arange(0, ends[-1], 1 + ends[-1] // max_size)
    return values.take(ends.searchsorted(positions, side="right"), mode="clip")


def _distinct(ranked: Floats) -> Floats:
    distinct: Floats = ranked[np.append(ranked[1:] != ranked[:-1], True)]
    return distinct


@kernel(allocates=False)
def _assign_bins(values: Floats, search_tree: Floats, codes: Codes, lowest: Floats) -> None:
    """Give each value its bin, and record the lowest value in each bin.

    `search_tree` is a full binary search tree of the upper edges, stored level by level. All the
    values go down one level together, which leaves no jump to mispredict.
    """
    width = 1
    while width <= len(search_tree):
        level = search_tree[width - 1 :]
        for i in range(len(values)):
            codes[i] = 2 * codes[i] + (values[i] > level[codes[i]])
        width *= 2
    for i in range(len(values)):
        if values[i] < lowest[codes[i]]:
            lowest[codes[i]] = values[i]
