"""Kernels on a finished tree: prediction and pruning."""

from typing import Any

import numpy as np

from ..compiled import kernel
from ..data import Floats
from .layout import WEIGHT, Records, Routes, Rows

TOGETHER = 128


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


@kernel
def descend(
    nodes: Records, routes: Routes, design: Floats, rows: Rows, reached: Rows, values: Floats
) -> None:
    """Move each row from the root (`reached` starts as zeros) to its leaf, and note its value.

    A few rows go down in step, with no branch to mispredict, so that their memory reads overlap.
    """
    moving = np.empty(TOGETHER, np.uint32)
    for start in range(0, len(rows), TOGETHER):
        left = min(TOGETHER, len(rows) - start)
        for place in range(left):
            moving[place] = start + place
        while left:
            going_on = 0
            for place in range(left):
                i = moving[place]
                node = nodes[reached[i]]
                value, forks = design[rows[i], np.uint32(node["term"])], node["branches"] > 0
                at, child = reached[i], node["child"] + (value > node["threshold"])
                reached[i] = at + forks * (child - at)
                if node["routes"] and forks:
                    reached[i] = node["child"] + branch_of(node, routes, value)
                moving[going_on] = i
                going_on += forks
            left = going_on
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
