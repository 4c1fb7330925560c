"""Bagged trees, and random forests (Breiman, 2001), whose splits each see a few random features."""

import math
from collections import deque
from itertools import chain

from ..core.contract import Problem
from ..core.settings import Settings
from ..runtime.compiled.random import new_state
from ..runtime.pausing import Work, in_background, slice_length
from ..trees.builder import TreeBuilder
from ..trees.builder_pool import BuilderPool
from ..trees.config import TreeConfig
from ..trees.samples import check_limits
from ..trees.tree_setup import set_up_trees, split_params
from .bagging import BaggingBase, BaggingStepper
from .config import BaggingConfig, ForestConfig, plain_tree_config
from .out_of_bag import BaggedMember
from .resampling import DRAW_OPERATIONS
from .small_trees import are_small, grow_small_trees

MAX_TREES_PER_THREAD = 16  # in one batch
SMALL_TREES_PER_CALL = 32
SLICES_PER_BATCH = 4


def start_forest(problem: Problem, settings: Settings) -> BaggingBase:
    config = ForestConfig.read(settings.model)
    max_features = config.features_per_split(problem.design.shape[1], problem.n_classes)
    return ForestStepper(problem, settings, config.members, config.tree, max_features)


def start_bagging(problem: Problem, settings: Settings) -> BaggingBase:
    """Bagged trees are a forest that sees every feature."""
    config = BaggingConfig.read(settings.model)
    if tree := plain_tree_config(config.member_settings):
        return ForestStepper(problem, settings, config.members, tree, problem.design.shape[1])
    return BaggingStepper(problem, settings, config.members, config.member_settings)


class ForestStepper(BaggingBase):
    def __init__(
        self,
        problem: Problem,
        settings: Settings,
        n_members: int,
        tree: TreeConfig,
        max_features: int,
    ) -> None:
        check_limits(problem)
        super().__init__(problem, settings, n_members)
        self._config, self._max_features = tree, max_features
        self._grown: deque[BaggedMember] = deque()

    def _set_up(self) -> Work[None]:
        problem, config = self._problem, self._config
        params = split_params(config, problem.n_classes, max_features=self._max_features)
        setup = yield from set_up_trees(problem, config, params)
        self._operations = setup.operations_per_tree + DRAW_OPERATIONS * self._resampler.n_units
        self._is_small = are_small(setup) and problem.frequency is None
        self._builders = BuilderPool(setup, SMALL_TREES_PER_CALL if self._is_small else 1)

    def _grow_trees(self, builder: TreeBuilder, indices: range) -> list[BaggedMember]:
        grown: list[BaggedMember] = []
        while rest := indices[len(grown) :]:
            if self._is_small:
                grown += grow_small_trees(builder, self._samples, self._settings.seed, rest)
            if len(grown) < len(indices):
                grown.append(self._grow_tree(builder, indices[len(grown)]))
        return grown

    def _grow_tree(self, builder: TreeBuilder, index: int) -> BaggedMember:
        resampler, random = self._resampler, new_state(self._settings.seed, index)
        sample = resampler.bootstrap(random)
        builder.set_targets(
            self._samples.y,
            weights=sample.copies * resampler.unit_weights,
            counts=sample.copies * resampler.unit_counts,
            multiplicity=sample.n_distinct * resampler.unit_counts,
        )
        return self._out_of_bag.predict(builder.build(random), sample)

    def _next_member(self) -> Work[BaggedMember]:
        """A tree depends on its index alone, so the cores can grow a batch ahead of its steps."""
        if not self._grown:
            batch, n_threads = self._next_batch(), self._builders.n_threads
            size = math.ceil(len(batch) / n_threads) if self._is_small else 1
            calls = [batch[start : start + size] for start in range(0, len(batch), size)]
            grown = yield from in_background(
                lambda: self._builders.map(self._grow_trees, calls),
                len(batch) * self._operations / n_threads,
            )
            self._grown += chain.from_iterable(grown)
        return self._grown.popleft()

    def _next_batch(self) -> range:
        n_threads = self._builders.n_threads
        per_thread = min(
            math.ceil((self.target_step - self.steps) / n_threads),
            slice_length(self._operations / SLICES_PER_BATCH),
            SMALL_TREES_PER_CALL if self._is_small else MAX_TREES_PER_THREAD,
        )
        return range(self.steps, min(self.steps + per_thread * n_threads, self._n_steps))
