"""The search for a leaf's best split, over every feature or a random few."""

import numpy as np

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from ...runtime.compiled.random import State, below
from .criteria import has_labels, tie_margin
from .feature_search import search_feature
from .statistics import COUNT, SUMS, TARGET, WEIGHT
from .structs import (
    ENTROPY,
    NO_HISTOGRAM,
    Codes,
    Indices,
    PresortedFeatures,
    SplitParams,
    Workspace,
    has_bit,
)
from .thresholds import Target

INDICATOR = 2  # the row of `side_stats` that holds its total


@kernel(inline=True)
def find_best_split(
    data: PresortedFeatures,
    codes: Codes | None,
    work: Workspace,
    params: SplitParams,
    leaf: int,
    classes: Indices,
) -> bool:
    """Record a leaf's best split in its node, and return whether it has one."""
    node, growing, total = work.nodes[leaf], work.growth[leaf], work.node_stats[leaf]
    rows, exhausted = work.order[0][growing["start"] : growing["stop"]], work.exhausted[leaf]
    for word in range(len(exhausted)):
        exhausted[word] = work.exhausted[growing["parent"], word] if leaf else np.uint64(0)
    cost = node["impurity"] * total[WEIGHT]
    margin = tie_margin(cost, total, params)
    has_class_histogram = has_labels(params) and growing["histogram"] != NO_HISTOGRAM
    if len(classes) == 2 and params.criterion != ENTROPY and not has_class_histogram:
        _indicate_class(classes[0], rows, total, work, params)
        total, classes = work.side_stats[INDICATOR], classes[:0]
    target = Target(total, classes, cost, margin)

    to_beat = -1.0 - cost  # even a split that gains nothing is made: XOR starts with one
    is_perfect = False
    for n_tried in range(len(work.feature_order)):
        if n_tried >= params.max_features and growing["n_branches"]:
            break
        if params.max_features < len(work.feature_order):
            _draw_feature(work.feature_order, n_tried, work.random)
        f = work.feature_order[n_tried]
        if is_perfect or (codes is not None and has_bit(exhausted, f)):
            continue
        gain, n_branches = search_feature(data, codes, work, params, leaf, f, target, to_beat)
        if n_branches:
            node["feature"], node["gain"] = f, max(gain, 0.0) / total[WEIGHT]
            growing["n_branches"], to_beat = n_branches, gain + margin
            is_perfect = to_beat >= cost if params.n_classes else len(rows) == 2

    node["first_route"] = work.progress[0]["n_routes"]
    work.progress[0]["n_routes"] += node["n_routes"]
    return bool(growing["n_branches"])


@kernel(inner=True)
def _indicate_class(
    label: int, rows: Indices, total: Floats, work: Workspace, params: SplitParams
) -> None:
    """Let a node of two classes be searched as a number, which is 1 for one of them."""
    stats, of_indicator = work.sample_stats, work.side_stats[INDICATOR]
    of_indicator[COUNT], of_indicator[WEIGHT] = total[COUNT], total[WEIGHT]
    of_indicator[SUMS] = total[SUMS + label]
    if params.n_classes > 2:  # otherwise the rows have had it from the start
        for i in range(len(rows)):
            stats[rows[i], SUMS] = stats[rows[i], WEIGHT] * (stats[rows[i], TARGET] == label)


@kernel(inner=True)
def _draw_feature(features: Ints, n_drawn: int, random: State) -> None:
    """One step of a Fisher–Yates shuffle: move a random one of the remaining features up."""
    drawn = n_drawn + below(random, len(features) - n_drawn)
    features[n_drawn], features[drawn] = features[drawn], features[n_drawn]
