"""Grow many bagged trees in one kernel call. For a small table, calls take longer than growth.

The trees are the very ones that `ForestStepper` grows one at a time. Every row counts once.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.random import State, new_state
from ..trees.builder import TreeBuilder
from ..trees.growth import grow
from ..trees.kernels.partition import select_rows
from ..trees.kernels.statistics import fill_sample_stats
from ..trees.kernels.structs import (
    NODE,
    ROUTE,
    UNLIMITED,
    Codes,
    Indices,
    PresortedFeatures,
    Records,
    SplitParams,
    Workspace,
)
from ..trees.kernels.subtraction import fill_histogram
from ..trees.kernels.traversal import predict_one_by_one
from ..trees.predictor import Tree, copy_records
from ..trees.samples import Samples
from ..trees.tree_setup import TreeSetup
from .kernels import count_draws
from .out_of_bag import BaggedMember

MAX_CELLS, MAX_OPERATIONS = 50_000, 3_000_000  # of the rows' stats by class; of one tree


class _Batch(NamedTuple):
    """Each tree's part of these arrays follows that of the tree before it."""

    nodes: Records
    stats: Floats
    routes: Records
    left_out: Indices
    predicted: Floats
    ends: Ints
    """The nodes, the routes and the rows left out that the first 0, 1, 2… trees have."""


def are_small(setup: TreeSetup) -> bool:
    """Whether the trees are quick to grow, and need nothing done to them afterwards."""
    n_cells = setup.n_samples * (10 + setup.params.n_classes)
    is_final = setup.target_scale.is_identity and not setup.pruning
    return is_final and n_cells <= MAX_CELLS and setup.operations_per_tree <= MAX_OPERATIONS


def grow_small_trees(
    builder: TreeBuilder, samples: Samples, seed: int, indices: range
) -> list[BaggedMember]:
    """The first few members with these indices: all of them, unless room for routes runs out."""
    setup, work, n_rows = builder.setup, builder.work, len(indices) * len(samples.y)
    batch = _Batch(
        np.empty(2 * n_rows, NODE),
        np.empty((2 * n_rows, work.node_stats.shape[1])),
        np.empty(len(indices) * len(work.routes), ROUTE),
        np.empty(n_rows, np.uint32),
        np.empty(n_rows),
        np.zeros((len(indices) + 1, 3), np.int64),
    )
    states = np.concatenate([new_state(seed, index) for index in indices])
    rows = samples.y, builder.indicated_class, samples.weights, np.empty((2, len(samples.y)))
    n_grown = _grow(setup.data, builder.codes, work, setup.params, *rows, states, batch)

    ends = batch.ends[: n_grown + 1].tolist()
    nodes, stats = copy_records(batch.nodes[: ends[-1][0]]), batch.stats[: ends[-1][0]].copy()
    routes = copy_records(batch.routes[: ends[-1][1]])
    shape = setup.params.n_classes, setup.n_features, setup.n_bins
    members = []
    for starts, stops in pairwise(ends):
        own_nodes, own_routes, own_rows = map(slice, starts, stops)
        tree = Tree(nodes[own_nodes], stats[own_nodes], routes[own_routes], *shape)
        members.append(BaggedMember(tree, batch.left_out[own_rows], batch.predicted[own_rows]))
    return members


@kernel(allocates=False)
def _grow(
    data: PresortedFeatures,
    codes: Codes | None,
    work: Workspace,
    params: SplitParams,
    y: Floats,
    indicated_class: int,
    weights: Floats,
    scratch: Floats,
    states: State,
    batch: _Batch,
) -> int:
    copies, drawn_weights, progress = scratch[0], scratch[1], work.progress[0]
    stats, leaf_start = work.sample_stats, work.leaf_start
    for tree in range(len(states)):
        work.random[0] = states[tree]
        for row in range(len(y)):
            copies[row], work.multiplicity[row] = 0, 1
        count_draws(work.random, copies)
        for row in range(len(y)):
            drawn_weights[row] = copies[row] * weights[row]
        fill_sample_stats(y, indicated_class, drawn_weights, copies, stats, work.signed_weights)

        # This is `TreeBuilder.reset`.
        progress["n_samples"] = select_rows(data.order, stats, leaf_start, work.order)
        progress["n_nodes"] = 0
        if not progress["n_samples"]:
            return tree
        for f in range(len(work.feature_order)):
            work.feature_order[f] = f
        if codes is not None and len(work.histograms):
            for slot in range(len(work.histograms)):
                work.histogram_in_use[slot] = slot == 0
            rows, skipped = work.order[0][: progress["n_samples"]], work.exhausted[0]
            for word in range(len(skipped)):
                skipped[word] = 0
            root = work.histograms[0]
            fill_histogram(data, rows, stats, leaf_start, skipped, params, work.spare_rows, root)

        unlimited = UNLIMITED + 0 * tree  # for a constant, Numba would compile `grow` again
        grow(data, codes, work, params, unlimited, unlimited)
        if progress["n_queued"]:
            return tree
        _record(work, data.design, copies, batch, tree)
    return len(states)


@kernel(inner=True)
def _record(work: Workspace, design: Floats, copies: Floats, batch: _Batch, tree: int) -> None:
    """Copy the tree into the batch, with its predictions for the rows that it left out."""
    n_nodes, n_routes = work.progress[0]["n_nodes"], work.progress[0]["n_routes"]
    first_node, first_route, first_row = batch.ends[tree]
    for i in range(n_nodes):
        batch.nodes[first_node + i] = work.nodes[i]
        for k in range(batch.stats.shape[1]):
            batch.stats[first_node + i, k] = work.node_stats[i, k]
    for i in range(n_routes):
        batch.routes[first_route + i] = work.routes[i]
    stop = first_row
    for row in range(len(copies)):
        batch.left_out[stop] = row
        stop += copies[row] == 0
    rows, predicted = batch.left_out[first_row:stop], batch.predicted[first_row:]
    predict_one_by_one(work.nodes, work.routes, design, rows, predicted)
    ends = batch.ends[tree + 1]
    ends[0], ends[1], ends[2] = first_node + n_nodes, first_route + n_routes, stop
