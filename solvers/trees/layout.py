"""The arrays that tree kernels share.

A *tally* is a row of sums: rows, weight, then each class's weight or the weighted target.
Tallies add, so one layout serves a training row, a bin, one side of a cut and a node.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..runtime.compiled.random import State

Rows = NDArray[np.uint32]
Codes = NDArray[np.uint16]
Routes = NDArray[np.int32]
Records = NDArray[Any]
"""An array of one of the structured types below."""

ROWS, WEIGHT, SUMS = 0, 1, 2
TARGET = 3
"""In the tally of one regression row, the spare place holds the target itself."""
LANES = 4
"""A tally's length is a multiple of this."""

SQUARED_ERROR, GINI, ENTROPY = 0, 1, 2
NO_SLOT = -1


def _record(floats: str, ints: str) -> np.dtype[Any]:
    fields = [(name, "f8") for name in floats.split()] + [(name, "i4") for name in ints.split()]
    return np.dtype(fields, align=True)


NODE = _record("value impurity gain threshold", "term child branches route routes fallback")
"""A leaf has no `branches`; otherwise its children are numbered from `child` on. A split of
categories owns `routes` (code, branch) pairs from `route` on; other codes take `fallback`."""

SPAN = _record("priority", "start stop depth parent cut ways slot")
"""A growing node: where its rows lie in `Work.order`, the last bin on the left and the number of
branches of its best split, and which of `Work.histograms` is its own."""

TERM = _record("", "place levels offset category")
"""A term with `levels` is row `place` of `Columns.codes`, and starts at `offset` in a histogram.
One without is row `place` of `Columns.order`."""

COUNTERS = _record("", "nodes opened leaves queued routed last")


class Columns(NamedTuple):
    """The design, sorted or binned once for any number of trees."""

    terms: Records
    order: Rows
    """The row numbers in file order, then sorted by each exact term."""
    codes: Codes
    """The bin or category of each row, for each of the other terms."""
    lowest: Floats
    highest: Floats
    """The extremes of each bin, by term. Without bins both are the design itself."""


class Rules(NamedTuple):
    criterion: int
    classes: int
    max_depth: int
    min_leaf: int
    min_weight: float
    max_leaves: int
    max_features: int
    max_branches: int
    best_first: bool


class Work(NamedTuple):
    """A tree in the making."""

    rows: Floats
    """The tally of each training row."""
    order: Rows
    """As `Columns.order`, with every list kept grouped by node."""
    nodes: Records
    spans: Records
    tallies: Floats
    routes: Routes
    counters: Records
    queue: Rows
    """A heap of the leaves that can be split."""
    histograms: Floats
    """The tallies of every bin, kept for a few large nodes."""
    taken: NDArray[np.bool_]
    random: State
    candidates: Ints
    side: Codes
    spare: Rows
    cells: Floats
    """The tallies of one term's bins; all zero between searches."""
    present: Rows
    seen: NDArray[np.uint64]
    """A bit for each bin; all zero between searches."""
    sides: Floats


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(_: Any, target: Any, i: Any, source: Any, j: Any, k: Any) -> Any:
    """target[i, k:k + 4] += source[j, k:k + 4] in one instruction, which Numba cannot find."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(array: int, row: int) -> Any:
            kind = signature.args[array]
            index = [
                context.cast(builder, values[n], signature.args[n], types.intp) for n in (row, 4)
            ]
            table = context.make_array(kind)(context, builder, values[array])
            pointer = cgutils.get_item_pointer(
                context, builder, kind, table, index, boundscheck=context.enable_boundscheck
            )
            return builder.bitcast(pointer, ir.VectorType(ir.DoubleType(), LANES).as_pointer())

        into = address(0, 1)
        total = builder.fadd(builder.load(into, align=8), builder.load(address(2, 3), align=8))
        builder.store(total, into, align=8)

    return types.void(target, i, source, j, k), generate
