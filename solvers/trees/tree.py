"""A decision tree, frozen."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..core.capabilities import Node, Split
from ..core.contract import Prediction
from ..runtime.threads import over_rows
from .layout import ROWS, SUMS, WEIGHT, Records, Routes, Rows
from .walk import descend, prune

ROWS_A_THREAD = 4096


def in_blocks(work: Callable[[Rows], object], rows: int) -> None:
    """Call `work` with each block of row numbers, on all cores."""
    over_rows(
        lambda start, stop: work(np.arange(start, stop, dtype=np.uint32)), rows, ROWS_A_THREAD
    )


@dataclass(frozen=True, eq=False)
class Tree:
    nodes: Records
    tallies: Floats
    routes: Routes
    classes: int
    terms: int
    bins: int

    def predict(self, design: Floats) -> Prediction:
        design = kernel_ready(design)
        leaves, values = np.empty(len(design), np.uint32), np.empty(len(design))

        def fill(rows: Rows) -> None:
            block = slice(rows[0], rows[-1] + 1)
            leaves[block], values[block] = self._descend(design, rows)

        in_blocks(fill, len(design))
        if not self.classes:
            return Prediction(values)
        shares = self.tallies[:, SUMS : SUMS + self.classes] / self.tallies[:, WEIGHT, None]
        return Prediction(values, shares.take(leaves, axis=0))

    def values_at(self, design: Floats, rows: Rows) -> Floats:
        """The number or class that it predicts for some rows."""
        return self._descend(design, rows)[1]

    def _descend(self, design: Floats, rows: Rows) -> tuple[Rows, Floats]:
        leaves, values = np.empty(len(rows), np.uint32), np.empty(len(rows))
        scratch = np.empty(5 * len(rows), np.uint32)
        descend(self.nodes, self.routes, design, rows, scratch, leaves, values)
        return leaves, values

    def node(self, index: int) -> Node:
        node, tally = self.nodes[index], self.tallies[index].tolist()
        first, branches = int(node["child"]), int(node["branches"])
        return Node(
            rows=tally[WEIGHT if self.classes else ROWS],
            impurity=float(node["impurity"]),
            value=float(node["value"]),
            counts=tuple(tally[SUMS : SUMS + self.classes]),
            split=self._split(node) if branches else None,
            children=tuple(range(first, first + branches)),
        )

    def _split(self, node: Any) -> Split:
        term, gain = int(node["term"]), float(node["gain"])
        if not node["routes"]:
            return Split(term, gain, float(node["threshold"]))
        groups: list[list[int]] = [[] for _ in range(node["branches"])]
        for code, branch in self.routes[node["route"] :][: node["routes"]].tolist():
            groups[branch].append(code)
        return Split(term, gain, branches=tuple(map(tuple, groups)))

    @cached_property
    def leaves(self) -> int:
        return len(self.nodes) - int(np.count_nonzero(self.nodes["branches"]))

    @cached_property
    def depth(self) -> int:
        level, depth = np.zeros(1, np.int64), -1
        while len(level):
            level, depth = children_of(self.nodes[level]), depth + 1
        return depth

    def impurity(self) -> float:
        """The leaves' impurities, averaged by weight."""
        shares = self.tallies[:, WEIGHT] / self.tallies[0, WEIGHT]
        return float(np.sum(shares * self.nodes["impurity"], where=self.nodes["branches"] == 0))

    @cached_property
    def gains(self) -> Floats:
        """How much impurity, times weight, the splits on each term removed."""
        falls = self.nodes["gain"] * self.tallies[:, WEIGHT] * (self.nodes["branches"] > 0)
        return np.bincount(self.nodes["term"], falls, self.terms).astype(np.float64)

    def importances(self) -> Floats | None:
        return as_shares(self.gains)

    def pruned(self, alpha: float) -> tuple[Self, Ints]:
        """The best subtree at this price for a leaf, and the former numbers of its nodes."""
        nodes, kept = self.nodes.copy(), np.zeros(len(self.nodes), np.bool_)
        prune(nodes, self.tallies, alpha, np.empty(len(nodes)), kept)
        nodes["child"] = (np.cumsum(kept) - 1)[nodes["child"]]
        return replace(self, nodes=nodes[kept], tallies=self.tallies[kept]), np.flatnonzero(kept)

    def summary(self) -> Mapping[str, Any]:
        binned = {"bins": self.bins} if self.bins else {}
        return {"leaves": self.leaves, "depth": self.depth, **binned}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        fields = {name: self.nodes[name].copy() for name in self.nodes.dtype.names or ()}
        return fields | {
            "tallies": self.tallies,
            "table": self.routes,
            "bins": np.array([self.bins]),
        }


def children_of(nodes: Records) -> Ints:
    """The numbers of all these nodes' children."""
    branches = nodes["branches"].astype(np.int64)
    before = np.cumsum(branches) - branches
    found: Ints = np.repeat(nodes["child"] - before, branches) + np.arange(branches.sum())
    return found


def as_shares(gains: Floats) -> Floats | None:
    total = gains.sum()
    return gains / total if 0 < total < np.inf else None
