"""Consecutive rows of the design, dense or sparse, and their products with the weights.

A kernel takes them a strip at a time, so that a strip is still in the cache for its second product.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...common.data import Floats, Ints
from ...runtime.compiled.jit import FAST, kernel
from ...runtime.compiled.matrices import as_matrix, matmul

Reals = NDArray[Any]
"""In single or double precision."""

MAX_STRIP_PRODUCTS = 1_000_000  # up to here OpenBLAS multiplies without first copying the factors
MIN_STRIP_ROWS, MAX_STRIP_ROWS = 64, 512


class Rows(NamedTuple):
    first: int
    """The number of the first row."""
    n_rows: int
    values: Reals
    """Row after row: every cell, or only those that are not zero."""
    columns: NDArray[np.uint32]
    """The column of each value, if the rows are sparse."""
    starts: Ints
    """Where each sparse row starts, and where the last one ends. Dense rows have none."""
    units: Floats
    """What each column's values must be multiplied by."""


class Workspace(NamedTuple):
    strip_length: int
    intercepts: Reals
    weights: Reals
    """Terms by outputs, flattened, in the rows' units and precision."""
    scores: Reals
    products: Reals


def dense_rows(X: Floats, first: int) -> Rows:
    none = np.empty(0, np.uint32), np.empty(0, np.int64)
    return Rows(first, len(X), X.ravel(), *none, np.ones(X.shape[1]))


def sparse_rows(X: Floats, first: int) -> Rows:
    # Only the memory that is written to is really taken.
    values, columns = np.empty(X.size), np.empty(X.size, np.uint32)
    starts = np.zeros(len(X) + 1, np.int64)
    _compress(np.ascontiguousarray(X), values, columns, starts)
    nonzero = values[: starts[-1]].copy(), columns[: starts[-1]].copy()
    return Rows(first, len(X), *nonzero, starts, np.ones(X.shape[1]))


@kernel(allocates=False)
def _compress(X: Floats, values: Floats, columns: NDArray[np.uint32], starts: Ints) -> None:
    count = np.uint64(0)
    for i in range(len(X)):
        for j in range(X.shape[1]):
            values[count], columns[count] = X[i, j], j  # a branch would often be mispredicted
            count += np.uint64(X[i, j] != 0)
        starts[i + 1] = count


def in_single_precision(rows: Rows) -> Rows:
    """Each column's unit becomes its largest magnitude, so that nothing overflows."""
    values, units = np.empty(len(rows.values), np.float32), np.full(len(rows.units), 1e-300)
    _round(rows, values, units)
    return rows._replace(values=values, units=units)


@kernel(fastmath=FAST, allocates=False)
def _round(rows: Rows, values: Reals, units: Floats) -> None:
    if len(rows.starts):
        for t, j in enumerate(rows.columns):
            units[j] = max(units[j], abs(rows.values[t]))
        for t, j in enumerate(rows.columns):
            values[t] = rows.values[t] / units[j]
        return
    X = as_matrix(rows.values, rows.n_rows, len(units))
    rounded = as_matrix(values, rows.n_rows, len(units))
    for i in range(len(X)):
        for j in range(len(units)):
            units[j] = max(units[j], abs(X[i, j]))
    for i in range(len(X)):
        for j in range(len(units)):
            rounded[i, j] = X[i, j] / units[j]


@kernel
def workspace(rows: Rows, table: Floats) -> Workspace:
    """The buffers for a pass with these weights, given as outputs by entries."""
    n_outputs, n_terms, dtype = len(table), len(rows.units), rows.values.dtype
    length = min(MAX_STRIP_PRODUCTS // (n_outputs * n_terms), MAX_STRIP_ROWS) // 16 * 16
    length = length if length >= MIN_STRIP_ROWS else MAX_STRIP_ROWS
    intercepts, weights = np.empty(n_outputs, dtype), np.empty(n_terms * n_outputs, dtype)
    first = table.shape[1] - n_terms
    for k in range(n_outputs):
        intercepts[k] = table[k, 0] if first else 0.0
        for j in range(n_terms):
            weights[j * n_outputs + k] = table[k, first + j] * rows.units[j]
    scores, products = np.empty(n_outputs * length, dtype), np.empty((n_outputs, n_terms), dtype)
    return Workspace(length, intercepts, weights, scores, products)


@kernel
def strip_of(rows: Rows, start: int, length: int) -> Rows:
    stop = min(start + length, rows.n_rows)
    low, high = start * len(rows.units), stop * len(rows.units)
    if len(rows.starts):
        low, high = rows.starts[start], rows.starts[stop]
    cells = rows.values[low:high], rows.columns[low:high], rows.starts[start : stop + 1]
    return Rows(rows.first + start, stop - start, cells[0], cells[1], cells[2], rows.units)


@kernel(fastmath=FAST, inner=True)
def multiply(strip: Rows, work: Workspace, scores: Reals) -> None:
    """scores = intercepts + W·Xᵀ, as outputs by rows."""
    n_outputs, n_terms = len(scores), len(strip.units)
    X, W = (
        as_matrix(strip.values, strip.n_rows, n_terms),
        as_matrix(work.weights, n_terms, n_outputs),
    )
    if len(strip.starts):
        for k in range(n_outputs):
            for i in range(strip.n_rows):
                score = 0.0
                for t in range(*_extent(strip, i)):
                    score += strip.values[t] * W[strip.columns[t], k]
                scores[k, i] = score
    elif n_outputs == 1:  # here BLAS's matrix product takes three times as long
        for i in range(strip.n_rows):
            scores[0, i] = _dot(X[i], work.weights)
    else:
        matmul(W.T, X.T, scores)
    for k in range(len(scores)):
        intercept = work.intercepts[k]
        for i in range(strip.n_rows):
            scores[k, i] += intercept


@kernel(fastmath=FAST, inner=True)
def add_transposed(strip: Rows, by_row: Reals, work: Workspace, totals: Floats) -> None:
    """totals += by_row·[1 X], as outputs by entries, with the ones only if there is room."""
    n_terms, products = len(strip.units), work.products
    if len(strip.starts):
        for k in range(len(by_row)):
            by_term = totals[k, -n_terms:]
            for i in range(strip.n_rows):
                factor = by_row[k, i]
                for t in range(*_extent(strip, i)):
                    j = strip.columns[t]
                    by_term[j] += factor * strip.values[t] * strip.units[j]
    else:
        matmul(by_row, as_matrix(strip.values, strip.n_rows, n_terms), products)
        for k in range(len(by_row)):
            by_term = totals[k, -n_terms:]
            for j in range(n_terms):
                by_term[j] += products[k, j] * strip.units[j]
    if totals.shape[1] > n_terms:
        for k in range(len(by_row)):
            totals[k, 0] += total(by_row[k])


@kernel(fastmath=FAST, inner=True)
def total(values: Reals) -> float:
    result = 0.0
    for t in range(len(values)):
        result += values[t]
    return result


@kernel(inline=True)
def _dot(a: Reals, b: Reals) -> Any:
    result = a.dtype.type(0)
    for j in range(len(a)):
        result += a[j] * b[j]
    return result


@kernel(inline=True)
def _extent(strip: Rows, i: int) -> tuple[Any, Any]:
    """Where a sparse row's values start and stop. An unsigned index needs no test for its sign."""
    return np.uint64(strip.starts[i] - strip.starts[0]), np.uint64(
        strip.starts[i + 1] - strip.starts[0]
    )
