"""Large matrix products, made in parts on the thread pool, since BLAS has one thread."""

import math
from itertools import combinations, pairwise

import numpy as np

from ..common.data import Floats
from .threads import in_parallel, thread_count

PART_CELLS = 250_000  # a smaller part takes less time than waking a thread does
MAX_PARTS = 16
MIN_PART_LENGTH = 256  # BLAS is less efficient on thinner strips


def product(a: Floats, b: Floats) -> Floats:
    """a @ b for two matrices, cut along the longest of the three dimensions."""
    (n_rows, n_inner), n_columns = a.shape, b.shape[1]
    longest = max(n_rows, n_inner, n_columns)
    most = min(MAX_PARTS, max(a.size, b.size) // PART_CELLS, longest // MIN_PART_LENGTH)
    if most < 2:
        return a @ b
    parts = _slices(longest, most - most % 2)
    if n_inner >= len(parts) * min(n_rows, n_columns) and n_inner == longest:
        # Together, the partial sums are no larger than the larger factor.
        return np.asarray(sum(in_parallel(lambda part: a[:, part] @ b[part], parts)))
    result = np.empty((n_rows, n_columns))
    if n_columns >= n_rows:
        parts = _slices(n_columns, len(parts))
        in_parallel(lambda part: np.matmul(a, b[:, part], out=result[:, part]), parts)
    else:
        parts = _slices(n_rows, len(parts))
        in_parallel(lambda part: np.matmul(a[part], b, out=result[part]), parts)
    return result


def cross_product(X: Floats) -> Floats:
    """XᵀX, from its tiles on and above the diagonal."""
    n_columns = X.shape[1]
    if n_columns <= MIN_PART_LENGTH or X.size < PART_CELLS:
        return X.T @ X
    # s strips make the work of s²/2 tiles. Wide ones are the most efficient.
    n_strips = min(math.ceil(math.sqrt(2 * thread_count())), n_columns // MIN_PART_LENGTH)
    strips = _slices(n_columns, max(2, n_strips))
    result = np.empty((n_columns, n_columns))

    def fill(tile: tuple[slice, slice]) -> None:
        rows, columns = tile
        np.matmul(X[:, rows].T, X[:, columns], out=result[rows, columns])
        if rows != columns:
            result[columns, rows] = result[rows, columns].T

    # A tile on the diagonal is symmetric and costs half as much, so those go last.
    in_parallel(fill, [*combinations(strips, 2), *zip(strips, strips, strict=True)])
    return result


def _slices(length: int, n_parts: int) -> list[slice]:
    edges = (length * i // n_parts for i in range(n_parts + 1))
    return [slice(start, stop) for start, stop in pairwise(edges)]
