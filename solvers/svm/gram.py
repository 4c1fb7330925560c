"""Compiled values of the kernel K(x, z): one point against many, which vectorises."""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.exponential import decay

LINEAR, POLY, RBF = 0, 1, 2
Formula = tuple[int, float, float, int]
"""The kind of kernel, γ, coef0 and the degree."""

TILE = 256  # rows predicted together: they stay in the fastest cache while the vectors pass
_FUSED = frozenset({"contract"})  # no reordering, so a row's value is the same in any position


@kernel(fastmath=_FUSED, allocates=False)
def kernel_row(formula: Formula, point: Floats, columns: Floats, out: Floats) -> None:
    """out[t] = K(point, xₜ), where `columns` is terms by rows."""
    kind, gamma, coef0, degree = formula
    terms, rows = columns.shape
    for t in range(rows):
        out[t] = 0.0
    if kind == RBF:
        # Differences, since ‖x‖² − 2⟨x, z⟩ + ‖z‖² cancels. Four terms a pass spare loads of `out`.
        for f in range(terms // 4):
            a, b, c, d = point[4 * f], point[4 * f + 1], point[4 * f + 2], point[4 * f + 3]
            for t in range(rows):
                p, q = columns[4 * f, t] - a, columns[4 * f + 1, t] - b
                r, s = columns[4 * f + 2, t] - c, columns[4 * f + 3, t] - d
                out[t] = out[t] + p * p + q * q + r * r + s * s
        for f in range(terms - terms % 4, terms):
            a = point[f]
            for t in range(rows):
                p = columns[f, t] - a
                out[t] += p * p
        decay(out, gamma)
        return
    for f in range(terms):
        a = point[f]
        for t in range(rows):
            out[t] += a * columns[f, t]
    if kind == POLY:
        for t in range(rows):
            base = coef0 + gamma * out[t]
            power = 1.0
            for bit in range(6):  # by squaring, for degrees below 2⁶; a fixed count vectorises
                power = power * base if degree >> bit & 1 else power
                base *= base
            out[t] = power


@kernel(fastmath=_FUSED, allocates=False)
def add_expansions(
    formula: Formula,
    vectors: Floats,
    multipliers: Floats,
    machines: Ints,
    columns: Floats,
    likeness: Floats,
    sums: Floats,
) -> None:
    """sums[m, t] += Σ β·K(vector, xₜ). Vector s has multipliers[s, k] in machine machines[s, k]."""
    for s in range(len(vectors)):
        kernel_row(formula, vectors[s], columns, likeness)
        for k in range(multipliers.shape[1]):
            beta, machine = multipliers[s, k], np.uint64(machines[s, k])
            if beta != 0:
                for t in range(len(likeness)):
                    sums[machine, t] += beta * likeness[t]
