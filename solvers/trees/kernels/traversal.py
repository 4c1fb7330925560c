"""Prediction: take rows from the root of a finished tree to their leaves."""

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from .categories import branch_of_category
from .structs import Indices, Records

BATCH = np.dtype([("node", np.uint32), ("start", np.uint32), ("stop", np.uint32)], align=True)
"""A range of rows that has reached a node, and waits to go on."""


@kernel(inner=True)
def leaf_of(nodes: Records, routes: Records, features: Floats, index: int) -> int:
    """The leaf that one row reaches from a node."""
    while nodes[index]["n_children"]:
        node = nodes[index]
        value = features[node["feature"]]
        if node["n_routes"]:
            index = node["first_child"] + branch_of_category(node, routes, value)
        else:
            index = node["first_child"] + (value > node["threshold"])
    return index


@kernel(allocates=False)
def find_leaves(
    nodes: Records,
    routes: Records,
    design: Floats,
    rows: Indices,
    scratch: Indices,
    stack: Records,
    leaves: Indices,
    values: Floats,
) -> None:
    """Record each row's leaf and its value. `scratch` is twice as long as `rows`.

    This equals `leaf_of` for each row. The rows go down in batches instead, which are partitioned
    at each threshold with no jump to mispredict.
    """
    positions, spare = scratch[: len(rows)], scratch[len(rows) :]
    for i in range(len(rows)):
        positions[i] = i
    index, start, stop, n_waiting = 0, 0, len(rows), 0
    while True:
        node, batch = nodes[index], positions[start:stop]
        if node["n_children"] != 2 or node["n_routes"] or len(batch) < 2:
            for i in batch:
                leaves[i] = leaf = leaf_of(nodes, routes, design[rows[i]], index)
                values[i] = nodes[leaf]["value"]
            if n_waiting == 0:
                return
            n_waiting -= 1
            waiting = stack[n_waiting]
            index, start, stop = waiting["node"], waiting["start"], waiting["stop"]
            continue

        # Unsigned indices spare Numba its test for negative ones.
        feature, threshold = np.uint64(node["feature"]), node["threshold"]
        n_left = n_right = np.uint64(0)
        for k in range(len(batch)):
            batch[n_left] = spare[n_right] = i = batch[k]
            goes_right = np.uint64(design[rows[i], feature] > threshold)
            n_left, n_right = n_left + np.uint64(1) - goes_right, n_right + goes_right
        for k in range(n_right):
            batch[n_left + np.uint64(k)] = spare[k]
        index, middle = node["first_child"], start + np.int64(n_left)
        if n_right:
            waiting = stack[n_waiting]
            waiting["node"], waiting["start"], waiting["stop"] = index + 1, middle, stop
            n_waiting += 1
        stop = middle  # type: ignore[assignment]


@kernel(allocates=False)
def add_leaf_values(
    nodes: Records, growth: Records, order: Indices, scale: float, totals: Floats
) -> None:
    """Add to each training row its leaf's value. Growth has already grouped the rows by leaf."""
    for index in range(len(nodes)):
        if not nodes[index]["n_children"]:
            rows = order[growth[index]["start"] : growth[index]["stop"]]
            value = scale * nodes[index]["value"]
            for i in range(len(rows)):
                totals[rows[i]] += value
