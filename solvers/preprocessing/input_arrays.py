"""Turn what a Python caller passes (lists, arrays, data frames) into `Data`."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..common.data import Column, Data, Floats, Task
from ..common.errors import InputError
from .alignment import Warn, check_indexes, check_unit, default_names, match_columns
from .cells import Cells, ColumnCells, decoded
from .containers import RawTable, read_table, read_vector
from .imputation import is_surely_finite
from .labels import category_codes, find_categories, find_classes, numbers_as_text
from .numbers import as_floats, find_unit

MAX_WEIGHT = 1e30


def _ignore(message: str) -> None:
    pass


def as_data(
    X: ArrayLike,
    y: ArrayLike,
    task: Task,
    sample_weight: ArrayLike | None = None,
    warn: Warn = _ignore,
) -> tuple[Data, Cells | None]:
    """The rows, and the class labels in sorted order."""
    table = read_table(X)
    if 0 in table.shape:
        raise InputError(f"X is empty: its shape is {table.shape}. Give rows and columns.")
    table, given, weights = _labelled_rows(table, y, sample_weight)
    check_indexes({"X": X, "y": y, "sample_weight": sample_weight}, warn)
    if _is_numeric(table):
        columns = _numeric_columns(table.names, table.shape[1])
    else:
        names = table.names or default_names(table.shape[1])
        columns = tuple(
            _column(name, cells, table.categorical.get(index), warn)
            for index, (name, cells) in enumerate(zip(names, table.columns, strict=True))
        )
    if task == "regression":
        return Data(_encode(table, columns), _numbers(given), columns, Column("y"), weights), None
    labels, codes = find_classes(given)
    # Python has no nanoseconds, so tolist() would turn such dates into integers.
    target = Column("y", tuple(map(str, labels if labels.dtype.kind in "mM" else labels.tolist())))
    return Data(_encode(table, columns), codes, columns, target, weights), labels


def as_held_out(validation: Any, like: Data, labels: Cells | None, warn: Warn) -> Data:
    if not (isinstance(validation, tuple | list) and len(validation) in (2, 3)):
        raise InputError("validation must be a pair (X, y), or (X, y, sample_weight).")
    X, y = validation[:2]
    sample_weight = validation[2] if len(validation) == 3 else None
    table = _matched(X, like.columns, warn, expects_names=True)
    if not table.shape[0]:
        raise InputError("The validation set is empty. Give it rows, or leave it out.")
    table, given, weights = _labelled_rows(table, y, sample_weight)
    check_indexes({"validation X": X, "its y": y, "its sample_weight": sample_weight}, warn)
    rows, _ = _encode_finite(table, like.columns)
    if labels is None:
        return Data(rows, _numbers(given), like.columns, like.target, weights)
    position = {label: code for code, label in enumerate(labels.tolist())}
    try:
        codes = np.array([position[label] for label in decoded(given).tolist()], dtype=np.float64)
    except KeyError as error:
        raise InputError(f"The validation class {error} has no training rows. Add some.") from None
    return Data(rows, codes, like.columns, like.target, weights)


def encode_rows(
    X: ArrayLike, columns: Sequence[Column], warn: Warn, *, expects_names: bool
) -> tuple[Floats, bool]:
    """New rows for a fitted model, and whether none has a missing cell.

    An unknown category gets the code −1.
    """
    return _encode_finite(_matched(X, columns, warn, expects_names=expects_names), columns)


def _matched(
    X: ArrayLike, columns: Sequence[Column], warn: Warn, *, expects_names: bool
) -> RawTable:
    if _is_plain(table := read_table(X), columns):
        return table
    wanted = [column.name for column in columns]
    positions = match_columns(table.names, table.shape[1], wanted, warn, expects_names)
    matched = table.select(positions)
    if any(column.unit for column in columns) or not _is_numeric(matched):
        warn_of_numbers = warn if expects_names or table.names else _ignore
        for cells, column in zip(matched.columns, columns, strict=True):
            if not column.categories and (unit := find_unit(cells)) is not None:
                check_unit(column, unit, warn_of_numbers)
    return matched


def _is_numeric(table: RawTable) -> bool:
    return isinstance(table.columns, np.ndarray) and table.columns.dtype.kind in "fiu"


@lru_cache(maxsize=2)  # making a thousand takes as long as a pass over a large table
def _numeric_columns(names: tuple[str, ...], n_columns: int) -> tuple[Column, ...]:
    return tuple(map(Column, names or default_names(n_columns)))


def _is_plain(table: RawTable, columns: Sequence[Column]) -> bool:
    """Whether these are the very columns made for such numbers, so that none needs a look."""
    return _is_numeric(table) and columns is _numeric_columns(table.names, table.shape[1])


def _column(name: str, cells: ColumnCells, declared: Sequence[Any] | None, warn: Warn) -> Column:
    if categories := find_categories(cells, declared):
        column = Column(name, categories)
        if declared is None and (message := numbers_as_text(column)):
            warn(message)
        return column
    return Column(name, unit=find_unit(cells) or "")


def _labelled_rows(
    table: RawTable, y: ArrayLike, sample_weight: ArrayLike | None
) -> tuple[RawTable, ColumnCells, Floats | None]:
    """Read the target and the weights, and drop the rows of weight 0."""
    given = read_vector(y, table.shape[0], "y")
    if sample_weight is None:
        return table, given, None
    cells = decoded(read_vector(sample_weight, table.shape[0], "sample_weight"))
    if cells.dtype.kind == "M":
        raise InputError("sample_weight must hold numbers, not dates. Give one per row of X.")
    weights = as_floats(cells, "sample_weight", "Give one per row of X.").copy()
    check_weights(weights, "sample_weight")
    kept = weights > 0
    return (table, given, weights) if kept.all() else (table.take(kept), given[kept], weights[kept])


def check_weights(weights: Floats, name: str) -> None:
    if not np.isfinite(weights).all():
        raise InputError(f"{name} holds a missing or infinite weight. Give every row a number.")
    if weights.min() < 0:
        raise InputError(f"{name} holds a negative weight. Use 0 to leave a row out.")
    if not weights.any():
        raise InputError(f"{name} is 0 for every row. Give some rows a weight above zero.")
    if not 1 / MAX_WEIGHT <= weights.max() <= MAX_WEIGHT:
        raise InputError(
            f"The largest weight in {name} is {weights.max():.3g}, and it must lie between "
            f"{1 / MAX_WEIGHT:g} and {MAX_WEIGHT:g}. Multiply all the weights by a constant."
        )


def _encode(table: RawTable, columns: Sequence[Column]) -> Floats:
    remedy = "Convert the other cells, or mark them as missing."
    matrix = table.columns
    has_categories = not _is_plain(table, columns) and any(each.categories for each in columns)
    if isinstance(matrix, np.ndarray) and matrix.dtype != object and not has_categories:
        return as_floats(matrix.T, "X", remedy)
    by_column = np.empty(table.shape[::-1])
    for values, cells, column in zip(by_column, table.columns, columns, strict=True):
        if column.categories:
            values[:] = category_codes(cells, column.categories)
        else:
            values[:] = as_floats(cells, f"The column {column.name}", remedy, column.unit)
    return np.ascontiguousarray(by_column.T)


def _encode_finite(table: RawTable, columns: Sequence[Column]) -> tuple[Floats, bool]:
    rows = _encode(table, columns)
    is_complete = is_surely_finite(rows)
    if not is_complete and np.isinf(rows).any():
        raise InputError("X holds infinity. Replace it, or mark it as missing with NaN.")
    return rows, is_complete


def _numbers(given: ColumnCells) -> Floats:
    y = as_floats(given, "For regression y", "Try task='classification'.").copy()
    if not np.isfinite(y).all():
        raise InputError("y holds a missing or infinite value. Drop those rows.")
    return y
