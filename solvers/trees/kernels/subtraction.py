"""Large nodes keep the histograms of all their features, so that only a smaller child is added up.

The larger child's histogram is its parent's minus that one. Kept histograms leave out the modes.
"""

from ...common.data import Floats
from ...runtime.compiled import kernel
from .criteria import has_labels
from .histograms import add_to_bins, select_off_mode
from .statistics import WEIGHT, add_lanes, lanes_of
from .structs import (
    NO_HISTOGRAM,
    NO_MODE,
    Bits,
    Flags,
    Indices,
    PresortedFeatures,
    Record,
    SplitParams,
    Workspace,
    has_bit,
    n_samples_at,
)

BLOCK_ROWS = 2048
"""The stats of so many rows stay in the processor's cache from one feature to the next."""
MIN_SIZE_RATIO = 1e-8
"""A difference this much smaller than the root's sums has lost too many digits."""


@kernel(allocates=False)
def fill_histogram(
    data: PresortedFeatures,
    rows: Indices,
    sample_stats: Floats,
    leaf_start: Indices,
    skipped: Bits,
    params: SplitParams,
    scratch: Indices,
    histogram: Floats,
) -> None:
    """Add up a leaf's rows for each feature that is not skipped."""
    by_label = has_labels(params)
    n_dense, dense, selected = 0, scratch[: len(data.features)], scratch[len(data.features) :]
    for f in range(len(data.features)):
        feature = data.features[f]
        if has_bit(skipped, f) or not feature["n_codes"]:
            continue
        bin_stats = histogram[feature["histogram_offset"] :][: feature["n_codes"]]
        for i in range(bin_stats.size):
            bin_stats.flat[i] = 0
        if feature["mode"] == NO_MODE:
            dense[n_dense] = f
            n_dense += 1
        else:
            column, off_mode = data.codes[f], data.off_mode_rows[f]
            n_selected = select_off_mode(feature, column, off_mode, rows, leaf_start, selected)
            add_to_bins(column, selected[:n_selected], sample_stats, by_label, bin_stats)

    for start in range(0, len(rows), BLOCK_ROWS):
        block, n_done = rows[start : start + BLOCK_ROWS], 0
        while not by_label and n_done + 4 <= n_dense:
            _add_four_features(data, dense[n_done:], block, sample_stats, histogram)
            n_done += 4
        for f in dense[n_done:n_dense]:
            bin_stats = histogram[data.features[f]["histogram_offset"] :]
            add_to_bins(data.codes[f], block, sample_stats, by_label, bin_stats)


@kernel(inner=True)
def _add_four_features(
    data: PresortedFeatures, four: Indices, rows: Indices, sample_stats: Floats, histogram: Floats
) -> None:
    """Each row's stats are read once for all four."""
    a, b, c, d = four[0], four[1], four[2], four[3]
    of_a = histogram[data.features[a]["histogram_offset"] :]
    of_b = histogram[data.features[b]["histogram_offset"] :]
    of_c = histogram[data.features[c]["histogram_offset"] :]
    of_d = histogram[data.features[d]["histogram_offset"] :]
    for i in range(len(rows)):
        row = rows[i]
        lanes = lanes_of(sample_stats, row)
        add_lanes(of_a, data.codes[a, row], lanes)
        add_lanes(of_b, data.codes[b, row], lanes)
        add_lanes(of_c, data.codes[c, row], lanes)
        add_lanes(of_d, data.codes[d, row], lanes)


@kernel(inline=True)
def pass_histogram_down(
    data: PresortedFeatures, work: Workspace, params: SplitParams, parent: int
) -> None:
    """Make the histograms of the two children of a node that kept its own."""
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
    whole, part, skipped = work.histograms[inherited], work.histograms[free], work.exhausted[parent]
    rows = work.order[0][smaller["start"] : smaller["stop"]]
    fill_histogram(
        data, rows, work.sample_stats, work.leaf_start, skipped, params, work.spare_rows, part
    )
    for f in range(len(data.features)):
        if not has_bit(skipped, f):
            first, n_codes = data.features[f]["histogram_offset"], data.features[f]["n_codes"]
            of_whole, of_part = whole[first : first + n_codes], part[first : first + n_codes]
            for i in range(of_whole.size):
                of_whole.flat[i] -= of_part.flat[i]


@kernel(inner=True)
def has_lost_digits(work: Workspace, params: SplitParams, leaf: int) -> bool:
    """Whether the rounding of the root's sums could choose a leaf's split, or hide its purity.

    The relative error of a gain is about ε·√(W_root·Σ_root wy² / (W·cost)). It is large once
    outliers or heavy rows have been subtracted.
    """
    root = work.nodes[0]
    mean_square = 1.0 if params.n_classes else root["impurity"] + root["value"] ** 2
    fraction = work.node_stats[leaf, WEIGHT] / work.node_stats[0, WEIGHT]
    size = fraction**2 * work.nodes[leaf]["impurity"]
    return not (fraction > 0 and size > MIN_SIZE_RATIO * mean_square)


@kernel(inner=True)
def has_lost_weight(bin_stats: Floats, categories: Indices, root_weight: float) -> bool:
    """Whether some category is too light to be found by subtraction. Its mean divides by that."""
    lightest = root_weight
    for i in range(len(categories)):
        lightest = min(lightest, bin_stats[categories[i], WEIGHT])
    return lightest < MIN_SIZE_RATIO * root_weight


@kernel(inner=True)
def children_need_histogram(growing: Record, params: SplitParams) -> bool:
    is_large = growing["stop"] - growing["start"] >= params.min_histogram_rows
    return bool(is_large and growing["n_branches"] and growing["depth"] + 1 < params.max_depth)


@kernel(inner=True)
def release_histogram(growing: Record, in_use: Flags) -> None:
    if growing["histogram"] != NO_HISTOGRAM:
        in_use[growing["histogram"]] = False
        growing["histogram"] = NO_HISTOGRAM
