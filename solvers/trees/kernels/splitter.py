"""The search for a leaf's best split, over every feature or a random few."""

from ...common.data import Ints
from ...runtime.compiled import kernel
from ...runtime.compiled.random import State, below
from .categories import best_category_split
from .criteria import tie_margin
from .histograms import add_to_bins, clear_bins, occupied_bins
from .statistics import WEIGHT
from .structs import NO_HISTOGRAM, Codes, PresortedFeatures, SplitParams, Workspace
from .thresholds import best_cut, midpoint


@kernel(inner=True)
def find_best_split(
    data: PresortedFeatures, codes: Codes | None, work: Workspace, params: SplitParams, leaf: int
) -> bool:
    """Record a leaf's best split in its node, and return whether it has one."""
    node, growing, total = work.nodes[leaf], work.growth[leaf], work.node_stats[leaf]
    progress, sides = work.progress[0], work.side_stats
    start, stop = growing["start"], growing["stop"]
    cost = node["impurity"] * total[WEIGHT]
    growing["n_branches"] = node["n_routes"] = 0
    to_beat = -1.0 - cost  # even a split that gains nothing is made: XOR starts with one

    for n_tried in range(len(work.feature_order)):
        if n_tried >= params.max_features and growing["n_branches"]:
            break
        if params.max_features < len(work.feature_order):
            _draw_feature(work.feature_order, n_tried, work.random)
        f = work.feature_order[n_tried]
        feature = data.features[f]

        # The items to cut between are the occupied bins or categories, or else the sorted rows.
        if codes is not None and feature["n_codes"]:
            column, rows = codes[feature["position"]], work.order[0][start:stop]
            if growing["histogram"] == NO_HISTOGRAM:
                stats = work.bin_stats[: feature["n_codes"]]
                add_to_bins(column, rows, work.sample_stats, stats)
            else:
                histogram = work.histograms[growing["histogram"]]
                stats = histogram[feature["histogram_offset"] :][: feature["n_codes"]]
            n_occupied = occupied_bins(column, rows, stats, work.bin_bits, work.bin_list)
            items, values = work.bin_list[:n_occupied], data.lowest[:0, f]
        else:
            stats, values = work.sample_stats, data.lowest[:, f]
            items = work.order[feature["position"]][start:stop]

        if codes is not None and feature["is_categorical"]:
            max_branches = min(params.max_branches, params.max_leaves - progress["n_leaves"] + 1)
            routes = work.routes[progress["n_routes"] :]
            ties = data.class_order, data.category_ranks[feature["histogram_offset"] :]
            gain, n_branches = best_category_split(
                stats,
                items,
                values,
                total,
                cost,
                params,
                to_beat,
                sides,
                max_branches,
                routes,
                ties,
            )
            if n_branches:
                node["n_routes"] = len(items)
        else:
            gain, cut = best_cut(stats, items, values, total, cost, params, to_beat, sides)
            n_branches = 2 if cut >= 0 else 0
            if n_branches:
                below_cut, above_cut = data.highest[items[cut], f], data.lowest[items[cut + 1], f]
                node["threshold"], node["n_routes"] = midpoint(below_cut, above_cut), 0
                growing["last_left_bin"] = items[cut]
        if n_branches:
            node["feature"], node["gain"] = f, max(gain, 0.0) / total[WEIGHT]
            growing["n_branches"], to_beat = n_branches, gain + tie_margin(cost, total, params)

        if codes is not None and feature["n_codes"] and growing["histogram"] == NO_HISTOGRAM:
            clear_bins(stats, items)

    node["first_route"] = progress["n_routes"]
    progress["n_routes"] += node["n_routes"]
    return bool(growing["n_branches"])


@kernel(inner=True)
def _draw_feature(features: Ints, n_drawn: int, random: State) -> None:
    """One step of a Fisher–Yates shuffle: move a random one of the remaining features up."""
    drawn = n_drawn + below(random, len(features) - n_drawn)
    features[n_drawn], features[drawn] = features[drawn], features[n_drawn]
