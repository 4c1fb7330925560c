"""Trees in the compact form in which one kernel call takes rows through many of them."""

import threading
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np

from ..common.data import Floats
from ..runtime.threads import balanced_block, over_rows
from .kernels.structs import NODE, Bits, Indices, Records
from .kernels.traversal import GROUP_ROWS, TEST, find_leaves, pack_categories, pack_tests

MAX_TASK_ROWS = 4096
MIN_TASK_LEAVES = 6000
"""Finding fewer leaves than this is not worth a thread."""
MAX_KEPT_PACKS = 4

_recent: "WeakKeyDictionary[object, PackedTrees]" = WeakKeyDictionary()
_lock = threading.Lock()


class HasNodes(Protocol):
    @property
    def nodes(self) -> Records: ...
    @property
    def routes(self) -> Records: ...


def packed(owner: object, trees: Sequence[HasNodes]) -> "PackedTrees":
    """The trees of a predictor, packed once for as long as it is among the last few to be used.

    Snapshots of one ensemble share their trees. Were each to keep its own pack, their memory would
    grow with the square of the members.
    """
    with _lock:
        pack = _recent.pop(owner, None)
    pack = pack or PackedTrees(trees)
    with _lock:
        _recent[owner] = pack
        for older in list(_recent)[:-MAX_KEPT_PACKS]:
            del _recent[older]
    return pack


class PackedTrees:
    """The nodes of all the trees are numbered in one sequence."""

    def __init__(self, trees: Sequence[HasNodes]) -> None:
        roots = list(accumulate((len(tree.nodes) for tree in trees), initial=0))
        self._roots = np.array(roots, np.uint32)
        self.values, self._tests = np.empty(roots[-1]), np.empty(roots[-1], TEST)
        for tree, root in zip(trees, roots, strict=False):
            pack_tests(tree.nodes, root, self._tests, self.values)
        self._masks: Bits | None = None
        self._wide: tuple[Records, Records] | None = None
        if any(len(tree.routes) for tree in trees):
            self._pack_categories(trees)

    def _pack_categories(self, trees: Sequence[HasNodes]) -> None:
        self._masks = masks = np.zeros(len(self._tests), np.uint64)
        wide, routes, n_wide, n_routes = np.empty(len(masks), NODE), [], 0, 0
        for tree, root in zip(trees, self._roots.tolist(), strict=False):
            first, tests = n_wide, self._tests[root:]
            n_wide = pack_categories(tree.nodes, tree.routes, tests, masks[root:], wide, n_wide)
            if n_wide > first:
                wide["first_route"][first:n_wide] += n_routes
                routes.append(tree.routes)
                n_routes += len(tree.routes)
        if n_wide:
            self._wide = wide[:n_wide], np.concatenate(routes)

    def leaves(self, design: Floats, rows: Indices, first: int = 0, n_trees: int = 1) -> Indices:
        """The leaves of some rows of a kernel-ready design in some trees, as trees by rows.

        A few columns of padding may follow.
        """
        padded = np.zeros(-(-len(rows) // GROUP_ROWS) * GROUP_ROWS, np.uint32)
        padded[: len(rows)], roots = rows, self._roots[first : first + n_trees + 1]
        leaves = np.empty((len(roots) - 1, len(padded)), np.uint32)
        find_leaves(self._tests, self._masks, self._wide, roots, design, padded, leaves)
        return leaves

    def in_blocks(self, work: Callable[[Indices], object], n_samples: int) -> None:
        """Call `work` with each block of row numbers, on all cores if there is enough to do."""
        most = MAX_TASK_ROWS
        if n_samples * (len(self._roots) - 1) >= 2 * MIN_TASK_LEAVES:
            most = min(most, (n_samples + 1) // 2)
        over_rows(
            lambda start, stop: work(np.arange(start, stop, dtype=np.uint32)),
            n_samples,
            balanced_block(n_samples, most),
        )
