"""Tell column names that are numbers, such as years, wavelengths or 0, 1, 2, from data."""

import re
from itertools import pairwise

from ...names import parse_number
from ..dates import is_date
from ..numbers import suffix_of
from ..times import is_time
from .rows import Row, recurring, unseen

_MIN_ROWS = 5
_CERTAIN_RUN = 8
"""This many numbers are in order by chance in only one row of 20,160."""


def follow_pattern(row: Row, columns: list[int], below: list[Row], among_names: bool) -> bool:
    """Whether a row's numbers are years, dates, even steps or 0, 1, 2, unlike those below."""
    if not below:
        return False
    consecutive = list(row.texts.values()) == [str(number) for number in range(len(row.texts))]
    if consecutive and len(row.texts) > 1:  # as pandas names columns, after a blank over its index
        certain = len(row.texts) > 3 or (min(row.texts) == 1 and below[0].first == "0")
        certain = certain or (len(row.texts) > 2 and any(_unlike(row, o, columns) for o in below))
        return certain and all(other.texts != row.texts for other in below)
    for matches in (_years, _dates, _steps):
        if matches(row, columns) and not any(matches(other, columns) for other in below):
            unlike = all(_unlike(row, other, columns) for other in below[:10])
            only_column = len(columns) == 1 and not (row.words and not recurring(row, below))
            return among_names or (unlike and not only_column)
    return False


def stand_out(row: Row, columns: list[int], below: list[Row]) -> bool:
    """Whether a row's numbers differ from those below in how they are written, or in order."""
    if not below:
        return False
    if all(_is_written_otherwise(row, i, below) for i in columns):
        return True
    if len(columns) < 2:
        return False
    named = bool(unseen(row, below)) or any(i in below[0].numbers for i in row.words)
    if are_counted(row, columns):
        if any(are_counted(other, columns) for other in below):
            return False
        return named or (len(columns) > 2 and _are_apart(row, columns, below))
    values = _values(row, columns)
    if _years(row, columns) and len(set(values)) == len(values):
        in_order = values in (sorted(values), sorted(values, reverse=True))
        beside_name = bool(row.words) and not recurring(row, below)
        alone = not any(_years(other, columns) for other in below)
        return in_order and alone and (beside_name or len(columns) > 2)
    if len(columns) < 3 or not are_ordered(row, columns, below):
        return False
    return named or len(columns) >= _CERTAIN_RUN or _are_apart(row, columns, below)


def are_counted(row: Row, columns: list[int]) -> bool:
    """Whether the cells are 0, 1, 2 and so on, or 1, 2, 3."""
    cells = [row.texts.get(i) for i in columns]
    first = int(cells[:1] == ["1"])
    return len(cells) > 1 and cells == [str(first + step) for step in range(len(cells))]


def are_ordered(row: Row, columns: list[int], below: list[Row]) -> bool:
    """Whether the numbers rise, or many of them fall, as they do in few of the rows below."""

    def direction(other: Row) -> int:
        values = _values(other, columns)
        signs = {(second > first) - (second < first) for first, second in pairwise(values)}
        return signs.pop() if len(signs) == 1 and len(values) == len(columns) else 0

    ours = direction(row)
    if ours == 0 or (ours < 0 and len(columns) < _CERTAIN_RUN):
        return False
    n_alike = sum(direction(other) == ours for other in below)
    return n_alike == 0 if len(columns) >= _CERTAIN_RUN else 4 * n_alike <= 3 * len(below)


def _is_written_otherwise(row: Row, column: int, below: list[Row]) -> bool:
    """Whether a cell is quoted, a date, a time or has a suffix, over plain numbers."""

    def is_plain(other: Row) -> bool:
        text = other.texts[column]
        return not (column in other.quoted or suffix_of(text) or is_date(text) or is_time(text))

    return not is_plain(row) and all(is_plain(o) for o in below if column in o.numbers)


def _are_apart(row: Row, columns: list[int], below: list[Row]) -> bool:
    """Whether most of the numbers are whole over fractions, or far outside their column's range."""
    n_apart = 0
    for i in columns:
        values = [value for other in below for value in _values(other, [i])]
        if len(values) < _MIN_ROWS:
            continue
        low, high, value = min(values), max(values), float(row.texts[i])
        fractions = sum(not other.is_integer() for other in values) >= 0.8 * len(values)
        far = not low - (high - low) <= value <= high + (high - low)
        n_apart += far or (fractions and row.texts[i].isdigit())
    return n_apart > 0.75 * len(columns)


def _values(row: Row, columns: list[int]) -> list[float]:
    return [value for i in columns if (value := parse_number(row.texts.get(i, ""))) is not None]


def _years(row: Row, columns: list[int]) -> bool:
    return all(re.fullmatch(r"(18|19|20)\d\d", row.texts.get(i, "")) for i in columns)


def _dates(row: Row, columns: list[int]) -> bool:
    return all(is_date(row.texts.get(i, "")) for i in columns)


def _steps(row: Row, columns: list[int]) -> bool:
    values = _values(row, columns)
    steps = {round(second - first, 9) for first, second in pairwise(values)}
    return len(values) == len(columns) >= 5 and len(steps) == 1 and min(steps) > 0


def _unlike(row: Row, other: Row, columns: list[int]) -> bool:
    """Whether another row's numbers differ from this one's in having fractions, or in length."""
    cells = [(row.texts[i], other.texts[i]) for i in columns if i in other.numbers]
    return not cells or any(
        not theirs.isdigit() or abs(len(ours) - len(theirs)) > 1 for ours, theirs in cells
    )
