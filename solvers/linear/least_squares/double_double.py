"""Least-squares residuals in double-double: each number is a sum high + low, good to 32 digits.

No fastmath here: every formula depends on the exact order of its roundings.
"""

import numpy as np

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel

SPLITTER = 2.0**27 + 1


@kernel
def add(a: float, a_low: float, b: float, b_low: float) -> tuple[float, float]:
    """Knuth's two-sum finds what rounding a + b loses."""
    total = a + b
    from_b = total - a
    lost = (a - (total - from_b)) + (b - from_b) + (a_low + b_low)
    high = total + lost
    return high, lost - (high - total)


@kernel
def multiply(a: float, a_low: float, b: float, b_low: float) -> tuple[float, float]:
    """Dekker's product: halves of 26 bits multiply exactly."""
    a_top, b_top = SPLITTER * a - (SPLITTER * a - a), SPLITTER * b - (SPLITTER * b - b)
    a_rest, b_rest = a - a_top, b - b_top
    product = a * b
    lost = ((a_top * b_top - product) + a_top * b_rest + a_rest * b_top) + a_rest * b_rest
    return product, lost + (a * b_low + a_low * b)


@kernel
def residual_correlations(
    base: Floats,
    parents: Ints,
    lasts: Ints,
    centres: Floats,
    y: Floats,
    sample_weight: Floats,
    theta: Floats,
    work: Floats,
    sums: Floats,
) -> None:
    """Add Σ weight·residual·(term − centre) to `sums`, with the terms made from the raw columns.

    Term 0 is the constant 1, and term j is term parents[j] times the column lasts[j]. `theta`
    and `sums` have a row of highs and one of lows; `work` has four rows.
    """
    high, low, centred, centred_low = work[0], work[1], work[2], work[3]
    high[0], low[0] = 1.0, 0.0
    zero: float = np.float64(0)
    for i in range(len(y)):
        for j in range(1, len(centres)):
            high[j], low[j] = multiply(high[parents[j]], low[parents[j]], base[i, lasts[j]], zero)
        residual, residual_low = y[i], zero
        for j in range(len(centres)):
            centred[j], centred_low[j] = add(high[j], low[j], -centres[j], zero)
            part, part_low = multiply(centred[j], centred_low[j], theta[0, j], theta[1, j])
            residual, residual_low = add(residual, residual_low, -part, -part_low)
        residual, residual_low = multiply(residual, residual_low, sample_weight[i], zero)
        for j in range(len(centres)):
            part, part_low = multiply(centred[j], centred_low[j], residual, residual_low)
            sums[0, j], sums[1, j] = add(sums[0, j], sums[1, j], part, part_low)


@kernel
def accumulate(totals: Floats, amounts: Floats) -> None:
    for j in range(len(amounts)):
        totals[0, j], totals[1, j] = add(totals[0, j], totals[1, j], amounts[j], np.float64(0))
