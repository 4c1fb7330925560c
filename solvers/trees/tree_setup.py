"""What all the trees of one run share: the presorted features and the rules for splitting."""

import math

import numpy as np

from ..common.data import Floats, kernel_ready
from ..core.contract import Problem
from ..runtime.pausing import Work, checkpoint, in_background
from .config import TreeConfig
from .kernels.statistics import LANES, stats_length
from .kernels.structs import (
    ENTROPY,
    GINI,
    NO_MODE,
    SQUARED_ERROR,
    UNLIMITED,
    PresortedFeatures,
    SplitParams,
)
from .presort import presort
from .samples import total_count
from .target_scale import TargetScale
from .tie_order import category_ranks, class_order

# Rough costs, which decide when to pause and never change a result.
SORT_OPERATIONS = 20  # for each cell of the design
BINNED_OPERATIONS = 3  # for a row, in the search of one binned feature
SORTED_OPERATIONS = 16  # the same for a sorted feature
LOGARITHM_OPERATIONS = 64  # the same with entropy

MAX_FEATURES_PER_SEARCHED = 3
"""Beyond this, keeping every feature's rows in order costs more than ordering the searched ones."""
MIN_ROWS_PER_BIN = 1.5
"""A kept histogram must hold this many rows in its average bin, or subtracting it does not pay."""


class TreeSetup:
    def __init__(
        self,
        data: PresortedFeatures,
        params: SplitParams,
        n_bins: int,
        pruning: float,
        target_scale: TargetScale,
    ) -> None:
        self.data, self.params, self.n_bins, self.pruning = data, params, n_bins, pruning
        self.target_scale = target_scale
        self.n_samples, self.n_features = len(data.order[0]), len(data.features)

        has_modes = len(data.off_mode_rows) > 0
        self.cells_per_sample = _added_fractions(data).sum() if has_modes else self.n_features
        """How many of its cells an average row has off their features' modes."""

        n_sorted = len(data.order) - 1
        n_binned = min(self.n_features - n_sorted, params.max_features)
        per_sorted = LOGARITHM_OPERATIONS if params.criterion == ENTROPY else SORTED_OPERATIONS
        # Categories are put in order once for each class.
        n_categorical = np.count_nonzero(data.features["is_categorical"])
        n_orders = min(int(n_categorical), n_binned) * params.n_classes
        n_passes = 2 + n_binned + (n_orders if params.n_classes > 2 else 0)
        self.operations_per_sample = n_passes * BINNED_OPERATIONS + n_sorted * per_sorted
        """Roughly the work that splitting a node takes for each of its rows."""
        depth = min(params.max_depth, 2 * math.log2(self.n_samples))
        self.operations_per_tree = self.n_samples * self.operations_per_sample * depth


def split_params(
    config: TreeConfig,
    n_classes: int,
    *,
    max_features: int = UNLIMITED,
    min_weight: float = 0.0,
    is_member: bool = True,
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
        best_first=not is_member or _as_number(config.max_leaves) < UNLIMITED,
        # A single tree agrees with the arg-max of its probabilities. A member's class goes into the
        # ensemble's probabilities and weights, which must not depend on names.
        first_class_wins=not is_member,
    )


def set_up_trees(
    problem: Problem, config: TreeConfig, params: SplitParams, *, fits_residuals: bool = False
) -> Work[TreeSetup]:
    """Sort or bin the features, and choose the target's scale and the order of ties."""
    design, n_bins = kernel_ready(problem.design), config.n_bins(total_count(problem))
    counts = None if problem.frequency is None else problem.frequency.clip(min=1.0)
    keeps_order = design.shape[1] <= MAX_FEATURES_PER_SEARCHED * params.max_features

    def prepare() -> PresortedFeatures:
        data = presort(design, problem.terms, n_bins, counts, keeps_order=keeps_order)
        return _with_tie_order(data, problem, params)

    data = yield from in_background(prepare, SORT_OPERATIONS * design.size)
    yield
    # Keeping histograms pays only if every node searches every feature.
    if len(data.codes) and params.max_features >= design.shape[1]:
        params = params._replace(min_histogram_rows=_min_histogram_rows(data, params))
    scale = TargetScale() if problem.n_classes else TargetScale.of(problem.y)
    if fits_residuals:  # they lie around 0 already
        scale = TargetScale(unit=scale.unit)
    return TreeSetup(data, params, n_bins, config.pruning, scale)


def _min_histogram_rows(data: PresortedFeatures, params: SplitParams) -> int:
    n_codes = data.features["n_codes"]
    added = _added_fractions(data)[n_codes > 0].sum()
    size = n_codes.sum() * stats_length(params.n_classes) / LANES
    return min(math.ceil(MIN_ROWS_PER_BIN * size / added), UNLIMITED)


def _added_fractions(data: PresortedFeatures) -> Floats:
    """For each feature, about the fraction of the rows that its histogram adds up."""
    off_mode = (data.features["n_off_mode"] + 1) / len(data.design)
    return np.where(data.features["mode"] == NO_MODE, 1.0, off_mode)


def _with_tie_order(
    data: PresortedFeatures, problem: Problem, params: SplitParams
) -> PresortedFeatures:
    features = data.features
    (categorical,) = features["is_categorical"].nonzero()
    if not len(categorical) and (params.first_class_wins or not params.n_classes):
        return data
    classes = class_order(problem)
    ranks = np.zeros(sum(features["n_codes"].tolist()), np.int64)
    for f in categorical:
        checkpoint()
        own = category_ranks(problem, int(f), classes)
        ranks[features[f]["histogram_offset"] :][: len(own)] = own
    return data._replace(class_order=classes, category_ranks=ranks)


def _as_number(limit: int | str) -> int:
    return min(limit, UNLIMITED) if isinstance(limit, int) else UNLIMITED
