"""Turn what a Python caller hands over (lists, arrays, data frames) into `Data`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .data import Column, Data, Floats, Task
from .errors import InputError

MAX_CLASSES = 1000


def as_data(X: ArrayLike, y: ArrayLike, task: Task) -> tuple[Data, NDArray[Any] | None]:
    """The rows, and the class labels in sorted order. A column of text is a category column."""
    cells = _matrix(X)
    if 0 in cells.shape:
        raise InputError(f"X is empty: its shape is {cells.shape}. Give rows and columns.")
    names = getattr(X, "columns", None)
    if names is None:
        names = ["x"] if cells.shape[1] == 1 else [f"x{i + 1}" for i in range(cells.shape[1])]
    columns = tuple(
        Column(str(name), _categories(cells[:, i]) if cells.dtype == object else ())
        for i, name in enumerate(names)
    )
    given = _vector(y, len(cells))
    if task == "regression":
        return Data(_encode(cells, columns), _numbers(given), columns, Column("y")), None
    labels, codes = _classes(given)
    target = Column("y", tuple(map(str, labels.tolist())))
    return Data(_encode(cells, columns), codes, columns, target), labels


def as_held_out(X: ArrayLike, y: ArrayLike, like: Data, labels: NDArray[Any] | None) -> Data:
    rows = encode_rows(X, like.columns)
    given = _vector(y, len(rows))
    if not len(rows):
        raise InputError("The validation set is empty. Give it rows, or leave it out.")
    if labels is None:
        return Data(rows, _numbers(given), like.columns, like.target)
    position = {label: code for code, label in enumerate(labels.tolist())}
    try:
        codes = np.array([position[label] for label in given.tolist()], dtype=np.float64)
    except KeyError as error:
        raise InputError(f"The validation class {error} has no training rows. Add some.") from None
    return Data(rows, codes, like.columns, like.target)


def encode_rows(X: ArrayLike, columns: Sequence[Column]) -> Floats:
    """New rows for a fitted model. An unknown category gets the code −1."""
    cells = _matrix(X)
    if cells.shape[1] != len(columns):
        raise InputError(
            f"X has {cells.shape[1]} columns, but the model was trained on {len(columns)}. "
            "Give one row for each sample, with the same columns."
        )
    given = [str(name) for name in getattr(X, "columns", ())]
    wanted = [column.name for column in columns] if given else []
    if given != wanted and sorted(given) == sorted(wanted):
        cells = cells[:, [given.index(name) for name in wanted]]
    rows = _encode(cells, columns)
    if np.isinf(rows).any():
        raise InputError("X holds infinity. Replace it, or mark it as missing with NaN.")
    return rows


def _matrix(X: ArrayLike) -> NDArray[Any]:
    try:
        cells = np.asarray(X)
    except ValueError:
        raise InputError("The rows of X differ in length. Give each the same columns.") from None
    if cells.dtype.kind in "US":
        cells = np.asarray(X, dtype=object)  # keeps a list's numbers apart from its text
    if cells.ndim == 1:
        cells = cells[:, None]
    if cells.ndim != 2 or cells.dtype.kind not in "fiubO":
        raise InputError("X must be a dense table of real numbers or text, rows by columns.")
    return cells


def _vector(y: ArrayLike, rows: int) -> NDArray[Any]:
    given = np.asarray(y)
    if given.shape not in ((rows,), (rows, 1)):
        raise InputError(f"X has {rows:,} rows, but y has the shape {given.shape}. Give one a row.")
    return given.reshape(rows)


def _is_missing(cell: Any) -> bool:
    return cell is None or str(cell) in ("nan", "<NA>")


def _categories(cells: NDArray[Any]) -> tuple[str, ...]:
    if not any(isinstance(cell, str) for cell in cells):
        return ()
    return tuple(sorted({str(cell) for cell in cells if not _is_missing(cell)}))


def _encode(cells: NDArray[Any], columns: Sequence[Column]) -> Floats:
    if cells.dtype != object and not any(column.categories for column in columns):
        return cells.astype(np.float64, copy=False)
    rows = np.full(cells.shape, np.nan)
    for i, column in enumerate(columns):
        present = np.array([not _is_missing(cell) for cell in cells[:, i]], dtype=bool)
        code = {category: position for position, category in enumerate(column.categories)}
        values = cells[present, i]
        try:
            rows[present, i] = [code.get(str(v), -1) for v in values] if code else values
        except (ValueError, TypeError):
            raise InputError(f"The column {column.name} must hold numbers only.") from None
    return rows


def _numbers(given: NDArray[Any]) -> Floats:
    try:
        y = given.astype(np.float64, casting="same_kind" if given.dtype.kind == "c" else "unsafe")
    except (ValueError, TypeError):
        raise InputError("For regression y must hold numbers. Try task='classification'.") from None
    if not np.isfinite(y).all():
        raise InputError("y holds a missing or infinite value. Drop those rows.")
    return y


def _classes(given: NDArray[Any]) -> tuple[NDArray[Any], Floats]:
    if given.dtype.kind == "i" and given.min() >= 0 and given.max() < MAX_CLASSES:
        present = np.bincount(given) > 0  # small whole numbers need no sort
        codes = np.cumsum(present) - 1.0
        return np.flatnonzero(present).astype(given.dtype), codes[given]
    try:
        labels = np.unique(given)
    except TypeError:
        raise InputError("y mixes kinds of label, or has missing ones. Use one kind.") from None
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"y has {len(labels):,} classes; the limit is {MAX_CLASSES:,}. Try task='regression'."
        )
    if any(_is_missing(label) for label in labels.tolist()):
        raise InputError("y holds a missing value. Drop those rows.")
    return labels, np.searchsorted(labels, given).astype(np.float64)
