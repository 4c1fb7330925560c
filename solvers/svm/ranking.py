"""An arg-max that vectorises: pack a value and its index in one integer, and take the max."""

import numpy as np

from ..runtime.compiled import kernel

INDEX_BITS = 18
_INDEX = (1 << INDEX_BITS) - 1
_MAGNITUDE = 2**63 - 1
LOWEST_RANK = -(2**63)


@kernel(inner=True)
def rank(value: float, index: int) -> int:
    """Orders as the values do, to ten digits; among equals, the last index is highest."""
    bits = np.float64(value).view(np.int64)
    ordered = bits ^ ((bits >> 63) & _MAGNITUDE)  # negative floats count the other way
    return (ordered & ~_INDEX) | index  # type: ignore[return-value]


@kernel(inner=True)
def index_of(ranked: int) -> int:
    return ranked & _INDEX
