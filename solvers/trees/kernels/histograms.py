"""Histograms: the stats of a node's rows, added up by bin or category."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ...common.data import Floats
from ...runtime.compiled import kernel
from .statistics import COUNT, LANES, add_lanes
from .structs import NO_HISTOGRAM, Codes, Flags, Indices, Record, Records, Workspace, n_samples_at

SUBTRACTION_THRESHOLD = 400
"""With fewer rows than this, adding them up again is quicker than subtracting histograms."""


@kernel(inner=True)
def add_to_bins(codes: Codes, rows: Indices, sample_stats: Floats, bin_stats: Floats) -> None:
    for k in range(0, sample_stats.shape[1], LANES):
        for i in range(len(rows)):
            row = rows[i]
            add_lanes(bin_stats, codes[row], sample_stats, row, k)


@kernel(inner=True)
def occupied_bins(
    codes: Codes, rows: Indices, bin_stats: Floats, bits: NDArray[np.uint64], bins: Indices
) -> int:
    """List in order the bins that hold rows, and return how many there are.

    A node with few rows marks its bins in a bit set instead of looking at every bin.
    """
    n_occupied = 0
    if 2 * len(rows) > len(bin_stats):
        for code in range(len(bin_stats)):
            bins[n_occupied] = code
            n_occupied += bin_stats[code, COUNT] > 0
        return n_occupied
    for i in range(len(rows)):
        code = codes[rows[i]]
        bits[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
    for position in range((len(bin_stats) + 63) >> 6):
        word, bits[position] = bits[position], 0
        while word:
            bins[n_occupied] = 64 * position + np.int64(trailing_zeros(word))
            n_occupied += 1
            word &= word - np.uint64(1)
    return n_occupied


@kernel(inner=True)
def clear_bins(bin_stats: Floats, bins: Indices) -> None:
    for k in range(0, bin_stats.shape[1], LANES):
        for i in range(len(bins)):
            code = bins[i]
            for lane in range(LANES):
                bin_stats[code, np.uint64(k + lane)] = 0


@kernel(allocates=False)
def fill_histogram(
    features: Records, codes: Codes, rows: Indices, sample_stats: Floats, histogram: Floats
) -> None:
    for f in range(len(features)):
        bin_stats = histogram[features[f]["histogram_offset"] :][: features[f]["n_codes"]]
        for i in range(bin_stats.size):
            bin_stats.flat[i] = 0
        add_to_bins(codes[features[f]["position"]], rows, sample_stats, bin_stats)


@kernel(inner=True)
def pass_histogram_down(features: Records, codes: Codes, work: Workspace, parent: int) -> None:
    """Make the histograms of the two children of a node that kept its own.

    Only the smaller child is added up. The larger one's histogram is the parent's minus that.
    """
    inherited, free = work.growth[parent]["histogram"], NO_HISTOGRAM
    for other in range(len(work.histogram_in_use) - 1, -1, -1):
        if not work.histogram_in_use[other]:
            free = other
    if free == NO_HISTOGRAM or work.nodes[parent]["n_children"] != 2:
        work.histogram_in_use[inherited] = False
        return

    left = work.nodes[parent]["first_child"] + 0
    smaller, larger = work.growth[left], work.growth[left + 1]
    if n_samples_at(work.growth, left) > n_samples_at(work.growth, left + 1):
        smaller, larger = larger, smaller
    smaller["histogram"], larger["histogram"], work.histogram_in_use[free] = free, inherited, True
    whole, part = work.histograms[inherited], work.histograms[free]
    rows = work.order[0][smaller["start"] : smaller["stop"]]
    fill_histogram(features, codes, rows, work.sample_stats, part)
    for i in range(whole.size):
        whole.flat[i] -= part.flat[i]


@kernel(inner=True)
def release_histogram(growing: Record, in_use: Flags, max_depth: int) -> None:
    """Free the histogram of a leaf that has been searched, unless its children will gain by it."""
    is_large = growing["stop"] - growing["start"] >= SUBTRACTION_THRESHOLD
    is_useful = is_large and growing["n_branches"] and growing["depth"] + 1 < max_depth
    if growing["histogram"] != NO_HISTOGRAM and not is_useful:
        in_use[growing["histogram"]] = False
        growing["histogram"] = NO_HISTOGRAM
