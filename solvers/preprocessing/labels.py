"""Cells as categories or classes: their names, their order and each cell's code."""

import re
from collections.abc import Sequence
from decimal import Decimal, InvalidOperation
from typing import Any

import numpy as np

from ..common.data import Column, Floats
from ..common.errors import InputError
from .cells import Cells, CodedCells, ColumnCells, factorize, is_missing

MAX_CLASSES = 1000
MIN_NUMBERS = 20
MAX_STRAY_WORDS = 3
_INTERVAL = re.compile(r"[(\[][^,]+, [^,]+[)\]]")


def find_categories(cells: ColumnCells, declared: Sequence[Any] | None) -> tuple[str, ...]:
    """The names of a column's categories, in the declared order or else sorted.

    `declared` is None if the column's type is not categorical, and then only text gives categories.
    """
    if declared is None and not _holds_labels(cells):
        return ()
    coded = factorize(cells)
    values = {str(cell): cell for cell in coded.distinct[coded.in_use()] if not is_missing(cell)}
    if declared:
        names = list(map(str, declared))
        codes = category_codes(np.fromiter(values.values(), object), names)
        return tuple(names[int(code)] for code in np.unique(codes))
    try:
        return tuple(sorted(values, key=values.__getitem__))
    except TypeError:
        return tuple(sorted(values))


def numbers_as_text(column: Column) -> str | None:
    """A warning if a text column's categories look like measurements, perhaps with a stray word."""
    values = {name: label_value(name) for name in column.categories}
    numbers = [value for value in values.values() if isinstance(value, Decimal)]
    words = [repr(name) for name, value in values.items() if isinstance(value, str)]
    are_codes = not words and all(number == number.to_integral_value() for number in numbers)
    if len(numbers) < MIN_NUMBERS or len(words) > MAX_STRAY_WORDS or are_codes:
        return None
    held = f"numbers and the text {', '.join(words)}" if words else "numbers as text"
    return (
        f"The column {column.name} holds {held}, so it is read as {len(column.categories):,} "
        "categories. Convert it to numbers, or to a categorical type if that is meant."
    )


def _holds_labels(cells: ColumnCells) -> bool:
    if isinstance(cells, CodedCells):
        cells = cells.distinct[cells.in_use()]
    kinds = set(map(type, cells.tolist())) if cells.dtype == object else set()
    return any(issubclass(kind, str) or kind.__name__ == "Interval" for kind in kinds)


def category_codes(cells: ColumnCells, categories: Sequence[str]) -> Floats:
    """Each cell's position in `categories`: −1 for an unknown one, and NaN for a missing one."""
    by_name = {name: code for code, name in enumerate(categories)}
    by_value: dict[Decimal | str, int] = {}

    def code(cell: Any) -> float:
        if is_missing(cell):
            return np.nan
        name = str(cell)
        if name in by_name or (isinstance(cell, str) and not _INTERVAL.fullmatch(name)):
            return by_name.get(name, -1)
        if not by_value:
            by_value.update((label_value(known), code) for known, code in by_name.items())
        return by_value.get(label_value(name), -1)

    coded = factorize(cells)
    in_use, codes = coded.in_use(), np.empty(len(coded.distinct))
    codes[in_use] = [code(cell) for cell in coded.distinct[in_use]]
    return codes[coded.positions]


def label_value(name: str) -> Decimal | str:
    """A key under which 2 is 2.0, True is 1 and (0, 5] is (0.0, 5.0].

    pandas writes a column's labels in either way, according to whether a cell is missing.
    """
    if _INTERVAL.fullmatch(name):
        return re.sub(r"\.0(?=[,)\]])", "", name)
    try:
        number = Decimal({"true": "1", "false": "0"}.get(name.lower(), name))
    except InvalidOperation:
        return name
    return number if number.is_finite() else name


def find_classes(y: ColumnCells) -> tuple[Cells, Floats]:
    """The sorted labels, and each row's position among them."""
    if isinstance(y, CodedCells) or y.dtype == object:  # objects are slow to sort
        coded = factorize(y)
        in_use, codes = coded.in_use(), np.empty(len(coded.distinct))
        labels, codes[in_use] = _sorted_classes(coded.distinct[in_use])
        return labels, codes[coded.positions]
    if y.dtype.kind == "i" and y.min() >= 0 and y.max() < MAX_CLASSES:
        counts = np.bincount(y)  # small whole numbers need no sort
        labels = counts.nonzero()[0].astype(y.dtype)
        if len(labels) == len(counts):  # they are their own codes
            return labels, y.astype(np.float64)
        return labels, (np.cumsum(counts > 0, dtype=np.float64) - 1)[y]
    return _sorted_classes(y)


def _sorted_classes(y: Cells) -> tuple[Cells, Floats]:
    try:
        labels = np.unique(y)
    except (TypeError, ValueError, InvalidOperation):
        raise InputError("y mixes kinds of label, or has missing ones. Use one kind.") from None
    if any(is_missing(label) for label in labels.tolist()):
        raise InputError("y holds a missing value. Drop those rows.")
    if len(labels) > MAX_CLASSES:
        raise InputError(
            f"y has {len(labels):,} classes; the limit is {MAX_CLASSES:,}. Try task='regression'."
        )
    return narrowed(labels), np.searchsorted(labels, y).astype(np.float64)


def narrowed(labels: Cells) -> Cells:
    """Python numbers as an array of NumPy's own, if that rounds none of them."""
    values = labels.tolist()
    if labels.dtype != object or not all(isinstance(value, int | float) for value in values):
        return labels
    narrow = np.array(values)
    return narrow if narrow.tolist() == values else labels
