"""Histograms: the stats of a node's rows, added up by bin or category.

If most rows share one code, as with word counts or pixels, only the others are added up. The bin of
that mode is what remains of the node's total.
"""

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .ordering import sort_bins
from .statistics import COUNT, LANES, SUMS, WEIGHT, add_lanes, lanes_of
from .structs import Codes, Indices, Record, Workspace
from .thresholds import Target


@kernel(inner=True)
def select_off_mode(
    feature: Record,
    column: Codes,
    off_mode_rows: Indices,
    rows: Indices,
    leaf_start: Indices,
    selected: Indices,
) -> int:
    """List the rows of a leaf that are off a feature's mode, from the shorter list of the two."""
    n_selected = np.uint64(0)
    if feature["n_off_mode"] < len(rows):
        start = leaf_start[rows[0]]
        for i in range(feature["n_off_mode"]):
            selected[n_selected] = row = off_mode_rows[i]
            n_selected += np.uint64(leaf_start[row] == start)
    else:
        mode = feature["mode"]
        for i in range(len(rows)):
            selected[n_selected] = row = rows[i]
            n_selected += np.uint64(column[row] != mode)
    return np.int64(n_selected)  # type: ignore[return-value]


@kernel(inner=True)
def add_to_bins(
    column: Codes, rows: Indices, sample_stats: Floats, by_label: bool, bin_stats: Floats
) -> None:
    for i in range(len(rows)):
        _add_row(sample_stats, rows[i], by_label, bin_stats, column[rows[i]])


@kernel(inner=True)
def add_to_few_bins(
    column: Codes, rows: Indices, by_label: bool, bin_stats: Floats, work: Workspace
) -> int:
    """`add_to_bins` and `list_occupied` for a small node, without looking at every bin."""
    stats, bins = work.sample_stats, work.spare_bins
    if by_label:  # with a constant, each case compiles to a loop of its own
        n_occupied = _add_and_list(column, rows, stats, True, bin_stats, bins)
    else:
        n_occupied = _add_and_list(column, rows, stats, False, bin_stats, bins)
    sort_bins(bins[:n_occupied], len(bin_stats), work.bin_bits, work.bin_list)
    return n_occupied


@kernel(inner=True)
def _add_and_list(
    column: Codes, rows: Indices, stats: Floats, by_label: bool, bin_stats: Floats, bins: Indices
) -> int:
    n_occupied = np.uint64(0)
    for i in range(len(rows)):
        row = rows[i]
        bins[n_occupied] = code = column[row]
        n_occupied += np.uint64(bin_stats[code, COUNT] == 0)
        _add_row(stats, row, by_label, bin_stats, code)
    return np.int64(n_occupied)  # type: ignore[return-value]


@kernel(inner=True)
def _add_row(sample_stats: Floats, row: int, by_label: bool, bin_stats: Floats, code: int) -> None:
    if by_label:
        count, weight, _, label = lanes_of(sample_stats, row)
        add_lanes(bin_stats, code, (count, weight))
        bin_stats[code, SUMS + np.uint32(label)] += weight
    else:
        add_lanes(bin_stats, code, lanes_of(sample_stats, row))


@kernel(inner=True)
def list_occupied(bin_stats: Floats, bins: Indices) -> int:
    """List in order the bins that hold rows, and return how many there are."""
    n_occupied = np.uint64(0)
    for code in range(len(bin_stats)):
        bins[n_occupied] = code
        n_occupied += np.uint64(bin_stats[code, COUNT] > 0)
    return np.int64(n_occupied)  # type: ignore[return-value]


@kernel(inner=True)
def add_mode(bin_stats: Floats, mode: int, target: Target, bins: Indices, n_bins: int) -> int:
    """Give the mode what the listed bins leave of the total, list it too, and count the bins."""
    total = target.total
    count, weight, first = total[COUNT], total[WEIGHT], total[SUMS]
    for i in range(n_bins):
        count -= bin_stats[bins[i], COUNT]
        weight -= bin_stats[bins[i], WEIGHT]
        first -= bin_stats[bins[i], SUMS]
    if not count:
        return n_bins
    bin_stats[mode, COUNT], bin_stats[mode, WEIGHT], bin_stats[mode, SUMS] = count, weight, first
    for k in range(len(target.classes)):
        column = SUMS + target.classes[k]
        remainder = total[column]
        for i in range(n_bins):
            remainder -= bin_stats[bins[i], column]
        bin_stats[mode, column] = remainder

    carried = np.uint32(mode)
    for i in range(n_bins):
        bins[i], carried = min(bins[i], carried), max(bins[i], carried)
    bins[n_bins] = carried
    return n_bins + 1


@kernel(inner=True)
def clear_bins(bin_stats: Floats, bins: Indices, classes: Indices) -> None:
    for i in range(len(bins)):
        code = bins[i]
        for lane in range(LANES):
            bin_stats[code, lane] = 0
        for k in range(len(classes)):
            bin_stats[code, SUMS + classes[k]] = 0
