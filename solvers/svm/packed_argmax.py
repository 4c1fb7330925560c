"""An arg-max that vectorises: pack each value with its index in one integer, and take the max."""

import numpy as np

from ..runtime.compiled import kernel

INDEX_BITS = 18  # enough for the most rows that the SVM accepts
LOWEST = -(2**63)
_INDEX_MASK = (1 << INDEX_BITS) - 1
_MAGNITUDE_MASK = 2**63 - 1


@kernel(inner=True)
def pack(value: float, index: int) -> int:
    """Make an integer that is ordered by the value's first ten digits, and then by the index."""
    bits = np.float64(value).view(np.int64)
    ordered = bits ^ ((bits >> 63) & _MAGNITUDE_MASK)  # negative floats count the other way
    return (ordered & ~_INDEX_MASK) | index  # type: ignore[return-value]


@kernel(inner=True)
def unpack_index(packed: int) -> int:
    return packed & _INDEX_MASK
