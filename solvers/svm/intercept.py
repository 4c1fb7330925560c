"""The intercept that goes with the multipliers; libsvm calls its negative ρ."""

import numpy as np

from ..runtime.compiled import FAST, kernel
from .smo import Variables, Violation


@kernel(fastmath=FAST, allocates=False)
def intercept(v: Variables, violation: Violation) -> float:
    """Average r over the free support vectors, which lie on the margin.

    If there are none, any value from m to M is optimal, and the middle is taken.
    """
    total, n_free = 0.0, 0
    for t in range(len(v.beta)):
        is_free = (v.beta[t] != 0) & (v.up_offset[t] == v.low_offset[t])
        total += v.up_offset[t] - v.gradient[t] if is_free else 0.0
        n_free += is_free
    if n_free:
        return total / n_free
    middle = violation.m / 2 + violation.M / 2
    if abs(middle) < np.inf:
        return middle
    # A whole class has no weight, which leaves I_up or I_low empty: the other class wins.
    return 1.0 if violation.m > -np.inf else -1.0
