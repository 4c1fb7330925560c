"""The tree builder. A single tree steps through it, and an ensemble reuses it for each member."""

from functools import lru_cache

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..runtime.compiled.random import State
from ..runtime.threads import in_parallel
from .grower import TreeGrower
from .kernels.partition import select_rows
from .kernels.statistics import NO_CLASS, fill_sample_stats
from .kernels.structs import NO_ROUTES, Bits
from .kernels.subtraction import fill_histogram
from .kernels.traversal import add_leaf_values
from .parallel_stump import best_feature, half_growers
from .parallel_subtrees import grow_in_parallel, second_grower
from .predictor import Tree, copy_records
from .tree_setup import TreeSetup

THREADS_THRESHOLD = 400_000  # cells of the design, without those at a mode


class TreeBuilder(TreeGrower):
    """Grows one tree after another on the same features, with new targets or weights."""

    def __init__(self, setup: TreeSetup) -> None:
        super().__init__(setup)
        self._is_large = setup.n_samples * setup.cells_per_sample >= THREADS_THRESHOLD
        self._has_categories = any(setup.data.features["is_categorical"].tolist())
        self._built_growth = self.work.growth
        """The growth records of the last tree that was built, numbered as its nodes are."""
        self._second: TreeGrower | None = None
        self._halves: list[TreeGrower] = []
        self.indicated_class = NO_CLASS
        if setup.params.n_classes:
            self.indicated_class = int(next(iter(setup.data.class_order), 0))

    def set_targets(
        self, y: Floats, weights: Floats, counts: Floats, multiplicity: Floats | None = None
    ) -> None:
        """Set the rows to learn from, as in `Samples`. Rows of weight 0 are left out."""
        y, work = self.setup.target_scale.apply(y), self.work
        stats, signed = work.sample_stats, work.signed_weights
        fill_sample_stats(y, self.indicated_class, weights, counts, stats, signed)
        if self._has_categories:
            work.multiplicity[:] = counts if multiplicity is None else multiplicity

    def build(self, random: State | None = None) -> Tree:
        """Grow a whole tree and prune it. `random` draws the features, if not all are searched."""
        self.reset(random)
        params, work = self.setup.params, self.work
        # Two threads at once would change the order of the draws, and of best-first splits.
        uses_two_threads = self._is_large and random is None
        if uses_two_threads and params.max_depth == 1 and not len(work.histograms):
            self._halves = self._halves or half_growers(self)
            feature = best_feature(self._halves, int(self.progress["n_samples"]))
            self.work = work._replace(feature_order=feature)
        elif uses_two_threads and not params.best_first:
            self._second = self._second or second_grower(self)
            grow_in_parallel(self, self._second)
        self.grow_all()
        tree, self._built_growth = self.tree(), self.work.growth
        if self.setup.pruning:
            tree, kept = tree.pruned(self.setup.pruning)
            self._built_growth = self.work.growth.take(kept)
        return tree

    def reset(self, random: State | None = None) -> None:
        """Forget the tree. The next growth starts a new one from the rows of `set_targets`."""
        work, order = self.work, self.setup.data.order
        n_samples = select_rows(order, work.sample_stats, work.leaf_start, work.order)
        if n_samples == 0:
            raise InputError("Every row has the weight 0. Give some a positive weight.")
        self.progress["n_samples"], self.progress["n_nodes"] = n_samples, 0
        if random is not None:
            work.random[0] = random[0]
            work.feature_order[:] = np.arange(len(work.feature_order))
        if len(work.histograms):
            self._fill_root_histogram(n_samples)

    def tree(self) -> Tree:
        """Copy the tree as it stands."""
        work, setup, n_nodes = self.work, self.setup, int(self.progress["n_nodes"])
        nodes, stats = copy_records(work.nodes[:n_nodes]), work.node_stats[:n_nodes].copy()
        setup.target_scale.undo(nodes, stats)
        routes = NO_ROUTES
        if self._has_categories:
            routes = copy_records(work.routes[: self.progress["n_routes"]])
        return Tree(nodes, stats, routes, setup.params.n_classes, setup.n_features, setup.n_bins)

    def add_fitted_values(self, tree: Tree, scale: float, totals: Floats) -> None:
        """Add the predictions of the tree just built to the rows that it learned from."""
        add_leaf_values(tree.nodes, self._built_growth, self.work.order[0], scale, totals)

    def _fill_root_histogram(self, n_samples: int) -> None:
        work, data, params = self.work, self.setup.data, self.setup.params
        work.histogram_in_use[:], work.histogram_in_use[0] = False, True
        rows, stats, root = work.order[0, :n_samples], work.sample_stats, work.histograms[0]

        def fill(skipped: Bits) -> None:
            scratch = np.empty_like(work.spare_rows)
            fill_histogram(data, rows, stats, work.leaf_start, skipped, params, scratch, root)

        in_parallel(fill, _shares(len(data.features), 2 if self._is_large else 1))


@lru_cache(maxsize=8)
def _shares(n_features: int, n_threads: int) -> list[Bits]:
    """For each thread, a bit for each feature that it leaves to the others."""
    owners = np.arange(-(-n_features // 64) * 64) * n_threads // n_features
    return [np.packbits(owners != own, bitorder="little").view("<u8") for own in range(n_threads)]
