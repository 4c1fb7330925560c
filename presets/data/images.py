"""`data.image`: a table whose features are the pixels of an image, row after row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter

from .names import format_names
from .table import IDENTIFIER_KINDS, ColumnValues, TableColumn, column_from_values

Shape = tuple[int, int]
"""The height and the width."""

_SIZE = re.compile(r"[\s\[(]*([0-9]{1,6})\s*[x×*,]\s*([0-9]{1,6})[\s\])]*", re.IGNORECASE)
_SAMPLE_ROWS = 500


class _ImageSize(Parameter):
    """Reads every spelling of a size as "HEIGHTxWIDTH"."""

    def _convert(self, value: Any) -> str:
        if value == "":
            return ""
        size = _SIZE.fullmatch(
            "x".join(map(str, value)) if isinstance(value, list | tuple) else value
        )
        if not (size and int(size[1]) and int(size[2])):
            raise ValueError
        return f"{int(size[1])}x{int(size[2])}"

    @property
    def accepts(self) -> str:
        return "the height and then the width in pixels, such as 28x28, or none"


IMAGE = _ImageSize(
    "image",
    "text",
    "",
    "HEIGHTxWIDTH, if the features are the pixels of an image, row after row.",
    words=("none",),
    advanced=True,
)


def image_shape(size: str) -> Shape | None:
    """Return the height and the width that a checked `data.image` gives."""
    height, _, width = size.partition("x")
    return (int(height), int(width)) if width else None


def label_column(columns: Sequence[TableColumn], shape: Shape) -> TableColumn | None:
    """Find the one column that is not a pixel, by its name or its values, if that is clear."""
    usable = [column for column in columns if column.kind not in IDENTIFIER_KINDS]
    if len(usable) != shape[0] * shape[1] + 1 or len(usable) < 4:
        return None
    patterns = [re.sub(r"\d+", "0", column.name) for column in usable]
    counts = Counter(patterns)
    if len(counts) == 2 and min(counts.values()) == 1:
        return usable[patterns.index(min(counts, key=counts.__getitem__))]
    pixels = [_as_pixel(column) for column in usable]
    if pixels.count(None) == 1:
        return usable[pixels.index(None)]
    if None in pixels:
        return None
    first, last = _unlikeness(usable[0], usable[1]), _unlikeness(usable[-1], usable[-2])
    return usable[0] if first > max(2 * last, 0.25) else None


def _unlikeness(column: TableColumn, neighbour: TableColumn) -> float:
    """The Wasserstein distance between two columns, in units of their spread."""
    a, b = (np.sort(np.nan_to_num(each.read().cells)) for each in (column, neighbour))
    with np.errstate(all="ignore"):
        return float(np.nan_to_num(np.abs(a - b).mean() / (a.std() + b.std()), posinf=0))


def pixel_columns(
    candidates: Sequence[TableColumn], shape: Shape, *, are_named: bool, target: str
) -> dict[TableColumn, TableColumn]:
    """Map the columns that are pixels to their numeric form. Constant and empty ones count too.

    With `are_named`, the candidates are those of data.features.
    """
    usable = [c for c in candidates if are_named or c.kind not in IDENTIFIER_KINDS]
    pixels = {column: pixel for column in usable if (pixel := _as_pixel(column))}
    if are_named and (words := [column.name for column in usable if column not in pixels]):
        raise InputError(
            f"Pixels are numbers, and data.features names {format_names(words)}, with other "
            "values. Take that out, or list a word for a missing value in data.missing."
        )
    if len(pixels) != shape[0] * shape[1]:
        others = [f"{c.name} ({c.kind})" for c in candidates if c not in pixels]
        raise InputError(_mismatch(shape, len(pixels), [target, *others], are_named))
    return pixels


def _as_pixel(column: TableColumn) -> TableColumn | None:
    if column.is_date or column.kind == "time":
        return None
    if (
        column.kind not in ("category", "constant", *IDENTIFIER_KINDS)
        or not column.read().categories
    ):
        return replace(column, kind="pixel", exclusion="")
    cells, categories = column.read()
    if not {name.lower() for name in categories} <= {"true", "false"}:
        return None
    numbers = np.array([*(name.lower() == "true" for name in categories), np.nan])
    values = ColumnValues(numbers[np.nan_to_num(cells, nan=-1).astype(np.int64)])
    return column_from_values(column.name, values, "pixel")


def _mismatch(shape: Shape, found: int, others: list[str], are_named: bool) -> str:
    (height, width), side = shape, round(found**0.5)
    source = (
        f"data.features names {count(found, 'column')}"
        if are_named
        else f"the table has {count(found, 'column')} of numbers besides {format_names(others)}"
    )
    size = f"data.image = {side}x{side}" if side > 1 and side**2 == found else "another data.image"
    return (
        f"An image of {height}x{width} has {count(height * width, 'pixel')}, and {source}. "
        f"Set {size}, or name exactly the pixels in data.features."
    )


def image_note(shape: Shape) -> str:
    return f"Each row is an image, {count(shape[0], 'pixel')} high and {shape[1]:,} wide."


def image_suggestions(columns: Sequence[TableColumn]) -> list[str]:
    """Suggest `data.image` for a square number of columns that are named as pixels."""
    n_pixels = sum(column.name.lower().startswith("pixel") for column in columns)
    side = round(n_pixels**0.5)
    note = f"If the rows are images, set data.image = {side}x{side} to see them."
    return [note] if side > 3 and side**2 == n_pixels else []


def swapped_size_warnings(X: Floats, shape: Shape) -> list[str]:
    """Warn if pixels are much more like those below them when the height and width are swapped."""
    height, width = shape
    if height == width or min(shape) == 1:
        return []
    rows = np.nan_to_num(X[:: len(X) // _SAMPLE_ROWS + 1])
    with np.errstate(all="ignore"):
        given, swapped = (np.abs(rows[:, n:] - rows[:, :-n]).mean() for n in (width, height))
    warning = (
        f"The images look {width} pixels high and {height} wide. The height comes first: "
        f"try data.image = {width}x{height}."
    )
    return [warning] if swapped < 0.7 * given else []
