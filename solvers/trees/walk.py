"""Kernels on a finished tree: prediction and pruning."""

from typing import Any

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel
from .layout import WEIGHT, Records, Routes, Rows


@kernel(inner=True)
def branch_of(node: Any, routes: Routes, code: float) -> int:
    """The branch that a category takes, by binary search."""
    low, high = node["route"] + 0, node["route"] + node["routes"]
    while low < high:
        middle = (low + high) // 2
        if routes[middle, 0] == code:
            return int(routes[middle, 1])
        if routes[middle, 0] < code:
            low = middle + 1
        else:
            high = middle
    return int(node["fallback"])


@kernel(inner=True)
def leaf_of(nodes: Records, routes: Routes, terms: Floats, index: int) -> int:
    """Where one row ends, from this node on."""
    while nodes[index]["branches"]:
        node = nodes[index]
        value = terms[node["term"]]
        branch = branch_of(node, routes, value) if node["routes"] else value > node["threshold"]
        index = node["child"] + branch
    return index


@kernel(allocates=False)
def descend(
    nodes: Records,
    routes: Routes,
    design: Floats,
    rows: Rows,
    scratch: Rows,
    reached: Rows,
    values: Floats,
) -> None:
    """Note each row's leaf and its value. `scratch` is five times as long as `rows`.

    The rows go down in crowds, parted at each node with no branch to mispredict.
    """
    places, spare, waiting = scratch[: len(rows)], scratch[len(rows) :], scratch[2 * len(rows) :]
    for i in range(len(rows)):
        places[i] = i
    index, start, stop, top = 0, 0, len(rows), 0
    while True:
        node, crowd = nodes[index], places[start:stop]
        if node["branches"] != 2 or node["routes"] or len(crowd) < 2:
            for i in crowd:
                reached[i] = leaf = leaf_of(nodes, routes, design[rows[i]], index)
                values[i] = nodes[leaf]["value"]
            if top == 0:
                return
            top -= 3
            index, start, stop = waiting[top], waiting[top + 1], waiting[top + 2]
            continue
        term, threshold = np.uint64(node["term"]), node["threshold"]
        left = right = np.uint64(0)
        for k in range(len(crowd)):
            crowd[left] = spare[right] = i = crowd[k]
            goes_right = np.uint64(design[rows[i], term] > threshold)
            left, right = left + np.uint64(1) - goes_right, right + goes_right
        for k in range(right):
            crowd[left + np.uint64(k)] = spare[k]
        index, middle = node["child"], start + np.int64(left)
        if right:
            waiting[top], waiting[top + 1], waiting[top + 2] = index + 1, middle, stop
            top += 3
        stop = middle  # type: ignore[assignment]


@kernel(allocates=False)
def prune(nodes: Records, tallies: Floats, alpha: float, profit: Floats, kept: Records) -> None:
    """Keep the subtree with the least impurity + α·leaves, marking its nodes in `kept`."""
    for index in range(len(nodes) - 1, -1, -1):  # children come after their parent
        node = nodes[index]
        share = tallies[index, WEIGHT] / tallies[0, WEIGHT]
        profit[index] = share * node["gain"] - alpha * (node["branches"] - 1)
        for child in range(node["child"], node["child"] + node["branches"]):
            profit[index] += profit[child]
        if profit[index] <= 0 or not node["branches"]:
            profit[index], node["branches"] = 0.0, 0
    kept[0] = True
    for index in range(len(nodes)):
        for child in range(nodes[index]["child"], nodes[index]["child"] + nodes[index]["branches"]):
            kept[child] = kept[index]
