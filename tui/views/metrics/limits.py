"""Axis limits that seldom move while a model trains."""

import numpy as np

from fitscope.solvers.common.data import Floats


def steady_limit(sizes: Floats, least: float = 0.0) -> float:
    """Return the power of √2 that is just above every finite size, and above `least`."""
    largest = max(float(np.max(sizes, initial=0, where=np.isfinite(sizes))), least)
    return float(2 ** (np.ceil(2 * np.log2(min(largest, 1e150))) / 2)) if largest > 1e-150 else 1.0
