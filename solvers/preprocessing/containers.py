"""Take lists, arrays, masked arrays and data frames apart into plain columns of cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError
from .cells import Cells, CodedCells, ColumnCells, decoded, may_be_rounded
from .frames import frame_columns, frame_matrix


@dataclass(frozen=True, eq=False)
class RawTable:
    columns: Cells | list[ColumnCells]
    """One array of columns by rows, or a frame's columns, each with its own type."""
    shape: tuple[int, int]
    names: tuple[str, ...] = ()
    categorical: Mapping[int, Sequence[Any]] = field(default_factory=dict)
    """The columns whose type says that they are categories, with their order if it gives one."""

    def take(self, kept: NDArray[np.bool_]) -> Self:
        columns = self.columns
        taken = columns.T[kept].T if isinstance(columns, np.ndarray) else [c[kept] for c in columns]
        return replace(self, columns=taken, shape=(int(kept.sum()), self.shape[1]))

    def select(self, positions: list[int]) -> "RawTable":
        """These columns' cells, in this order."""
        if positions == list(range(self.shape[1])):
            return self
        return RawTable([self.columns[i] for i in positions], (self.shape[0], len(positions)))


def read_table(X: Any) -> RawTable:
    if table := _from_frame(X):
        return table
    try:
        cells = _array(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Give each the same columns.") from None
    if cells.dtype.kind in "UST":
        cells = _array(X, object)  # keeps a list's numbers apart from its text
    if cells.ndim == 1:
        cells = cells[:, None]
    if cells.ndim != 2 or cells.dtype.kind not in "fiubmMO":
        raise InputError("X must be a dense table of real numbers, dates or text, rows by columns.")
    return RawTable(cells.T, (len(cells), cells.shape[1]), _names(X))


def read_vector(given: Any, n_samples: int, name: str) -> ColumnCells:
    """One value for each row of X."""
    if table := _from_frame(given):
        if table.shape == (n_samples, 1) and isinstance(table.columns[0], CodedCells):
            return table.columns[0]
        is_single = table.shape[1] == 1
        cells = decoded(table.columns[0]) if is_single else np.broadcast_to(0, table.shape)
    else:
        try:
            cells = _array(given)
        except ValueError:
            raise InputError(f"{name} must have one value per row of X.") from None
        if isinstance(given, list | tuple) and may_be_rounded(cells):
            cells = _array(given, object)
    if cells.shape not in ((n_samples,), (n_samples, 1)):
        raise InputError(
            f"X has {n_samples:,} rows, but {name} has the shape {cells.shape}. "
            f"{name} must have one value per row of X."
        )
    return cells.reshape(n_samples)


def _array(given: Any, dtype: type | None = None) -> Cells:
    """The cells as one array, with a missing value wherever a mask hides one."""
    if type(given) is np.ndarray:
        return np.asarray(given, dtype)
    parts = given if isinstance(given, list | tuple) else [given]
    if not any(issubclass(k, np.ndarray) and hasattr(k, "mask") for k in set(map(type, parts))):
        return np.asarray(given, dtype)
    masked: Any = np.ma.asarray(given, dtype)
    cells = np.asarray(masked.data)
    if cells.dtype.names or not masked.mask.any():
        return cells
    kind = cells.dtype.kind
    missing: Any = np.nan if kind == "f" else np.array("NaT", cells.dtype) if kind in "mM" else None
    return np.where(masked.mask, missing, cells)


def _from_frame(given: Any) -> RawTable | None:
    """The columns of a data frame or a series; None for anything else."""
    if isinstance(given, np.ndarray | list | tuple):
        return None
    if (matrix := frame_matrix(given)) is not None:
        return RawTable(matrix.T, (len(matrix), matrix.shape[1]), _names(given))
    if (columns := frame_columns(given)) is None:
        return None
    categorical = {i: order for i, (_, order) in enumerate(columns) if order is not None}
    shape = len(given), len(columns)
    return RawTable([column.cells for column in columns], shape, _names(given), categorical)


def _names(X: Any) -> tuple[str, ...]:
    if hasattr(type(X), "levels"):  # a pandas MultiIndex, whose levels are the columns
        X = X[:0].to_frame(allow_duplicates=True)
    # An Arrow table's `columns` are its data. A pandas frame's attributes include its columns.
    attribute = "column_names" if hasattr(type(X), "column_names") else "columns"
    return tuple(map(str, getattr(X, attribute, ())))
