"""Student's t distribution, which is the normal at infinite degrees of freedom.

Importing SciPy for these two functions would take longer than a small run does.
"""

import math

NEARLY_NORMAL = 1e6  # degrees of freedom, beyond which the continued fraction loses more digits
MAX_ITERATIONS = 1000


def two_sided_p(t: float, degrees_of_freedom: float) -> float:
    """P(|T| ≥ |t|). It is not found as 1 − P(|T| < |t|), so a tiny one keeps its digits."""
    if math.isnan(t):
        return math.nan
    if degrees_of_freedom == math.inf:
        return math.erfc(abs(t) / math.sqrt(2))
    ratio = t * t / degrees_of_freedom
    if ratio in (0, math.inf):
        return float(ratio == 0)
    if degrees_of_freedom > NEARLY_NORMAL:  # the first term of Hill's normal approximation
        return math.erfc(math.sqrt((degrees_of_freedom - 0.5) * math.log1p(ratio) / 2))
    # p is the regularised incomplete beta function Iₓ(a, ½), where x = 1/(1 + ratio).
    a, x = degrees_of_freedom / 2, 1 / (1 + ratio)
    log_beta = math.lgamma(a) + math.lgamma(0.5) - math.lgamma(a + 0.5)
    front = math.exp(math.log(ratio * x) / 2 - a * math.log1p(ratio) - log_beta)
    if x < (a + 1) / (a + 2.5):
        return front / a / _continued_fraction(a, 0.5, x)
    return 1 - 2 * front / _continued_fraction(0.5, a, ratio * x)


def critical_value(alpha: float, degrees_of_freedom: float) -> float:
    """The t whose `two_sided_p` is alpha, by bisection. It needs a degree of freedom or more."""
    low, high = 0.0, 1 / alpha
    while high - low > 1e-14 * high:
        middle = (low + high) / 2
        is_beyond = two_sided_p(middle, degrees_of_freedom) < alpha
        low, high = (low, middle) if is_beyond else (middle, high)
    return high


def _continued_fraction(a: float, b: float, x: float) -> float:
    """The denominator 1 + d₁/(1 + d₂/(1 + …)) of Iₓ(a, b), by Lentz's method."""
    value, above, below = 1.0, 1.0, 0.0
    for n in range(1, MAX_ITERATIONS):
        m = n // 2
        numerator = -(a + m) * (a + b + m) if n % 2 else m * (b - m)
        d = numerator * x / ((a + n - 1) * (a + n))
        above, below = 1 + d / above, 1 / (1 + d * below)
        value *= above * below
        if n % 2 and abs(above * below - 1) < 1e-15:
            break
    return value
