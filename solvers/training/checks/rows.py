"""Samples and hashes of rows, which keep the checks cheap on a large table."""

import numpy as np
from numpy.typing import NDArray

from ...common.data import Data, Floats, Ints, kernel_ready

Hashes = NDArray[np.uint64]


def random_rows(n_samples: int, size: int) -> Ints:
    """Up to `size` different rows in a random order, which is the same on every call."""
    return np.random.default_rng(0).choice(n_samples, min(size, n_samples), replace=False)


def are_words(rows: Data) -> NDArray[np.bool_]:
    """Which columns are word counts."""
    return np.array([column.unit == "words" for column in rows.columns], np.bool_)


def row_hashes(X: Floats, y: Floats) -> Hashes:
    """A 64-bit multilinear hash of the bits of each row, with its target."""
    n_words = 2 * X.shape[1]
    factors = np.random.default_rng(0).integers(2**64, size=n_words + 2, dtype=np.uint64)
    hashes: Hashes = np.einsum("ij,j->i", kernel_ready(X).view(np.uint32), factors[:n_words])
    hashes += kernel_ready(y[:, None]).view(np.uint32) @ factors[n_words:]
    return hashes
