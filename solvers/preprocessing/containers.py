"""Take lists, arrays, masked arrays and data frames apart into plain columns of cells."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.errors import InputError

Cells = NDArray[Any]

MAX_EXACT_INTEGER = 2**53


@dataclass(frozen=True, eq=False)
class RawTable:
    columns: Cells | list[Cells]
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


def read_vector(given: Any, n_samples: int, name: str) -> Cells:
    """One value for each row of X."""
    if table := _from_frame(given):
        cells = table.columns[0] if table.shape[1] == 1 else np.broadcast_to(0, table.shape)
    else:
        try:
            cells = _array(given)
        except ValueError:
            raise InputError(f"{name} must have one value per row of X.") from None
        if isinstance(given, list | tuple) and _may_be_rounded(cells):
            cells = _array(given, object)
    if cells.shape not in ((n_samples,), (n_samples, 1)):
        raise InputError(
            f"X has {n_samples:,} rows, but {name} has the shape {cells.shape}. "
            f"{name} must have one value per row of X."
        )
    return cells.reshape(n_samples)


def _array(given: Any, dtype: type | None = None) -> Cells:
    """The cells as one array, with a missing value wherever a mask hides one."""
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
    import narwhals as nw

    native = given
    if pandas := nw.dependencies.get_pandas():
        if isinstance(given, pandas.DataFrame):  # it may repeat a name, which narwhals refuses
            native = given.set_axis(range(given.shape[1]), axis=1)
        elif isinstance(given, pandas.MultiIndex):
            return _from_frame(given.to_frame(allow_duplicates=True))
        elif isinstance(given, pandas.Index | pandas.api.extensions.ExtensionArray):
            native = pandas.Series(given)
    frame = nw.from_native(native, pass_through=True, allow_series=True)
    if isinstance(frame, nw.LazyFrame):
        raise InputError("A lazy frame has no rows yet. Collect it first.")
    if not isinstance(frame, nw.DataFrame | nw.Series):
        return None

    every = [frame] if isinstance(frame, nw.Series) else list(frame.iter_columns())
    categorical = {
        index: getattr(series.dtype, "categories", ())
        for index, series in enumerate(every)
        if series.dtype in (nw.Categorical, nw.Enum)
    }
    columns = [_cells(series, index in categorical) for index, series in enumerate(every)]
    return RawTable(columns, (len(frame), len(columns)), _names(given), categorical)


def _cells(series: Any, is_categorical: bool) -> Cells:
    import narwhals as nw

    # pandas would make an object for each row, and floats of an interval's whole ends. Its
    # Arrow dictionaries have no `cat`.
    if is_categorical and series.implementation.is_pandas() and hasattr(series.to_native(), "cat"):
        native = series.to_native().cat
        return np.fromiter([*native.categories, None], object)[np.asarray(native.codes, np.intp)]
    # NumPy has no type for some columns, and turns integers with a missing value into floats.
    dtype = series.dtype
    if not (is_categorical or dtype.is_nested() or dtype in (nw.String, nw.Int128, nw.UInt128)):
        cells: Cells = series.to_numpy()
        if not (dtype.is_integer() and _may_be_rounded(cells)):
            return cells
    return np.fromiter(series.to_list(), object, len(series))


def _names(X: Any) -> tuple[str, ...]:
    # An Arrow table's `columns` are its data. A pandas frame's attributes include its columns.
    attribute = "column_names" if hasattr(type(X), "column_names") else "columns"
    return tuple(map(str, getattr(X, attribute, ())))


def _may_be_rounded(cells: Cells) -> bool:
    """Whether these are floats so large that two integers may have become one."""
    return cells.dtype == np.float64 and bool((np.abs(cells) >= MAX_EXACT_INTEGER).any())
