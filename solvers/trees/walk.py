"""Kernels on a finished tree: prediction and pruning."""

from typing import Any

from ..compiled import kernel
from ..data import Floats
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


@kernel(allocates=False)
def descend(
    nodes: Records,
    routes: Routes,
    design: Floats,
    rows: Rows,
    leaves: Rows,
    values: Floats,
    moving: Rows,
) -> None:
    """Rows go down a level at a time, many together, so that their memory reads overlap."""
    for start in range(0, len(rows), len(moving)):
        count = min(len(moving), len(rows) - start)
        for i in range(count):
            moving[i], leaves[start + i] = start + i, 0
        while count and nodes[0]["branches"]:
            still = 0
            for i in range(count):
                place = moving[i]
                node = nodes[leaves[place]]
                value = design[rows[place], node["term"]]
                if node["routes"]:
                    leaves[place] = node["child"] + branch_of(node, routes, value)
                else:
                    leaves[place] = node["child"] + (value > node["threshold"])
                moving[still] = place
                still += nodes[leaves[place]]["branches"] > 0
            count = still
        for i in range(start, min(start + len(moving), len(rows))):
            values[i] = nodes[leaves[i]]["value"]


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
