"""The training rows as every search takes them: with a unit, and with identical rows linked.

A search holds only the first of each set of identical rows, and follows the links to the others.
So its time does not grow with the number of copies.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..runtime.compiled import kernel
from ..runtime.compiled.random import new_state, scrambled, shuffle
from ..runtime.threads import over_rows
from .heap import NO_ROW

BLOCK_CELLS = 2**17  # these stay in the cache from one pass to the next
MIN_ROWS_TO_LINK = 1024
SAMPLE_ROWS = 63
MIN_UNIT_EXPONENT = -900  # so that 1/unit is far from overflowing


@dataclass(frozen=True, eq=False)
class TrainingRows:
    points: Floats
    unit: float
    """A power of two near the largest value. Dividing by it is exact, and keeps squares finite."""
    distinct: Ints
    """The rows that repeat no earlier one."""
    next_copy: Ints
    """For each row, the next identical one, or NO_ROW."""

    @classmethod
    def of(cls, design: Floats, *, copy: bool = True) -> Self:
        n_samples, n_features = design.shape
        points, hashes = np.empty(design.shape) if copy else design, np.empty(n_samples, np.int64)
        links_copies = n_samples >= MIN_ROWS_TO_LINK

        def read_block(start: int, stop: int) -> float:
            block = points[start:stop]
            if copy:
                block[:] = design[start:stop]
            if links_copies:
                _hash_rows(block.view(np.uint64), hashes[start:stop])
            return float(max(block.max(), -block.min()))

        largest = max(over_rows(read_block, n_samples, BLOCK_CELLS // n_features + 1))
        unit = math.ldexp(0.5, max(math.frexp(largest)[1], MIN_UNIT_EXPONENT))
        next_copy, is_first = np.full(n_samples, NO_ROW), np.ones(n_samples, np.bool_)
        if links_copies:
            table = np.full(2 << n_samples.bit_length(), -1, np.int32)
            _link_copies(points, hashes, table, next_copy, is_first)
        return cls(points, unit, np.flatnonzero(is_first), next_copy)

    def sample(self, max_rows: int = SAMPLE_ROWS) -> Floats:
        """Return a few evenly spaced distinct rows, in the unit."""
        step = -(-len(self.distinct) // max_rows)
        return self.in_unit(self.points[self.distinct[::step]])

    def shuffled(self) -> Ints:
        """Order the distinct rows for a scan, in which about k·ln(n/k) are then ever the nearest.

        In a sorted table, half of them would be.
        """
        order = self.distinct.copy()
        shuffle(new_state(0), order)
        return order

    @np.errstate(all="ignore")
    def in_unit(self, queries: Floats) -> Floats:
        """Divide by the unit, and make every value finite."""
        scaled = kernel_ready(queries * (1 / self.unit))
        return scaled if np.isfinite(scaled).all() else np.nan_to_num(scaled)


@kernel(allocates=False)
def _hash_rows(bits: NDArray[np.uint64], hashes: Ints) -> None:
    for row in range(len(bits)):
        total = np.uint64(0)
        for feature in range(bits.shape[1]):
            total += scrambled(bits[row, feature] + np.uint64(feature))
        hashes[row] = total


@kernel(allocates=False)
def _link_copies(
    points: Floats,
    hashes: Ints,
    table: NDArray[np.int32],
    next_copy: Ints,
    is_first: NDArray[np.bool_],
) -> None:
    """Go backwards, and keep the earliest copy so far in a hash table with linear probing."""
    mask = len(table) - 1
    for row in range(len(points) - 1, -1, -1):
        slot = hashes[row] & mask
        while table[slot] >= 0:
            later = table[slot]
            if hashes[later] == hashes[row] and _are_equal(points[later], points[row]):
                next_copy[row], is_first[later] = later, False
                break
            slot = (slot + 1) & mask
        table[slot] = row


@kernel(inner=True)
def _are_equal(a: Floats, b: Floats) -> bool:
    n_equal = 0
    for feature in range(len(a)):
        n_equal += a[feature] == b[feature]
    return n_equal == len(a)
