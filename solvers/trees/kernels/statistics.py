"""The sufficient statistics of a set of rows, from which its impurity follows.

A vector of *stats* holds the rows' count, their weight, and then the weight of each class or the
weighted sum of the target. Stats add up, so the same vector serves a bin and a node. It is a vector
and not a record because its length depends on the classes.

A single row has four stats, however many classes there are: its count, its weight, its weighted
target and its target. Between two classes, the weighted target is that of a 0/1 indicator.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...common.data import Floats
from ...runtime.compiled import kernel
from ...runtime.compiled.prefetch import prefetch_entry
from .structs import Indices

COUNT, WEIGHT, SUMS = 0, 1, 2
TARGET = 3
LANES = 4
"""The length of the stats is a multiple of this, so that they are added four at a time."""
NO_CLASS = -1
ROWS_AHEAD, MAX_CACHED_ROWS = 48, 30_000

Lanes = tuple[float, float, float, float]


def stats_length(n_classes: int) -> int:
    return -(-(SUMS + max(n_classes, 1)) // LANES) * LANES


@kernel(allocates=False)
def fill_sample_stats(
    y: Floats, indicated_class: int, weights: Floats, counts: Floats, stats: Floats, signed: Floats
) -> None:
    """Write the stats of each row. A row without weight is not counted."""
    for i in range(len(y)):
        weight = weights[i]
        number = y[i] if indicated_class == NO_CLASS else 1.0 * (y[i] == indicated_class)
        stats[i, COUNT], stats[i, WEIGHT] = counts[i] if weight > 0 else 0.0, weight
        stats[i, SUMS], stats[i, TARGET] = weight * number, y[i]
        if len(signed):
            signed[i] = weight * (2 * number - 1)


@kernel(inner=True)
def lanes_of(stats: Floats, i: int) -> Lanes:
    return stats[i, COUNT], stats[i, WEIGHT], stats[i, SUMS], stats[i, TARGET]


@kernel(inner=True)
def fetch_ahead(stats: Floats, rows: Indices, i: int) -> None:
    """Ask for the stats of a later row. Those of a large node do not fit in the nearest caches."""
    if i + ROWS_AHEAD < len(rows) and len(stats) > MAX_CACHED_ROWS:
        prefetch_entry(stats, rows[i + ROWS_AHEAD] * LANES)


@intrinsic  # type: ignore[untyped-decorator]
def add_lanes(_: Any, target: Any, i: Any, lanes: Any) -> Any:
    """target[i, :len(lanes)] += lanes in one instruction, which Numba cannot find."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        index = [context.cast(builder, values[1], i, types.intp), cgutils.intp_t(0)]
        table = context.make_array(target)(context, builder, values[0])
        pointer = cgutils.get_item_pointer(
            context, builder, target, table, index, boundscheck=context.enable_boundscheck
        )
        vector = ir.VectorType(ir.DoubleType(), len(lanes))(ir.Undefined)
        for k, lane in enumerate(cgutils.unpack_tuple(builder, values[2])):
            vector = builder.insert_element(vector, lane, cgutils.int32_t(k))
        into = builder.bitcast(pointer, vector.type.as_pointer())
        builder.store(builder.fadd(builder.load(into, align=8), vector), into, align=8)

    return types.void(target, i, lanes), generate
