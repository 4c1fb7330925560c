"""The sufficient statistics of a set of rows, from which its impurity follows.

A vector of *stats* holds the rows' count, their weight, and then the weight of each class or the
weighted sum of the target. Stats add up, so the same vector serves a row, a bin, one side of a
split and a node. It is a vector and not a record because its length depends on the classes.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from ...common.data import Floats
from ...runtime.compiled import kernel

COUNT, WEIGHT, SUMS = 0, 1, 2
TARGET = 3
"""The stats of a single row in regression hold the target itself in their spare place."""
LANES = 4
"""The length of the stats is a multiple of this, so that they are added four at a time."""


def stats_length(n_classes: int) -> int:
    return -(-(SUMS + max(n_classes, 1)) // LANES) * LANES


@kernel(allocates=False)
def fill_sample_stats(
    y: Floats, n_classes: int, weights: Floats, counts: Floats, stats: Floats
) -> None:
    """Write the stats of each row. A row without weight is not counted."""
    for i in range(len(y)):
        weight = weights[i]
        stats[i, COUNT], stats[i, WEIGHT] = counts[i] if weight > 0 else 0.0, weight
        if n_classes:
            stats[i, SUMS + int(y[i])] = weight
        else:
            stats[i, SUMS], stats[i, TARGET] = weight * y[i], y[i]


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
