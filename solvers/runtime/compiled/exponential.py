"""An exponential made of arithmetic alone, so that a loop over it vectorises; np.exp does not."""

import math

import numpy as np

from ...common.data import Floats
from .jit import kernel

_LOG2_E = 1 / math.log(2)
_LN2_HIGH, _LN2_LOW = 0.6931471803691238, 1.9082149292705877e-10  # n·high is exact
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, -1, -1))
_SMALLEST = -708.0  # below this the result would be subnormal
_EXPONENT_BIAS = 2.0**52 + 1023  # adding this leaves a biased exponent in the lowest bits


@kernel(fastmath=frozenset({"contract"}))
def decay(values: Floats, rate: float) -> None:
    """Replace each v ≥ 0 by exp(−rate·v)."""
    for t in range(len(values)):
        values[t] = exp_of_negative(-rate * values[t])


@kernel(inline=True)
def exp_of_negative(x: float) -> float:
    """exp(x) for x ≤ 0, to within an ulp or two.

    With x = n·ln 2 + r and |r| ≤ ½ ln 2, exp(x) = 2ⁿ·exp(r), and a short series gives exp(r).
    """
    n = np.floor(x * _LOG2_E + 0.5)
    r = x - n * _LN2_HIGH - n * _LN2_LOW
    series = 0.0
    for power in range(len(_TAYLOR)):
        series = series * r + _TAYLOR[power]
    two_to_n = np.int64(np.float64(n + _EXPONENT_BIAS).view(np.int64) << 52).view(np.float64)
    return 0.0 if x < _SMALLEST else float(series * two_to_n)
