"""Turn what a Python caller passes (lists, arrays, data frames) into `Data`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.data import Column, Data, Floats, Task
from ..common.errors import InputError

MAX_CLASSES = 1000
MAX_WEIGHT = 1e30


def as_data(
    X: ArrayLike, y: ArrayLike, task: Task, sample_weight: ArrayLike | None = None
) -> tuple[Data, NDArray[Any] | None]:
    """The rows, and the class labels in sorted order. A column of text is a category column."""
    cells = _matrix(X)
    if 0 in cells.shape:
        raise InputError(f"X is empty: its shape is {cells.shape}. Give rows and columns.")
    given = _vector(y, len(cells))
    cells, given, weights = _with_weights(cells, given, sample_weight)
    names = getattr(X, "columns", None)
    if names is None:
        names = ["x"] if cells.shape[1] == 1 else [f"x{i + 1}" for i in range(cells.shape[1])]
    columns = tuple(
        Column(str(name), _categories(cells[:, i]) if cells.dtype == object else ())
        for i, name in enumerate(names)
    )
    if task == "regression":
        return Data(_encode(cells, columns), _numbers(given), columns, Column("y"), weights), None
    labels, codes = _classes(given)
    target = Column("y", tuple(map(str, labels.tolist())))
    return Data(_encode(cells, columns), codes, columns, target, weights), labels


def as_held_out(validation: Any, like: Data, labels: NDArray[Any] | None) -> Data:
    if not (isinstance(validation, tuple | list) and len(validation) in (2, 3)):
        raise InputError("validation must be a pair (X, y), or (X, y, sample_weight).")
    X, y = validation[:2]
    sample_weight = validation[2] if len(validation) == 3 else None
    rows = encode_rows(X, like.columns)
    given = _vector(y, len(rows))
    if not len(rows):
        raise InputError("The validation set is empty. Give it rows, or leave it out.")
    rows, given, weights = _with_weights(rows, given, sample_weight)
    if labels is None:
        return Data(rows, _numbers(given), like.columns, like.target, weights)
    position = {label: code for code, label in enumerate(labels.tolist())}
    try:
        codes = np.array([position[label] for label in given.tolist()], dtype=np.float64)
    except KeyError as error:
        raise InputError(f"The validation class {error} has no training rows. Add some.") from None
    return Data(rows, codes, like.columns, like.target, weights)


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


def _vector(y: ArrayLike, n_samples: int, name: str = "y") -> NDArray[Any]:
    given = np.asarray(y)
    if given.shape not in ((n_samples,), (n_samples, 1)):
        raise InputError(
            f"X has {n_samples:,} rows, but {name} has the shape {given.shape}. "
            f"{name} must have one value per row of X."
        )
    return given.reshape(n_samples)


def _with_weights(
    X: NDArray[Any], y: NDArray[Any], sample_weight: ArrayLike | None
) -> tuple[NDArray[Any], NDArray[Any], Floats | None]:
    """Check the weights, and drop the rows of weight 0."""
    if sample_weight is None:
        return X, y, None
    given = _vector(sample_weight, len(X), "sample_weight")
    try:
        weights = _as_floats(given)
    except (ValueError, TypeError, OverflowError):
        raise InputError("sample_weight must hold numbers, one per row of X.") from None
    check_weights(weights, "sample_weight")
    kept = weights > 0
    return (X, y, weights) if kept.all() else (X[kept], y[kept], weights[kept])


def check_weights(weights: Floats, name: str) -> None:
    if not np.isfinite(weights).all():
        raise InputError(f"{name} holds a missing or infinite weight. Give every row a number.")
    if weights.min() < 0:
        raise InputError(f"{name} holds a negative weight. Use 0 to leave a row out.")
    if not weights.any():
        raise InputError(f"{name} is 0 for every row. Give some rows a weight above 0.")
    if not 1 / MAX_WEIGHT <= weights.max() <= MAX_WEIGHT:
        raise InputError(
            f"The largest weight in {name} is {weights.max():.3g}, and it must lie between "
            f"{1 / MAX_WEIGHT:g} and {MAX_WEIGHT:g}. Multiply all the weights by a constant."
        )


def _as_floats(given: NDArray[Any]) -> Floats:
    return given.astype(np.float64, casting="same_kind" if given.dtype.kind == "c" else "unsafe")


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
        y = _as_floats(given)
    except (ValueError, TypeError):
        raise InputError("For regression y must hold numbers. Try task='classification'.") from None
    if not np.isfinite(y).all():
        raise InputError("y holds a missing or infinite value. Drop those rows.")
    return y


def _classes(given: NDArray[Any]) -> tuple[NDArray[Any], Floats]:
    if given.dtype.kind == "i" and given.min() >= 0 and given.max() < MAX_CLASSES:
        counts = np.bincount(given)  # small whole numbers need no sort
        labels = counts.nonzero()[0].astype(given.dtype)
        if len(labels) == len(counts):  # they are their own codes
            return labels, given.astype(np.float64)
        return labels, (np.cumsum(counts > 0) - 1.0)[given]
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
