"""The records that the tree kernels share."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from ...runtime.compiled.random import State

Indices = NDArray[np.uint32]
Codes = NDArray[np.uint16 | np.uint32]
Bits = NDArray[np.uint64]
Flags = NDArray[np.bool_]
Records = NDArray[Any]
"""An array of one of the structured types below."""
Record = Any
"""One element of such an array."""

SQUARED_ERROR, GINI, ENTROPY = 0, 1, 2
UNLIMITED = 2**30
NO_HISTOGRAM = NO_MODE = -1
NO_LEAF = 2**32 - 1


def _record(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


NODE = _record(
    value=np.float64,  # what it predicts as a leaf: a number, or a class
    impurity=np.float64,
    gain=np.float64,  # the decrease in impurity that its best split gives
    threshold=np.float64,
    feature=np.int32,
    first_child=np.int32,  # the children have consecutive numbers
    n_children=np.int32,  # 0 for a leaf
    first_route=np.int32,
    n_routes=np.int32,  # 0 unless it splits categories
    default_branch=np.int32,  # for a category that has no route
)
ROUTE = _record(category=np.int32, branch=np.int32)
"""The branch that one category takes at a node. A node's routes are sorted by category."""
NO_ROUTES = np.zeros(0, ROUTE)

GROWING_NODE = _record(
    start=np.int32,  # its rows lie from here to `stop` in each list of `Workspace.order`
    stop=np.int32,
    depth=np.int32,
    parent=np.int32,
    n_branches=np.int32,  # of its best split; 0 if it has none
    last_left_bin=np.int32,  # of its best split, if the feature is binned
    histogram=np.int32,  # its place in `Workspace.histograms`, or NO_HISTOGRAM
    is_pure=np.bool_,  # its rows all have one target
)
QUEUE_ENTRY = _record(priority=np.float64, leaf=np.int64)
PROGRESS = _record(
    n_samples=np.int64,  # the rows that the tree learns from
    n_nodes=np.int64,
    n_leaves=np.int64,
    n_queued=np.int64,
    n_routes=np.int64,
    last_split=np.int64,
)
FEATURE = _record(
    n_codes=np.int32,  # its bins or categories; 0 if it is sorted instead
    position=np.int32,  # in `PresortedFeatures.order`, if it is sorted
    histogram_offset=np.int64,
    mode=np.int32,  # a code that half of the rows have, or NO_MODE
    n_off_mode=np.int32,  # the rows that have another
    is_categorical=np.bool_,
)


class PresortedFeatures(NamedTuple):
    """The design, sorted or binned once for any number of trees."""

    features: Records
    order: Indices
    """The row numbers in their own order, and then sorted by each feature that has no codes."""
    codes: Codes
    """Each row's bin or category, as features by rows. It is empty if every feature is sorted."""
    design: Floats
    lowest: Floats
    highest: Floats
    """The extremes of each bin, as features by bins."""
    off_mode_rows: Indices
    """For each feature that has a mode, the rows with another code."""
    class_order: Ints = np.zeros(0, np.int64)
    """The classes in the order in which they win a tie."""
    category_ranks: Ints = np.zeros(0, np.int64)
    """Each category's place in such an order, from its feature's `histogram_offset` on."""


class SplitParams(NamedTuple):
    criterion: int
    n_classes: int
    """0 for a tree that predicts a number."""
    max_depth: int
    min_leaf: int
    min_weight: float
    max_leaves: int
    max_features: int
    max_branches: int
    best_first: bool
    first_class_wins: bool
    """A tied leaf predicts its first class, instead of the first in `class_order`."""
    min_histogram_rows: int = UNLIMITED
    """With fewer rows than this, adding them up again is quicker than subtracting histograms."""


class Workspace(NamedTuple):
    """A growing tree, and the scratch arrays of its kernels. `statistics.py` describes stats."""

    sample_stats: Floats
    signed_weights: Floats
    """Each row's weight, negated unless it is of the indicated class; or else empty.

    With two classes and no `min_leaf`, that is all that a scan of sorted rows needs. It is a
    quarter of the stats, so a larger table stays in the processor's cache.
    """
    multiplicity: Floats
    """How many different rows each row stands for; copies made by a bootstrap count once."""
    order: Indices
    """Like `PresortedFeatures.order`, with every list kept grouped by node."""
    leaf_start: Indices
    """The `start` of each row's leaf, or NO_LEAF. It is kept only if some feature has a mode."""

    progress: Records
    nodes: Records
    growth: Records
    node_stats: Floats
    exhausted: Bits
    """For each node, a bit for each feature that is known to allow no split there or below."""
    routes: Records
    queue: Records

    random: State
    feature_order: Ints
    """The features to search, in the order in which they were last drawn."""
    histograms: Floats
    """The stats of every bin of every feature, which a few large nodes keep."""
    histogram_in_use: Flags

    branch_of_row: Codes
    spare_rows: Indices
    row_values: Floats
    right_costs: Floats
    classes: Indices
    bin_stats: Floats
    """The stats of one feature's bins. All zero between searches."""
    bin_sizes: Indices
    bin_bits: Bits
    """A number and a bit for each bin. All zero between searches."""
    bin_list: Indices
    spare_bins: Indices
    side_stats: Floats


@kernel(inner=True)
def n_samples_at(growth: Records, node: int) -> int:
    return int(growth[node]["stop"] - growth[node]["start"])


@kernel(inner=True)
def has_bit(bits: Bits, position: int) -> bool:
    return bool(bits[position >> 6] >> np.uint64(position & 63) & np.uint64(1))


@kernel(inner=True)
def set_bit(bits: Bits, position: int) -> None:
    bits[position >> 6] |= np.uint64(1) << np.uint64(position & 63)
