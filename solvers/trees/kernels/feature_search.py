"""The best split that one feature offers a leaf: from its sorted rows, or from a histogram."""

from ...runtime.compiled import kernel
from .categories import best_category_split
from .histograms import (
    add_mode,
    add_to_bins,
    add_to_few_bins,
    clear_bins,
    list_occupied,
    select_off_mode,
)
from .label_thresholds import best_cut_of_labels
from .ordering import sort_rows
from .statistics import COUNT, WEIGHT
from .structs import (
    ENTROPY,
    NO_HISTOGRAM,
    NO_MODE,
    Codes,
    Indices,
    PresortedFeatures,
    SplitParams,
    Workspace,
    set_bit,
)
from .subtraction import has_lost_weight
from .thresholds import Target, best_cut_of_bins, best_cut_of_numbers, midpoint

MAX_CELLS_PER_ROW = 6
"""With more bins times classes than this for each row, sorting the rows beats a histogram."""


@kernel(inline=True)
def search_feature(
    data: PresortedFeatures,
    codes: Codes | None,
    work: Workspace,
    params: SplitParams,
    leaf: int,
    f: int,
    target: Target,
    to_beat: float,
) -> tuple[float, int]:
    """Record one feature's best split if it is better, and return its gain and its branches."""
    node, growing, feature = work.nodes[leaf], work.growth[leaf], data.features[f]
    start, stop, n_codes = growing["start"], growing["stop"], feature["n_codes"]
    rows, values = work.order[feature["position"]][start:stop], data.design[:, f]

    if codes is not None and n_codes:
        added = rows
        if growing["histogram"] == NO_HISTOGRAM and feature["mode"] != NO_MODE:
            n_added = select_off_mode(
                feature, codes[f], data.off_mode_rows[f], rows, work.leaf_start, work.spare_rows
            )
            if not n_added:
                set_bit(work.exhausted[leaf], f)
                return 0.0, 0
            added = work.spare_rows[:n_added]
        n_cells = min(n_codes, len(added)) * len(target.classes)
        cells_per_row = 2 if params.criterion == ENTROPY else MAX_CELLS_PER_ROW
        has_few_cells = n_cells <= cells_per_row * len(rows)
        if has_few_cells or feature["is_categorical"] or growing["histogram"] != NO_HISTOGRAM:
            return _search_bins(data, work, params, leaf, f, added, target, to_beat)
        sort_rows(codes[f], rows, n_codes, work)
        rows, values = work.spare_rows[: len(rows)], work.row_values

    stats = work.sample_stats
    if len(target.classes):
        gain, cut = best_cut_of_labels(
            stats, rows, values, target, params, to_beat, work.side_stats, work.right_costs
        )
    else:
        gain, cut = best_cut_of_numbers(
            stats, work.signed_weights, rows, values, target, params, to_beat
        )
    if cut < 0:
        return 0.0, 0
    below_cut, above_cut = values[rows[cut]], values[rows[cut + 1]]
    if codes is not None and n_codes:
        growing["last_left_bin"] = int(below_cut)
        below_cut, above_cut = data.highest[f, int(below_cut)], data.lowest[f, int(above_cut)]
    node["threshold"], node["n_routes"] = midpoint(below_cut, above_cut), 0
    return gain, 2


@kernel(inner=True)
def _search_bins(
    data: PresortedFeatures,
    work: Workspace,
    params: SplitParams,
    leaf: int,
    f: int,
    added: Indices,
    target: Target,
    to_beat: float,
) -> tuple[float, int]:
    """`search_feature` by a histogram: the one that the leaf keeps, or one of the added rows."""
    node, growing, feature = work.nodes[leaf], work.growth[leaf], data.features[f]
    is_kept, mode = growing["histogram"] != NO_HISTOGRAM, feature["mode"]
    stats, by_label = work.bin_stats[: feature["n_codes"]], len(target.classes) > 0
    if is_kept:
        stats = work.histograms[growing["histogram"]][feature["histogram_offset"] :][: len(stats)]
    if is_kept or len(added) > len(stats):
        if not is_kept:
            add_to_bins(data.codes[f], added, work.sample_stats, by_label, stats)
        n_bins = list_occupied(stats, work.bin_list)
    else:
        n_bins = add_to_few_bins(data.codes[f], added, by_label, stats, work)
    if mode != NO_MODE:
        n_bins = add_mode(stats, mode, target, work.bin_list, n_bins)
    bins = work.bin_list[:n_bins]

    gain, n_branches = 0.0, 0
    n_off_mode = target.total[COUNT] - stats[bins[0] if mode == NO_MODE else mode, COUNT]
    if n_bins == 1 or n_off_mode < params.min_leaf:
        set_bit(work.exhausted[leaf], f)
    elif feature["is_categorical"]:
        if (is_kept or mode != NO_MODE) and has_lost_weight(
            stats, bins, work.node_stats[0, WEIGHT]
        ):
            rows = work.order[0][growing["start"] : growing["stop"]]
            clear_bins(stats, bins, target.classes)
            add_to_bins(data.codes[f], rows, work.sample_stats, by_label, stats)
        progress, ranks = work.progress[0], data.category_ranks[feature["histogram_offset"] :]
        max_branches = min(params.max_branches, params.max_leaves - progress["n_leaves"] + 1)
        routes = work.routes[progress["n_routes"] :]
        gain, n_branches = best_category_split(
            stats, bins, target, params, to_beat, work.side_stats, max_branches, routes, ranks
        )
        if n_branches:
            node["n_routes"] = n_bins
    else:
        gain, cut = best_cut_of_bins(stats, bins, target, params, to_beat, work.side_stats)
        if cut >= 0:
            threshold = midpoint(data.highest[f, bins[cut]], data.lowest[f, bins[cut + 1]])
            node["threshold"], node["n_routes"], n_branches = threshold, 0, 2
            growing["last_left_bin"] = bins[cut]

    if not is_kept:
        clear_bins(stats, bins, target.classes)
    elif mode != NO_MODE:
        stats[mode, COUNT] = 0
    return gain, n_branches
