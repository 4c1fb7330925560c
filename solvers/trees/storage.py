"""Rebuild a saved tree, checking every index that a kernel will follow."""

import numpy as np

from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .kernels.statistics import SUMS, WEIGHT
from .kernels.structs import NODE, ROUTE, Records
from .predictor import SAVED_NAMES, Tree, children_of

INT32_LIMIT = 2**31


def restore(reader: ArrayReader, settings: Settings) -> Tree:
    return restore_tree(reader, reader.n_classes)


def restore_tree(reader: ArrayReader, n_classes: int) -> Tree:
    stats = reader.floats("tallies", (None, None))
    reader.require(len(stats) > 0 and stats.shape[1] >= SUMS + n_classes, "a tree has no counts")
    reader.require((stats[:, WEIGHT] > 0).all(), "a tree has a node without rows")
    table = reader.ints("table", (None, 2), 0, INT32_LIMIT)
    routes = np.empty(len(table), ROUTE)
    routes["category"], routes["branch"] = table.T

    nodes = _read_nodes(reader, len(stats), len(routes))
    _check_splits(reader, nodes, routes)
    if n_classes:
        reader.require(np.isin(nodes["value"], range(n_classes)).all(), "a leaf has no class")
    n_bins = int(reader.ints("bins", (1,), 0, INT32_LIMIT)[0])
    return Tree(nodes, stats, routes, n_classes, len(reader.terms), n_bins)


def _read_nodes(reader: ArrayReader, n_nodes: int, n_routes: int) -> Records:
    nodes = np.zeros(n_nodes, NODE)
    for field in ("value", "threshold"):
        nodes[field] = reader.floats(SAVED_NAMES[field], (n_nodes,))
    for field in ("impurity", "gain"):
        nodes[field] = reader.floats(SAVED_NAMES[field], (n_nodes,), finite=False)
    limits = {
        "feature": len(reader.terms),
        "first_child": n_nodes,
        "n_children": n_nodes,
        "default_branch": INT32_LIMIT,
        "first_route": n_routes + 1,
        "n_routes": n_routes + 1,
    }
    for field, limit in limits.items():
        nodes[field] = reader.ints(SAVED_NAMES[field], (n_nodes,), 0, limit)
    nodes["n_routes"][nodes["n_children"] == 0] = 0
    return nodes


def _check_splits(reader: ArrayReader, nodes: Records, routes: Records) -> None:
    parents = np.flatnonzero(nodes["n_children"])
    splits = nodes[parents]
    reader.require(
        splits["n_children"].sum() == len(nodes) - 1
        and (splits["first_child"] > parents).all()
        and np.array_equal(np.sort(children_of(nodes, parents)), np.arange(1, len(nodes))),
        "a tree's nodes do not form a tree",
    )
    thresholds = splits[splits["n_routes"] == 0]
    reader.require((thresholds["n_children"] == 2).all(), "a threshold does not have two sides")
    reader.require(splits["n_routes"].sum() <= len(routes), "splits share their categories")
    for split in splits[splits["n_routes"] > 0]:
        own = routes[split["first_route"] :][: split["n_routes"]]
        reader.require(
            len(own) == split["n_routes"]
            and max(own["branch"].max(), split["default_branch"]) < split["n_children"]
            and own["category"].max() < len(reader.terms[split["feature"]].categories),
            "a category has no valid branch",
        )
