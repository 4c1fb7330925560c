"""Sort or bin each feature once, for any number of trees."""

import math
from collections.abc import Sequence

import numpy as np

from ..common.data import Column, Floats
from ..runtime.threads import in_parallel, thread_count
from .kernels.binning import bin_feature
from .kernels.exact_bins import bin_by_rank, bin_few_values, find_modes
from .kernels.structs import FEATURE, NO_MODE, Indices, PresortedFeatures

LARGE_DESIGN = 10_000  # cells
"""A smaller one is only sorted unless it needs codes, whose kernels take longer to compile."""
MAX_EXACT_BINS, MIN_ROWS_PER_VALUE = 4096, 8
"""A feature has few values, and so a bin for each, within both of these limits."""
THREADS_THRESHOLD = 50_000  # cells
GROUP_CELLS, MIN_GROUP = 100_000, 8
"""Neighbouring columns share cache lines, so a group of them is read together."""
BLOCK_ROWS = 2048


def presort(
    design: Floats,
    terms: Sequence[Column],
    n_bins: int,
    counts: Floats | None = None,
    *,
    keeps_order: bool = True,
) -> PresortedFeatures:
    """Give codes to the categories, and to each value of a numeric feature that has few.

    The other features get `n_bins` quantile bins. If that is 0, they are sorted; or, unless the
    tree `keeps_order` in every feature, they too get a bin for each value.
    """
    (n_samples, n_features), is_large = design.shape, design.size >= LARGE_DESIGN
    by_rank = is_large and not n_bins and not keeps_order
    few = min(MAX_EXACT_BINS, n_samples // MIN_ROWS_PER_VALUE) if is_large else 0
    max_values = min(n_bins, n_samples) or few
    features = np.zeros(n_features, FEATURE)
    n_codes = features["n_codes"]
    n_codes[:] = [len(term.categories) for term in terms]
    features["is_categorical"], features["mode"] = n_codes > 0, NO_MODE
    # These have room for every feature. Memory that is never touched costs nothing.
    code_type = np.uint32 if by_rank and n_samples > 2**16 else np.uint16
    codes = np.empty((n_features, n_samples), code_type)
    lowest = np.zeros((n_features, n_samples if by_rank else max_values))
    highest = np.zeros(lowest.shape) if n_bins else lowest
    off_mode_rows = np.empty((n_features, n_samples // 2 + 1), np.uint32)

    def prepare(group: slice) -> Indices:
        """Give codes to a group of features, and return the orders of those that get none."""
        columns, own, own_codes = _transposed(design[:, group]), features[group], codes[group]
        for f in own["is_categorical"].nonzero()[0]:
            own_codes[f] = columns[f]
        if max_values:
            bin_few_values(columns, max_values, own, own_codes, lowest[group])
        (rest,) = (own["n_codes"] == 0).nonzero()
        if n_bins:
            highest[group] = lowest[group]
            for f in (rest + group.start).tolist():
                low, high = bin_feature(columns[f - group.start], counts, n_bins, codes[f])
                lowest[f, : len(low)], highest[f, : len(low)], n_codes[f] = low, high, len(low)
        orders = columns[rest[:0] if n_bins else rest].argsort()
        if by_rank:
            bin_by_rank(columns, rest, orders, own, own_codes, lowest[group])
        if is_large and own["n_codes"].any():
            find_modes(own, own_codes, off_mode_rows[group])
        return np.asarray(orders[:0] if by_rank else orders, np.uint32)

    orders = in_parallel(prepare, _groups(n_samples, n_features))
    is_sorted = n_codes == 0
    features["position"] = is_sorted.cumsum() * is_sorted
    features["histogram_offset"] = n_codes.cumsum() - n_codes
    order = np.concatenate([np.arange(n_samples, dtype=np.uint32)[None], *orders])
    codes = codes[:0] if len(order) > n_features else codes
    has_modes = is_large and features["mode"].max() > NO_MODE
    off_mode_rows = off_mode_rows if has_modes else off_mode_rows[:0]
    return PresortedFeatures(features, order, codes, design, lowest, highest, off_mode_rows)


def _groups(n_samples: int, n_features: int) -> list[slice]:
    size = n_features
    if n_samples * n_features >= THREADS_THRESHOLD:
        size = min(max(MIN_GROUP, GROUP_CELLS // n_samples), math.ceil(n_features / thread_count()))
    return [slice(first, first + size) for first in range(0, n_features, size)]


def _transposed(table: Floats) -> Floats:
    columns = np.empty(table.shape[::-1])
    for start in range(0, len(table), BLOCK_ROWS):
        columns[:, start : start + BLOCK_ROWS] = table[start : start + BLOCK_ROWS].T
    return columns
