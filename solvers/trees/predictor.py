"""A finished decision tree."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..core.capabilities import Node, Split
from ..core.contract import Prediction
from .kernels.pruning import prune
from .kernels.statistics import COUNT, SUMS, WEIGHT
from .kernels.structs import Flags, Indices, Record, Records
from .kernels.traversal import predict_one_by_one
from .packed_trees import PackedTrees, packed

MIN_PACKED_ROWS = 400
"""Fewer rows reach their leaves in less time than it takes to pack a tree."""
SAVED_NAMES = {
    "value": "value",
    "impurity": "impurity",
    "gain": "gain",
    "threshold": "threshold",
    "feature": "term",
    "first_child": "child",
    "n_children": "branches",
    "first_route": "route",
    "n_routes": "routes",
    "default_branch": "fallback",
}
"""The array in a model file that holds each field of the nodes."""


@dataclass(frozen=True, eq=False)
class Tree:
    """A decision tree as flat arrays. Node 0 is the root, and children follow their parent."""

    nodes: Records
    stats: Floats
    routes: Records
    n_classes: int
    n_features: int
    n_bins: int
    """0 if every threshold was tried."""

    def predict(self, design: Floats) -> Prediction:
        leaves, values = self._find_leaves(design)
        if not self.n_classes:
            return Prediction(values)
        stats = self.stats.take(leaves, axis=0)
        return Prediction(values, stats[:, SUMS : SUMS + self.n_classes] / stats[:, WEIGHT, None])

    def predict_values(self, design: Floats) -> Floats:
        return self._find_leaves(design)[1]

    def predict_rows(self, design: Floats, rows: Indices) -> Floats:
        """Predict the number or class of some rows of a kernel-ready design."""
        if len(rows) < MIN_PACKED_ROWS:
            values = np.empty(len(rows))
            predict_one_by_one(self.nodes, self.routes, design, rows, values)
            return values
        pack = PackedTrees([self])  # not kept, as an ensemble packs its members together
        return pack.values.take(pack.leaves(design, rows)[0, : len(rows)])

    def _find_leaves(self, design: Floats) -> tuple[Indices, Floats]:
        design, pack = kernel_ready(design), packed(self, [self])
        leaves = np.empty(len(design), np.uint32)

        def fill(rows: Indices) -> None:
            leaves[rows[0] : rows[-1] + 1] = pack.leaves(design, rows)[0, : len(rows)]

        pack.in_blocks(fill, len(design))
        return leaves, pack.values.take(leaves)

    def node(self, index: int) -> Node:
        node, stats = self.nodes[index], self.stats[index].tolist()
        first, n_children = int(node["first_child"]), int(node["n_children"])
        return Node(
            rows=stats[WEIGHT if self.n_classes else COUNT],
            impurity=float(node["impurity"]),
            value=float(node["value"]),
            counts=tuple(stats[SUMS : SUMS + self.n_classes]),
            split=split_of(node, self.routes) if n_children else None,
            children=tuple(range(first, first + n_children)),
        )

    @cached_property
    def n_leaves(self) -> int:
        return len(self.nodes) - int(np.count_nonzero(self.nodes["n_children"]))

    @cached_property
    def depth(self) -> int:
        level, depth = np.zeros(1, np.int64), -1
        while len(level):
            level, depth = children_of(self.nodes, level), depth + 1
        return depth

    @property
    def is_leaf(self) -> Flags:
        is_leaf: Flags = self.nodes["n_children"] == 0
        return is_leaf

    def impurity(self) -> float:
        """The mean of the leaves' impurities, by weight."""
        fractions = self.stats[:, WEIGHT] / self.stats[0, WEIGHT]
        return float((fractions * self.nodes["impurity"]).sum(where=self.is_leaf))

    @cached_property
    def feature_gains(self) -> Floats:
        """The weight times impurity that the splits on each feature removed."""
        gains = self.nodes["gain"] * self.stats[:, WEIGHT] * ~self.is_leaf
        return np.bincount(self.nodes["feature"], gains, self.n_features).astype(np.float64)

    def importances(self) -> Floats | None:
        """Each feature's fraction of the decrease in impurity, or None if there is none."""
        return normalised(self.feature_gains)

    def pruned(self, alpha: float) -> tuple[Self, Ints]:
        """The best subtree at a cost of α for each leaf, and the former numbers of its nodes."""
        nodes, is_kept = copy_records(self.nodes), np.zeros(len(self.nodes), np.bool_)
        prune(nodes, self.stats, alpha, np.empty(len(nodes)), is_kept)
        nodes["first_child"] = (np.cumsum(is_kept) - 1)[nodes["first_child"]]
        kept = np.flatnonzero(is_kept)
        return replace(self, nodes=nodes.take(kept), stats=self.stats[kept]), kept

    def summary(self) -> Mapping[str, Any]:
        binned = {"bins": self.n_bins} if self.n_bins else {}
        return {"leaves": self.n_leaves, "depth": self.depth, **binned}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {saved: self.nodes[field].copy() for field, saved in SAVED_NAMES.items()} | {
            "tallies": self.stats,
            "table": np.column_stack([self.routes["category"], self.routes["branch"]]),
            "bins": np.array([self.n_bins]),
        }


def split_of(node: Record, routes: Records) -> Split:
    feature, gain = int(node["feature"]), float(node["gain"])
    if not node["n_routes"]:
        return Split(feature, gain, float(node["threshold"]))
    groups: dict[int, list[int]] = {}
    for category, branch in routes[node["first_route"] :][: node["n_routes"]].tolist():
        groups.setdefault(branch, []).append(category)
    branches = tuple(tuple(groups[branch]) for branch in sorted(groups))
    return Split(feature, gain, branches=branches, default_branch=int(node["default_branch"]))


def children_of(nodes: Records, parents: Ints) -> Ints:
    """The numbers of all the children of some nodes."""
    n_children = nodes["n_children"][parents].astype(np.int64)
    n_before = np.cumsum(n_children) - n_children
    offsets = np.repeat(nodes["first_child"][parents] - n_before, n_children)
    children: Ints = offsets + np.arange(len(offsets))
    return children


def copy_records(records: Records) -> Records:
    """Copy them as bytes, which is far quicker than NumPy's copy of one field after another."""
    return np.frombuffer(np.frombuffer(records, np.uint8).copy(), records.dtype)


def normalised(gains: Floats) -> Floats | None:
    total = gains.sum()
    return gains / total if 0 < total < np.inf else None
