"""The columns of a data frame or a series, each with its own type.

narwhals reads any library's frames. The usual columns of pandas and polars are taken directly,
which is several times as quick and makes no object for each row.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ..common.errors import InputError
from .cells import Cells, CodedCells, ColumnCells, factorize, may_be_rounded, object_cells


class FrameColumn(NamedTuple):
    cells: ColumnCells
    categories: Sequence[Any] | None = None
    """None unless its type is categorical. Then it is their order, if the type gives one."""


def frame_columns(given: Any) -> list[FrameColumn] | None:
    """None if it is neither a frame nor a series."""
    import narwhals as nw

    if pandas := nw.dependencies.get_pandas():
        if isinstance(given, pandas.MultiIndex):
            given = given.to_frame(allow_duplicates=True)
        elif isinstance(given, pandas.Index | pandas.api.extensions.ExtensionArray):
            given = pandas.Series(given)
        if isinstance(given, pandas.DataFrame):
            return [_pandas_column(series, pandas) for _, series in given.items()]
        if isinstance(given, pandas.Series):
            return [_pandas_column(given, pandas)]
    if polars := nw.dependencies.get_polars():
        if isinstance(given, polars.DataFrame):
            return [_polars_column(series, polars) for series in given.get_columns()]
        if isinstance(given, polars.Series):
            return [_polars_column(given, polars)]
    frame = nw.from_native(given, pass_through=True, allow_series=True)
    if isinstance(frame, nw.LazyFrame):
        raise InputError("A lazy frame has no rows yet. Collect it first.")
    if isinstance(frame, nw.DataFrame):
        return [_column(series) for series in frame.iter_columns()]
    return [_column(frame)] if isinstance(frame, nw.Series) else None


def frame_matrix(given: Any) -> Cells | None:
    """A copy of a pandas frame whose columns are all numbers of one type; else None."""
    import narwhals as nw

    if not nw.dependencies.is_pandas_dataframe(given):
        return None
    dtypes = given.dtypes.tolist()
    is_uniform = all(map(_is_numpy_number, dtypes)) and len(set(dtypes)) == 1
    return np.array(given.to_numpy(), order="C") if is_uniform else None


def _is_numpy_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "fiub"


def _pandas_column(series: Any, pandas: Any) -> FrameColumn:
    import narwhals as nw

    dtype = series.dtype
    if _is_numpy_number(dtype):
        return FrameColumn(series.to_numpy())
    if isinstance(dtype, pandas.CategoricalDtype):
        categories = dtype.categories.tolist()
        cells = _coded(series.array.codes, categories)
        return FrameColumn(cells, categories if dtype.ordered else ())
    if isinstance(dtype, pandas.StringDtype):
        if dtype.storage == "python":
            return FrameColumn(factorize(np.asarray(series.array)))
        codes, texts = series.array.factorize()
        return FrameColumn(_coded(codes, texts.tolist()))
    return _column(nw.from_native(series, series_only=True))


def _polars_column(series: Any, polars: Any) -> FrameColumn:
    import narwhals as nw

    dtype = series.dtype
    if dtype.is_float() or (dtype == polars.Int64 and not series.null_count()):
        return FrameColumn(series.to_numpy())
    if dtype not in (polars.String, polars.Categorical, polars.Enum):
        return _column(nw.from_native(series, series_only=True))
    texts = series.unique().drop_nulls().cast(polars.String)
    codes = series.cast(polars.Enum(texts)).to_physical().cast(polars.Int64).fill_null(-1)
    order = dtype.categories.to_list() if dtype == polars.Enum else ()
    cells = _coded(codes.to_numpy(), texts.to_list())
    return FrameColumn(cells, None if dtype == polars.String else order)


def _column(series: Any) -> FrameColumn:
    import narwhals as nw

    dtype = series.dtype
    is_categorical = dtype in (nw.Categorical, nw.Enum)
    if is_categorical or dtype == nw.String:
        categories = getattr(dtype, "categories", ()) if is_categorical else None
        return FrameColumn(factorize(object_cells(series.to_list())), categories)
    # NumPy has no type for some columns, and turns integers with a missing value into floats.
    if not (dtype.is_nested() or dtype in (nw.Int128, nw.UInt128)):
        cells = series.to_numpy()
        if not (dtype.is_integer() and may_be_rounded(cells)):
            return FrameColumn(cells)
    return FrameColumn(object_cells(series.to_list()))


def _coded(codes: Cells, values: list[Any]) -> CodedCells:
    """A code of −1 is a missing cell."""
    return CodedCells(object_cells([None, *values]), np.add(codes, 1, dtype=np.int64))
