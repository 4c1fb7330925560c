"""Greedy tree growth: find a leaf's best split, partition its rows, and repeat on the children.

This is CART (Breiman, Friedman, Olshen and Stone, 1984), with the branch for each category of ID3
(Quinlan, 1986). A queue of leaves takes the place of recursion, so that the best split can be made
first and growth can stop after any split.
"""

from ..runtime.compiled import kernel
from .kernels.leaves import evaluate_leaves, list_classes
from .kernels.node_queue import next_leaf, pop_leaf, push_leaf
from .kernels.partition import add_root, has_room_to_split, partition
from .kernels.splitter import find_best_split
from .kernels.statistics import COUNT, WEIGHT
from .kernels.structs import Codes, PresortedFeatures, SplitParams, Workspace, n_samples_at
from .kernels.subtraction import children_need_histogram, has_lost_digits, release_histogram

SPLIT_OVERHEAD = 64
"""Besides the time for its rows, a split takes about as long as this many more."""


@kernel(allocates=False)
def grow(
    data: PresortedFeatures,
    codes: Codes | None,
    work: Workspace,
    params: SplitParams,
    max_splits: int,
    max_samples: int,
) -> int:
    """Make up to `max_splits` splits, and return how many were made.

    After the first, it stops before the split leaves would add up to over `max_samples` rows.
    `codes` is `data.codes`, or None if that is empty: Numba then leaves out the code for bins and
    categories, and compiles much sooner.
    """
    progress, n_splits = work.progress[0], 0
    new_leaves = add_root(work) if progress["n_nodes"] == 0 else range(0)
    while True:
        # Give each new leaf its prediction, and find its best split.
        evaluate_leaves(work, params, data.class_order, new_leaves)
        for leaf in new_leaves:
            _queue_best_split(data, codes, work, params, leaf)

        # Stop if the tree is complete, or pause if the caller has had what it asked for.
        if progress["n_leaves"] >= params.max_leaves:
            progress["n_queued"] = 0
        if n_splits == max_splits or progress["n_queued"] == 0 or not has_room_to_split(work):
            return n_splits
        max_samples -= n_samples_at(work.growth, next_leaf(work.queue)) + SPLIT_OVERHEAD
        if n_splits and max_samples < 0:
            return n_splits

        # Split the best leaf. Its children are the new leaves.
        leaf = pop_leaf(work.queue, progress)
        if progress["n_leaves"] + work.growth[leaf]["n_branches"] - 1 <= params.max_leaves:
            new_leaves = partition(data, codes, work, params, leaf)
            n_splits += 1
        else:
            new_leaves = range(leaf, leaf + 1)  # search again, for a split with fewer branches


@kernel(inline=True)
def _queue_best_split(
    data: PresortedFeatures, codes: Codes | None, work: Workspace, params: SplitParams, leaf: int
) -> None:
    """If a leaf can be split, find the best way and queue it."""
    node, growing, total = work.nodes[leaf], work.growth[leaf], work.node_stats[leaf]
    growing["n_branches"] = node["n_routes"] = 0
    if codes is not None and leaf and has_lost_digits(work, params, leaf):
        release_histogram(growing, work.histogram_in_use)
    may_split = growing["depth"] < params.max_depth and total[COUNT] >= 2 * params.min_leaf
    if may_split and not growing["is_pure"]:
        n_present = list_classes(total, params.n_classes, data.class_order, work.classes)
        if find_best_split(data, codes, work, params, leaf, work.classes[:n_present]):
            # Where the order does not matter, depth first suits the processor's cache.
            priority = node["gain"] * total[WEIGHT] if params.best_first else leaf
            push_leaf(work.queue, work.progress[0], leaf, priority)
    if codes is not None and not children_need_histogram(growing, params):
        release_histogram(growing, work.histogram_in_use)
