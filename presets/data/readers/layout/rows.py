"""The records at either end of a table, and what its data rows typically look like."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...names import fold_case
from ..cells import MISSING_NUMBER
from ..dates import is_date
from ..numbers import is_number
from ..records import Record
from ..times import is_time

_UNIT = re.compile(
    r"[(\[].*[)\]]|:?-+:?|[%°$€£].{0,3}|[kcmµμn]?[mgslwvj][²³23]?|\w{1,4}/\w{1,4}"
    r"|units?|usd|eur|gbp|years?|days?|hours?|min|sec|h|lbs?|ft|in|k?pa|k?hz|kwh|ppm"
)
_RULE = re.compile(r":?-+(\+-+)*:?")
FOOTNOTE = re.compile(
    r"#\D|\*|©|```|(data )?(sources?|notes?|quelle|fuente)\b ?:|(gener|export)\w* "
)
_MIN_ROWS = 5


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    after_gap: bool
    """A blank line comes before it."""
    quoted: Collection[int] = ()
    """The columns in which a number is quoted as text."""

    @cached_property
    def texts(self) -> dict[int, str]:
        """The cells that are not blank, by column."""
        return {i: text for i, cell in enumerate(self.cells) if (text := fold_case(cell))}

    @cached_property
    def numbers(self) -> set[int]:
        """The columns that hold a number, a date or a time."""
        return {
            i
            for i, text in self.texts.items()
            if is_number(self.cells[i]) or is_date(text) or is_time(text)
        }

    @cached_property
    def words(self) -> set[int]:
        return {i for i, text in self.texts.items() if text not in MISSING_NUMBER} - self.numbers

    @cached_property
    def units(self) -> set[int]:
        """The columns whose cell could be a unit, such as kg or (cm)."""
        return {i for i, text in self.texts.items() if _UNIT.fullmatch(text)}

    @property
    def first(self) -> str:
        return next(iter(self.texts.values()), "")

    @property
    def extent(self) -> int:
        """The number of cells up to the last that is not blank."""
        return max(self.texts, default=-1) + 1


def as_rows(records: Sequence[Record], quoted: Mapping[int, set[int]]) -> list[Row]:
    rows, expected = [], records[0][0]
    for line, cells in records:
        rows.append(Row(line, cells, line > expected, quoted.get(line, ())))
        expected = line + 1 + "".join(cells).count("\n")
    return rows


class Body:
    """The typical width and column types of the data rows, estimated well below the top.

    `length` is their usual number of cells, `n_filled` counts the columns that are not empty, and
    `numeric` lists those that mostly hold numbers, dates or times.
    """

    def __init__(self, rows: list[Row]) -> None:
        wide = [row for row in rows if len(row.texts) > 1 and not FOOTNOTE.match(row.first)] or rows
        lengths = Counter(len(row.cells) for row in reversed(wide))
        self.length = lengths.most_common(1)[0][0]
        full_width = [row for row in wide if len(row.cells) == self.length]
        self.rows = full_width[len(full_width) // 2 :]
        numbers = Counter(i for row in self.rows for i in row.numbers)
        words = Counter(i for row in self.rows for i in row.words)
        self.numeric = {i for i, n_times in numbers.items() if n_times >= words[i]}
        self.n_filled = len({i for row in self.rows for i in row.texts})

    def is_sparse(self, row: Row) -> bool:
        """Whether the row has too few cells to be one of the table's, or is a comment."""
        return (
            2 * len(row.texts) <= self.n_filled
            or len(row.cells) < min(self.length, self.n_filled)
            or (row.first.startswith(("#", "```")) and row.first != "#" and bool(row.words))
        )

    def is_data(self, row: Row) -> bool:
        return bool(row.numbers & self.numeric) and not row.words & self.numeric

    def is_title(self, row: Row) -> bool:
        if len(row.cells) < self.length:
            return self.is_sparse(row) and min(row.texts, default=0) not in row.numbers
        sparse_data = self.is_data(row) or recurring(row, self.rows)
        return self.is_sparse(row) and bool(row.words) and not sparse_data

    def is_names(self, row: Row) -> bool:
        """Whether the row has words where the data rows have numbers."""
        named = row.words & self.numeric
        return bool(named) and not row.numbers & self.numeric and not self.is_sparse(row)

    def is_units(self, row: Row) -> bool:
        """Whether the row holds the columns' units, or is a rule of dashes."""
        if self.length > 1 and all(_RULE.fullmatch(text) for text in row.texts.values()):
            return len(row.cells) > 1 or "+" in row.first
        units, filled = row.units, row.words & self.numeric
        if row.numbers - units or not filled:
            return False
        return 2 * len(filled & units) >= len(filled) and (len(filled) > 1 or row.words <= units)


def recurring(row: Row, below: list[Row]) -> int:
    """Count a row's words that occur again in their own columns, as column names would not."""
    others = [other for other in below if other.texts != row.texts]
    return sum(any(other.texts.get(i) == row.texts[i] for other in others) for i in row.words)


def unseen(row: Row, below: list[Row]) -> int:
    """Count a row's words that stand over a column of repeated labels, and are none of them."""
    others = [other for other in below if other.texts != row.texts]
    n_unseen = 0
    for i in row.words:
        labels = Counter(other.texts[i] for other in others if i in other.words)
        repeated = labels.total() >= _MIN_ROWS and min(labels.values()) > 1
        n_unseen += repeated and row.texts[i] not in labels
    return n_unseen
