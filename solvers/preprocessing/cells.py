"""A column's cells: one for each row, or the different ones and a position for each row."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Ints

Cells = NDArray[Any]

MAX_EXACT_INTEGER = 2**53


@dataclass(frozen=True, eq=False)
class CodedCells:
    """The cells `distinct[positions]`. Each is then examined once, however many rows hold it."""

    distinct: Cells
    positions: Ints

    def __getitem__(self, rows: NDArray[np.bool_]) -> "CodedCells":
        return CodedCells(self.distinct, self.positions[rows])

    def in_use(self) -> Ints:
        """The positions that some row has."""
        return np.bincount(self.positions).nonzero()[0]


ColumnCells = Cells | CodedCells


def factorize(cells: ColumnCells) -> CodedCells:
    if isinstance(cells, CodedCells):
        return cells
    if cells.dtype != object:
        return CodedCells(*np.unique(cells, return_inverse=True))
    keys = objects = cells.tolist()
    # Other objects may have no hash, or be equal and yet have different names, as 1 and True do.
    if not set(map(type, objects)) <= {str, float, type(None)}:
        keys = [cell if isinstance(cell, str) else id(cell) for cell in objects]
    position_of: dict[object, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(position_of.__getitem__, keys), np.int64, len(keys))
    distinct = np.empty(len(position_of), object)
    distinct[positions] = cells
    return CodedCells(distinct, positions)


def decoded(cells: ColumnCells) -> Cells:
    return cells.distinct[cells.positions] if isinstance(cells, CodedCells) else cells


def may_be_rounded(cells: Cells) -> bool:
    """Whether these are floats so large that two integers may have become one."""
    return cells.dtype == np.float64 and bool((np.abs(cells) >= MAX_EXACT_INTEGER).any())
