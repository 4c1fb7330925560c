"""One pass over some rows for each thing that Newton's method needs of the cross-entropy.

A row's second derivatives by its scores are p·(1 − p) with two classes, and otherwise the matrix
diag(p) − ppᵀ. `curvature` holds p·(1 − p) or p, as outputs by rows. `table` is θ, or a vector like
it, as outputs by entries. Each pass adds its sum over the rows to `totals`, which has that shape.
"""

import math

import numpy as np

from ...common.data import Floats
from ...runtime.compiled.exponential import exp_of_negative
from ...runtime.compiled.jit import kernel
from ...runtime.compiled.matrices import as_matrix
from .rows import Reals, Rows, add_transposed, multiply, strip_of, total, workspace

MIN_CURVATURE = 1e-20  # keeps single precision clear of subnormal numbers, which are slow
_ARTANH = 1 / np.arange(33, 0, -2)
FUSED = frozenset({"contract"})  # reordering its sums would spoil the exponential


@kernel
def add_gradient(
    rows: Rows, table: Floats, y: Floats, weights: Floats, curvature: Floats, totals: Floats
) -> float:
    """Also fill in `curvature`, and return the sum of the losses."""
    work, loss = workspace(rows, table), 0.0
    scratch = np.empty((2, work.strip_length))
    for start in range(0, rows.n_rows, work.strip_length):
        strip = strip_of(rows, start, work.strip_length)
        scores = as_matrix(work.scores, len(table), strip.n_rows)
        own = slice(strip.first, strip.first + strip.n_rows)
        multiply(strip, work, scores)
        if len(table) == 1:
            loss += _logistic(scores[0], y[own], weights[own], curvature[0, own], scratch[0])
        else:
            loss += _softmax(scores, y[own], weights[own], curvature, own, scratch)
        add_transposed(strip, scores, work, totals)
    return loss


@kernel(fastmath=FUSED, inner=True)
def _logistic(
    scores: Floats, y: Floats, weights: Floats, curvature: Floats, losses: Floats
) -> float:
    """Replace the scores by the weighted p − y, and return the weighted sum of the losses."""
    for i in range(len(y)):
        sign = 1 - 2 * y[i]
        against = sign * scores[i]  # the log-odds of the wrong class
        odds = exp_of_negative(-abs(against))
        larger = 1 / (1 + odds)
        losses[i] = weights[i] * (_log1p(odds) + max(against, 0.0))
        curvature[i] = odds * larger * larger + MIN_CURVATURE
        scores[i] = weights[i] * sign * (larger if against > 0 else odds * larger)
    return total(losses[: len(y)])


@kernel(inline=True)
def _log1p(x: float) -> float:
    """log(1 + x) for x from 0 to 1, as the series of 2·artanh(x/(2 + x)), which vectorises."""
    z, series = x / (2 + x), 0.0
    for power in range(len(_ARTANH)):
        series = series * (z * z) + _ARTANH[power]
    return 2 * z * series


@kernel(fastmath=FUSED, inner=True)
def _softmax(
    scores: Floats, y: Floats, weights: Floats, curvature: Floats, own: slice, scratch: Floats
) -> float:
    """Replace the scores by the weighted p − y, and return the weighted sum of the losses."""
    largest, sums, loss = scratch[0], scratch[1], 0.0
    for i in range(len(y)):
        largest[i], sums[i] = -np.inf, 0.0
    for k in range(len(scores)):
        for i in range(len(y)):
            largest[i] = max(largest[i], scores[k, i])
    for i in range(len(y)):
        loss += weights[i] * (largest[i] - scores[int(y[i]), i])
    for k in range(len(scores)):
        for i in range(len(y)):
            scores[k, i] = exp_of_negative(scores[k, i] - largest[i])
            sums[i] += scores[k, i]
    for i in range(len(y)):
        loss += weights[i] * math.log(sums[i])
        sums[i] = 1 / sums[i]
    for k in range(len(scores)):
        of_class = curvature[k, own]
        for i in range(len(y)):
            p = scores[k, i] * sums[i]
            of_class[i] = p + MIN_CURVATURE
            scores[k, i] = weights[i] * (p - (y[i] == k))
    return loss


@kernel
def add_hessian_product(
    rows: Rows, table: Floats, weights: Floats, curvature: Floats, totals: Floats
) -> None:
    work = workspace(rows, table)
    means = np.zeros(work.strip_length)
    for start in range(0, rows.n_rows, work.strip_length):
        strip = strip_of(rows, start, work.strip_length)
        changes = as_matrix(work.scores, len(table), strip.n_rows)
        own = slice(strip.first, strip.first + strip.n_rows)
        multiply(strip, work, changes)
        _apply_curvature(changes, weights[own], curvature, own, means)
        add_transposed(strip, changes, work, totals)


@kernel(fastmath=FUSED, inner=True)
def _apply_curvature(
    changes: Reals, weights: Floats, curvature: Floats, own: slice, means: Floats
) -> None:
    """Turn changes of the scores into the changes of the weighted p."""
    if len(changes) > 1:  # (diag(p) − ppᵀ)·c = p·(c − pᵀc)
        for i in range(len(weights)):
            means[i] = 0.0
        for k in range(len(changes)):
            p = curvature[k, own]
            for i in range(len(weights)):
                means[i] += p[i] * changes[k, i]
    for k in range(len(changes)):
        factors = curvature[k, own]
        for i in range(len(weights)):
            changes[k, i] = weights[i] * factors[i] * (changes[k, i] - means[i])


@kernel
def add_moments(rows: Rows, weights: Floats, curvature: Floats, totals: Floats) -> None:
    """Add Σ d·x to `totals[0]` and Σ d·x² to `totals[1]`, where d is a second derivative."""
    work = workspace(rows, totals[0])
    squares = np.empty(work.strip_length * len(rows.units), rows.values.dtype)
    squared_units = np.empty(len(rows.units))
    _square(rows.units, squared_units)
    for start in range(0, rows.n_rows, work.strip_length):
        strip = strip_of(rows, start, work.strip_length)
        second = as_matrix(work.scores, len(curvature), strip.n_rows)
        own = slice(strip.first, strip.first + strip.n_rows)
        for k in range(len(second)):
            _second_derivatives(weights[own], curvature[k, own], len(second) > 1, second[k])
        add_transposed(strip, second, work, totals[0])
        _square(strip.values, squares)
        strip = Rows(strip.first, strip.n_rows, squares, strip.columns, strip.starts, squared_units)
        add_transposed(strip, second, work, totals[1])


@kernel(inner=True)
def _square(values: Reals, squares: Reals) -> None:
    for t in range(len(values)):
        squares[t] = values[t] * values[t]


@kernel(inner=True)
def _second_derivatives(weights: Floats, curvature: Floats, is_softmax: bool, out: Reals) -> None:
    for i in range(len(weights)):
        out[i] = weights[i] * curvature[i] * (1 - is_softmax * curvature[i])


@kernel
def importance_sample(
    X: Floats, stride: int, weights: Floats, curvature: Floats, is_softmax: bool, sample: Floats
) -> int:
    """Fill `sample` with scaled rows whose Gram matrix estimates Σ d·xxᵀ, and count them.

    A row is taken each time that the running sum of d, capped at `spacing`, passes that spacing.
    """
    second = np.empty(len(weights))
    _second_derivatives(weights, curvature, is_softmax, second)
    spacing = total(second) / len(sample) if len(sample) < len(second) else 0.0
    first, count, running = sample.shape[1] - X.shape[1], 0, spacing / 2
    for i in range(len(weights)):
        running += min(second[i], spacing)
        if running >= spacing and count < len(sample):
            root = math.sqrt(max(second[i], spacing))
            sample[count, 0] = root
            by_term = sample[count, first:]
            for j in range(X.shape[1]):
                by_term[j] = root * X[i * stride, j]
            count, running = count + 1, running - spacing
    return count
