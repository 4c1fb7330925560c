"""Fixed samples of the rows, which keep drawing and scoring quick on large tables."""

import numpy as np

from fitscope.solvers.common.data import Ints


def sample_rows(n_samples: int, max_count: int) -> Ints:
    """Choose at most `max_count` row numbers, in order. Every call chooses the same ones."""
    if n_samples <= max_count:
        return np.arange(n_samples)
    return np.sort(np.random.default_rng(0).choice(n_samples, max(max_count, 1), replace=False))
