"""What all the trees of one run share: the presorted features and the rules for splitting."""

import math

from ..common.data import kernel_ready
from ..core.contract import Problem
from ..runtime.pausing import Work, in_background
from .config import TreeConfig
from .kernels.statistics import stats_length
from .kernels.structs import ENTROPY, GINI, SQUARED_ERROR, UNLIMITED, PresortedFeatures, SplitParams
from .presort import presort
from .samples import total_count

# Rough costs, which decide when to pause and never change a result.
SORT_OPERATIONS = 20  # for each cell of the design
BINNED_OPERATIONS = 0.5  # for each of a row's stats, in the search of one binned feature
SORTED_OPERATIONS = 4  # the same for a sorted feature
LOGARITHM_OPERATIONS = 16  # the same with entropy


class TreeSetup:
    def __init__(
        self, data: PresortedFeatures, params: SplitParams, n_bins: int, pruning: float
    ) -> None:
        self.data, self.params, self.n_bins, self.pruning = data, params, n_bins, pruning
        self.n_samples, self.n_features = len(data.order[0]), len(data.features)

        n_sorted, n_binned = len(data.order) - 1, min(len(data.codes), params.max_features)
        per_sorted = LOGARITHM_OPERATIONS if params.criterion == ENTROPY else SORTED_OPERATIONS
        per_stat = (1 + n_binned) * BINNED_OPERATIONS + n_sorted * per_sorted
        self.operations_per_sample = stats_length(params.n_classes) * per_stat
        """Roughly the work that splitting a node takes for each of its rows."""
        depth = min(params.max_depth, 2 * math.log2(self.n_samples))
        self.operations_per_tree = self.n_samples * self.operations_per_sample * depth


def split_params(
    config: TreeConfig,
    n_classes: int,
    *,
    max_features: int = UNLIMITED,
    min_weight: float = 0.0,
    best_first: bool = False,
) -> SplitParams:
    """The settings as the kernels take them. `n_classes` is 0 for trees that predict a number."""
    class_criterion = ENTROPY if config.criterion == "entropy" else GINI
    return SplitParams(
        criterion=class_criterion if n_classes else SQUARED_ERROR,
        n_classes=n_classes,
        max_depth=_as_number(config.max_depth),
        min_leaf=_as_number(config.min_leaf),
        min_weight=min_weight,
        max_leaves=_as_number(config.max_leaves),
        max_features=max_features,
        max_branches=UNLIMITED if config.categories == "each" else 2,
        # Without a limit on the leaves, the order of the splits does not change the tree.
        best_first=best_first or _as_number(config.max_leaves) < UNLIMITED,
    )


def set_up_trees(problem: Problem, config: TreeConfig, params: SplitParams) -> Work[TreeSetup]:
    """Sort or bin the features."""
    design, n_bins = kernel_ready(problem.design), config.n_bins(total_count(problem))
    counts = None if problem.frequency is None else problem.frequency.clip(min=1.0)
    data = yield from in_background(
        lambda: presort(design, problem.terms, n_bins, counts), SORT_OPERATIONS * design.size
    )
    yield
    return TreeSetup(data, params, n_bins, config.pruning)


def _as_number(limit: int | str) -> int:
    return min(limit, UNLIMITED) if isinstance(limit, int) else UNLIMITED
