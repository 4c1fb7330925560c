"""Trees in the compact form in which one kernel call takes rows through many of them."""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Protocol

import numpy as np

from ..common.data import Floats
from ..runtime.threads import balanced_block, over_rows
from .kernels.structs import NODE, Bits, Indices, Records
from .kernels.traversal import BLOCK_ROWS, TEST, find_leaves, pack_categories, pack_tests

MAX_TASK_ROWS = 8192
MIN_TASK_LEAVES = 6000
"""Finding fewer leaves than this is not worth a thread."""


class HasNodes(Protocol):
    @property
    def nodes(self) -> Records: ...
    @property
    def routes(self) -> Records: ...


class PackedTrees:
    """The nodes of all the trees are numbered in one sequence."""

    def __init__(self, trees: Sequence[HasNodes]) -> None:
        *roots, n_nodes = accumulate((len(tree.nodes) for tree in trees), initial=0)
        self.roots = np.array(roots, np.uint32)
        self.values, self._tests = np.empty(n_nodes), np.empty(n_nodes, TEST)
        has_categories = False
        for tree, root in zip(trees, roots, strict=True):
            pack_tests(tree.nodes, root, self._tests, self.values)
            has_categories |= len(tree.routes) > 0
        self._categories = self._pack_categories(trees) if has_categories else None

    def _pack_categories(self, trees: Sequence[HasNodes]) -> tuple[Bits, Records, Records]:
        masks, wide = np.zeros(len(self._tests), np.uint64), np.empty(len(self._tests), NODE)
        routes, n_routes, n_wide = [trees[0].routes[:0]], 0, 0
        for tree, root in zip(trees, self.roots.tolist(), strict=True):
            first, tests = n_wide, self._tests[root:]
            n_wide = pack_categories(tree.nodes, tree.routes, tests, masks[root:], wide, n_wide)
            if n_wide > first:
                wide["first_route"][first:n_wide] += n_routes
                routes.append(tree.routes)
                n_routes += len(tree.routes)
        return masks, wide[:n_wide].copy(), np.concatenate(routes) if n_wide else routes[0]

    def leaves(self, design: Floats, rows: Indices, trees: slice = slice(None)) -> Indices:
        """The leaf of some rows of a kernel-ready design in some trees, as trees by rows."""
        roots, moving = self.roots[trees], np.empty(BLOCK_ROWS, np.uint32)
        leaves = np.empty((len(roots), len(rows)), np.uint32)
        find_leaves(self._tests, self._categories, roots, design, rows, moving, leaves)
        return leaves

    def in_blocks(self, work: Callable[[Indices], object], n_samples: int) -> None:
        """Call `work` with each block of row numbers, on all cores if there is enough to do."""
        most = MAX_TASK_ROWS
        if n_samples * len(self.roots) >= 2 * MIN_TASK_LEAVES:
            most = min(most, (n_samples + 1) // 2)
        over_rows(
            lambda start, stop: work(np.arange(start, stop, dtype=np.uint32)),
            n_samples,
            balanced_block(n_samples, most),
        )
