"""Recognise the column of row names that pandas and R write first, with no name of its own."""

from .numeric_names import are_ordered
from .rows import Body, Row, recurring

_COUNTED_ROWS = 5
_MANY_ROWS = 10


def is_over_row_names(row: Row, below: list[Row], body: Body) -> bool:
    """Whether a row names every column but a first one, which holds row names."""
    if not below or body.is_names(below[0]):
        return False
    column = min(min(other.texts, default=0) for other in below)
    if column in row.texts:
        if len(row.cells) != body.length - 1 or not has_row_names(row.cells, below):
            return False
        # A title may be as wide, but the header would follow it.
        if _counts_rows(below, 0):
            return len(row.cells) > 1 or 0 in below[0].quoted
        return len(row.words) == len(row.cells) > 1 and recurring(below[0], below[1:]) > 0

    if len(row.texts) < body.n_filled - 1:
        return False
    if _counts_rows(below, column):
        return True
    if not _are_distinct(below, column):
        return False
    if len(row.words) == len(row.texts):
        return not recurring(row, below)
    columns = sorted(row.numbers)
    enough = len(columns) >= (2 if column in below[0].words else 3)
    return enough and not row.words and are_ordered(row, columns, below)


def has_row_names(names: list[str], data: list[Row]) -> bool:
    """Whether the header lacks a cell over a first column of row names, as R writes it."""
    if not data or any(len(row.cells) <= len(names) for row in data[:3]):
        return False
    if len(data) < 3 and not all(0 in row.quoted for row in data):  # R quotes its row numbers
        return False
    if max(row.extent for row in data[:_MANY_ROWS]) != len(names) + 1:
        return False
    if _counts_rows(data, 0):
        return True
    # Rows that were filtered or shuffled keep their numbers.
    numbered = len(data) >= _MANY_ROWS and all(row.first.isdigit() for row in data)
    named = all(0 in row.words or 0 in row.quoted for row in data)
    return (numbered or named) and _are_distinct(data, 0)


def _counts_rows(rows: list[Row], column: int) -> bool:
    cells = [row.texts.get(column) for row in rows[:_COUNTED_ROWS]]
    first = int(cells[0] == "1")
    return len(cells) > 1 and cells == [str(first + step) for step in range(len(cells))]


def _are_distinct(rows: list[Row], column: int) -> bool:
    names = {row.cells[column].strip() for row in rows if column in row.texts}
    return len(names) == len(rows)
