"""Rebuild a saved tree, checking everything that a kernel will follow."""

import numpy as np

from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .layout import NODE, SUMS, WEIGHT
from .tree import Tree, children_of

INT32 = 2**31


def restore(stored: ArrayReader, settings: Settings) -> Tree:
    return restore_tree(stored, stored.n_classes)


def restore_tree(stored: ArrayReader, classes: int) -> Tree:
    tallies = stored.floats("tallies", (None, None))
    size, terms = len(tallies), len(stored.terms)
    stored.require(size > 0 and tallies.shape[1] >= SUMS + classes, "a tree has no tallies")
    stored.require((tallies[:, WEIGHT] > 0).all(), "a tree has a node without rows")
    routes = stored.ints("table", (None, 2), 0, INT32).astype(np.int32)

    nodes = np.zeros(size, NODE)
    for name in ("value", "threshold"):
        nodes[name] = stored.floats(name, (size,))
    for name in ("impurity", "gain"):
        nodes[name] = stored.floats(name, (size,), finite=False)
    limits = {"term": terms, "child": size, "branches": size, "fallback": INT32}
    for name, limit in (limits | {"route": len(routes) + 1, "routes": len(routes) + 1}).items():
        nodes[name] = stored.ints(name, (size,), 0, limit)

    forks = nodes[nodes["branches"] > 0]
    stored.require(
        forks["branches"].sum() == size - 1
        and (forks["child"] > np.flatnonzero(nodes["branches"])).all()
        and np.array_equal(np.sort(children_of(forks)), np.arange(1, size)),
        "a tree's nodes do not form a tree",
    )
    stored.require((forks["branches"][forks["routes"] == 0] == 2).all(), "a cut has not two sides")
    stored.require(forks["routes"].sum() <= len(routes), "splits share their categories")
    nodes["routes"][nodes["branches"] == 0] = 0
    for fork in forks[forks["routes"] > 0]:
        own = routes[fork["route"] :][: fork["routes"]]
        stored.require(
            len(own) == fork["routes"]
            and max(own[:, 1].max(), fork["fallback"]) < fork["branches"]
            and own[:, 0].max() < len(stored.terms[fork["term"]].categories),
            "a category leads nowhere",
        )
    if classes:
        stored.require(np.isin(nodes["value"], range(classes)).all(), "a leaf has no class")
    return Tree(nodes, tallies, routes, classes, terms, int(stored.ints("bins", (1,), 0, INT32)[0]))
