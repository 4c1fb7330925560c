"""Vectors of 256 bytes that a kernel keeps in registers: 32 doubles, or 64 singles.

Numba vectorises a loop over an array, but stores its sums after every pass. These vectors have
+, −, ×, `abs` and `max`, and LLVM maps them to the registers that the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

VECTOR_BYTES, CACHE_LINE_BYTES = 256, 64
DOUBLE_LANES, SINGLE_LANES = VECTOR_BYTES // 8, VECTOR_BYTES // 4


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return an array that starts on a cache line, so that no load spans two."""
    return _aligned(np.empty, shape, dtype)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    return _aligned(np.zeros, shape, dtype)


def _aligned(
    allocate: Callable[..., NDArray[Any]], shape: tuple[int, ...], dtype: DTypeLike
) -> NDArray[Any]:
    n_bytes = math.prod(shape) * np.dtype(dtype).itemsize
    memory = allocate(n_bytes + CACHE_LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE_BYTES
    return memory[start : start + n_bytes].view(dtype).reshape(shape)


class Vector(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype, self.n_lanes = dtype, 8 * VECTOR_BYTES // dtype.bitwidth
        super().__init__(f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: Vector) -> None:
        lane = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.n_lanes))


@intrinsic  # type: ignore[untyped-decorator]
def load(_: Any, array: Any) -> Any:
    """Read a contiguous array as a vector. Its length is not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, arguments[0]), align=1)

    return (Vector(array.dtype)(array), generate) if array.layout == "C" else None


@intrinsic  # type: ignore[untyped-decorator]
def store(_: Any, array: Any, vector: Any) -> Any:
    """Write a vector to a contiguous array. Its length is not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[1], _address(context, builder, array, arguments[0]), align=1)
        return context.get_dummy_value()

    return (types.void(array, Vector(array.dtype)), generate) if array.layout == "C" else None


@intrinsic  # type: ignore[untyped-decorator]
def broadcast(_: Any, value: Any) -> Any:
    """Repeat a number in every lane."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _broadcast(builder, context.get_value_type(signature.return_type), arguments[0])

    return Vector(value)(value), generate


@intrinsic  # type: ignore[untyped-decorator]
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """a·b + c, in one instruction where there is one. The operators always round twice."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "fmuladd", arguments[0].type, *arguments)

    return a(a, a, a), generate


@intrinsic  # type: ignore[untyped-decorator]
def least(_: Any, vector: Any) -> Any:
    """Return the least lane that is not NaN, or NaN if they all are."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _call(builder, "vector.reduce.fmin", arguments[0].type.element, *arguments)

    return vector.dtype(vector), generate


@intrinsic  # type: ignore[untyped-decorator]
def lanes_at_most(_: Any, vector: Any, limit: Any) -> Any:
    """Return an integer whose bit i tells whether vector[i] ≤ limit."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        limits = _broadcast(builder, arguments[0].type, arguments[1])
        flags = builder.fcmp_ordered("<=", arguments[0], limits)
        return builder.zext(builder.bitcast(flags, ir.IntType(vector.n_lanes)), ir.IntType(64))

    return types.int64(vector, vector.dtype), generate


def _address(context: Any, builder: Any, array: Any, value: Any) -> Any:
    data = context.make_array(array)(context, builder, value).data
    return builder.bitcast(data, context.get_value_type(Vector(array.dtype)).as_pointer())


def _broadcast(builder: Any, kind: Any, value: Any) -> Any:
    int32 = ir.IntType(32)
    first = builder.insert_element(kind(ir.Undefined), value, int32(0))
    return builder.shuffle_vector(first, first, ir.VectorType(int32, kind.count)(None))


def _call(builder: Any, name: str, result: Any, *vectors: Any) -> Any:
    kind = vectors[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    prototype = ir.FunctionType(result, [kind] * len(vectors))
    return builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), vectors)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", a, b), a, b)


def _define(function: Callable[..., Any], n_operands: int, emit: Callable[..., Any]) -> None:
    """Let kernels apply a function to vectors of one type, lane by lane."""

    def result_type(a: Any, b: Any = None) -> Any:
        return a if isinstance(a, Vector) and b in (a, None) else None

    typer = result_type if n_operands == 2 else lambda a: result_type(a)
    type_callable(function)(lambda _: typer)
    lower_builtin(function, *[Vector] * n_operands)(
        lambda _, builder, __, operands: emit(builder, *operands)
    )


_define(operator.add, 2, ir.IRBuilder.fadd)
_define(operator.sub, 2, ir.IRBuilder.fsub)
_define(operator.mul, 2, ir.IRBuilder.fmul)
_define(max, 2, _maximum)
_define(abs, 1, lambda builder, a: _call(builder, "fabs", a.type, a))
