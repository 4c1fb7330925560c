"""Matrix views and products for kernels that do no reference counting.

`reshape` and `np.dot` need it, and it takes longer than the arithmetic of a small network.
"""

from typing import Any

from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import get_cython_function_address, intrinsic

# A cached kernel finds SciPy's BLAS by these names, wherever it has been loaded this time.
for _routine in ("sgemm", "dgemm"):
    _address = get_cython_function_address("scipy.linalg.cython_blas", _routine)
    binding.add_symbol(f"fitscope_{_routine}", _address)


@intrinsic  # type: ignore[untyped-decorator]
def as_matrix(_: Any, flat: Any, n_rows: Any, n_columns: Any) -> Any:
    """flat.reshape(n_rows, n_columns), for a contiguous array. The sizes are not checked."""
    matrix_type = types.Array(flat.dtype, 2, "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        source, shape = context.make_array(flat)(context, builder, arguments[0]), arguments[1:]
        matrix, size = context.make_array(matrix_type)(context, builder), source.itemsize
        layout = {"shape": shape, "strides": (builder.mul(shape[1], size), size), "itemsize": size}
        context.populate_array(matrix, data=source.data, meminfo=None, **layout)
        return matrix._getvalue()

    return (matrix_type(flat, types.intp, types.intp), generate) if flat.layout == "C" else None


@intrinsic  # type: ignore[untyped-decorator]
def matmul(_: Any, a: Any, b: Any, out: Any) -> Any:
    """out = a·b, where a or b may be a transposed view. The shapes are not checked."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def pointer_to(value: Any) -> Any:
            return cgutils.alloca_once_value(builder, value)

        def length(matrix: Any, axis: int) -> Any:
            return pointer_to(
                builder.trunc(builder.extract_value(matrix.shape, axis), ir.IntType(32))
            )

        def transposition(kind: Any) -> Any:
            return pointer_to(ir.IntType(8)(ord("N" if kind.layout == "C" else "T")))

        A, B, C = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        one, zero = (pointer_to(context.get_constant(out.dtype, each)) for each in (1.0, 0.0))
        # BLAS stores matrices by columns, so it is asked for outᵀ = bᵀ·aᵀ.
        pointers = [transposition(b), transposition(a), length(C, 1), length(C, 0), length(A, 1)]
        pointers += [one, B.data, length(B, int(b.layout == "C"))]
        pointers += [A.data, length(A, int(a.layout == "C")), zero, C.data, length(C, 1)]
        name = "fitscope_sgemm" if out.dtype == types.float32 else "fitscope_dgemm"
        prototype = ir.FunctionType(ir.VoidType(), [each.type for each in pointers])
        builder.call(cgutils.get_or_insert_function(builder.module, prototype, name), pointers)
        return context.get_dummy_value()

    is_valid = (
        a.dtype == b.dtype == out.dtype and out.layout == "C" and "A" not in a.layout + b.layout
    )
    return (types.void(a, b, out), generate) if is_valid else None
