"""A column's cells: one for each row, or the different ones and a position for each row."""

from collections import defaultdict
from contextlib import suppress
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


def is_missing(cell: Any) -> bool:
    """Whether a cell is None, NaN, NaT, pandas' NA or masked."""
    if isinstance(cell, str):
        return cell in ("nan", "<NA>")  # what they become in an array of text
    if isinstance(cell, int):
        return False
    return cell is None or str(cell) in ("nan", "NaN", "NaT", "<NA>", "--")


def factorize(cells: ColumnCells) -> CodedCells:
    if isinstance(cells, CodedCells):
        return cells
    if cells.dtype != object:
        return CodedCells(*np.unique(cells, return_inverse=True))
    objects = cells.tolist()
    with suppress(TypeError, ValueError):  # a cell has no hash
        keys, positions = _numbered(objects)
        if all(isinstance(key, str) or is_missing(key) for key in keys):
            return CodedCells(object_cells(keys), positions)
    # Objects other than text may be equal and yet have different names, as 1 and True do.
    keys, positions = _numbered([cell if isinstance(cell, str) else id(cell) for cell in objects])
    distinct = np.empty(len(keys), object)
    distinct[positions] = cells
    return CodedCells(distinct, positions)


def _numbered(keys: list[Any]) -> tuple[list[Any], Ints]:
    """The different keys in the order in which they appear, and each row's position among them."""
    position_of: dict[Any, int] = defaultdict(count().__next__)
    positions = np.fromiter(map(position_of.__getitem__, keys), np.int64, len(keys))
    return list(position_of), positions


def object_cells(values: list[Any]) -> Cells:
    return np.fromiter(values, object, len(values))


def decoded(cells: ColumnCells) -> Cells:
    return cells.distinct[cells.positions] if isinstance(cells, CodedCells) else cells


def may_be_rounded(cells: Cells) -> bool:
    """Whether these are floats so large that two integers may have become one."""
    return cells.dtype == np.float64 and bool((np.abs(cells) >= MAX_EXACT_INTEGER).any())
