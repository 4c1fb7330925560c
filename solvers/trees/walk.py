"""Kernels on a finished tree: prediction and pruning."""

from typing import Any

from ..compiled import kernel
from ..data import Floats
from .layout import WEIGHT, Records, Routes, Rows

TOGETHER = 12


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
    nodes: Records, routes: Routes, design: Floats, rows: Rows, reached: Rows, values: Floats
) -> None:
    """Move each row from the root (`reached` starts as zeros) to its leaf, and note its value.

    A few rows go down in step, with no branch to mispredict, so that their memory reads overlap.
    """
    for start in range(0, len(rows), TOGETHER):
        at, group = reached[start : start + TOGETHER], rows[start : start + TOGETHER]
        moving = True
        while moving:
            moving = False
            for i in range(len(at)):
                node = nodes[at[i]]
                value, forks = design[group[i], node["term"]], node["branches"] > 0
                if len(routes) and node["routes"]:
                    branch = branch_of(node, routes, value)
                else:
                    branch = value > node["threshold"]
                at[i] += forks * (node["child"] + branch - at[i])
                moving |= forks
    for i in range(len(rows)):
        values[i] = nodes[reached[i]]["value"]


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
