"""Ask the processor for a row before it is needed, so that a shuffled pass never waits for it."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from ...common.data import Floats
from .jit import kernel

FLOATS_IN_A_CACHE_LINE = 8


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(_: Any, array: Any, offset: Any) -> Any:
    """A hint about one cell of a C-ordered array. It reads nothing, so it cannot fault.

    It asks for the second-level cache, which can await more lines at once than the first.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        int32 = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, int32, int32, int32])
        hint = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(hint, [address, int32(0), int32(2), int32(1)])  # to read, into L2, as data
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@kernel(inline=True)
def prefetch_row(table: Floats, row: int) -> None:
    width = table.shape[1]
    cell, last = row * width, row * width + width - 1
    while cell < last:
        _prefetch(table, cell)
        cell += FLOATS_IN_A_CACHE_LINE
    _prefetch(table, last)  # a row seldom starts where a line does


@kernel(inline=True)
def prefetch_entry(vector: NDArray[Any], index: int) -> None:
    _prefetch(vector, index)
