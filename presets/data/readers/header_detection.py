"""Find a table's header and footer among the titles, notes and totals around it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ..names import fold_case, format_names, parse_number
from .cells import MISSING_NUMBER
from .csv_reader import Record
from .dates import is_date
from .numbers import is_number

_UNIT = re.compile(
    r"[(\[].*[)\]]|:?-+:?|[%°$€£].{0,3}|[kcmµμn]?[mgslwvj][²³23]?|\w{1,4}/\w{1,4}"
    r"|units?|usd|eur|gbp|years?|days?|hours?|min|sec|h|lbs?|ft|in|k?pa|k?hz|kwh|ppm"
)
_RULE = re.compile(r":?-+:?")
_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale|sum|summe|gesamt|average|mean)( \w+)?:?")
_FOOTNOTE = re.compile(
    r"#\D|\*|©|```|(data )?(sources?|notes?|quelle|fuente)\b ?:|(gener|export)\w* "
)


@dataclass(frozen=True)
class Row:
    line: int
    cells: list[str]
    after_gap: bool

    @cached_property
    def texts(self) -> dict[int, str]:
        """The cells that are not blank, by column."""
        return {i: text for i, cell in enumerate(self.cells) if (text := fold_case(cell))}

    @cached_property
    def numbers(self) -> set[int]:
        return {i for i, text in self.texts.items() if is_number(self.cells[i]) or is_date(text)}

    @cached_property
    def words(self) -> set[int]:
        return {i for i, text in self.texts.items() if text not in MISSING_NUMBER} - self.numbers

    @property
    def first(self) -> str:
        return next(iter(self.texts.values()), "")

    @property
    def extent(self) -> int:
        return max(self.texts, default=-1) + 1


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    start: int
    """How many records come before the data."""
    width: int
    numeric: set[int]
    """The columns that hold numbers or dates, judging by the first rows."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def _as_rows(records: Sequence[Record]) -> list[Row]:
    rows, expected = [], records[0][0]
    for line, cells in records:
        rows.append(Row(line, cells, line > expected))
        expected = line + 1 + "".join(cells).count("\n")
    return rows


def find_layout(head: Sequence[Record], header: int | str, expected: Sequence[Column]) -> Layout:
    """Find the header and the first data row from the first records.

    `header` is the value of data.header. `expected` lists the columns that the table should have.
    """
    rows = _as_rows(head)
    body = _Body(rows)
    wanted = {fold_case(column.name) for column in expected}
    labels = {fold_case(label) for column in expected for label in column.categories}
    named = [len(wanted.intersection(row.texts.values())) for row in rows]
    best = named.index(max(named))
    at: int | None
    if isinstance(header, int):
        at = next((i for i, row in enumerate(rows) if row.line == header), None)
        if at is None:
            raise InputError(f"data.header is {header}, and no row starts on that line. Fix it.")
    elif header == "none":
        at = None
    elif named[best] and (named[best] == len(wanted) or not rows[best].numbers):
        at = best
    elif labels.intersection(rows[0].texts.values()):
        at = None
    else:
        at = _find_header(rows, body)

    if at is None:
        start = next((i for i, row in enumerate(rows) if not body.is_title(row)), 0)
        notes = (*_skipped(rows[:start]), "No header: every row is data.")
        return Layout(None, start, body.length, body.numeric, notes)

    names, start, warnings = rows[at].cells, at + 1, []
    if start + 1 < len(rows) and body.is_units(rows[start]):
        warnings.append(f"Line {rows[start].line} is taken as units, not data.")
        start += 1
    if header == "auto" and rows[at].numbers and not rows[at].words:
        warnings.append(
            f"The numbers on line {rows[at].line} are taken as column names. "
            "If they are data, set data.header = none."
        )
    if header == "auto" and at and not rows[at].after_gap and body.is_names(rows[at - 1]):
        above = rows[at - 1].line
        warnings.append(
            f"Line {rows[at].line} is taken as the column names. "
            f"If line {above} has them, set data.header = {above}."
        )
    if names[0] == "#" and len(names) == body.length + 1:  # NumPy's "# x y", split at its spaces
        names = names[1:]
    if _has_row_names(names, rows[start:]):
        names = ["", *names]
        warnings.append("The header is one name short, so the first column is taken as row names.")
    extents = sorted(row.extent for row in rows[start:]) or [0]
    width = max(
        len(names) - len(rows[at].cells) + rows[at].extent,
        extents[len(extents) // 2],
    )
    width = min(width, len(names))
    return Layout(names[:width], start, width, body.numeric, _skipped(rows[:at]), tuple(warnings))


def find_footer(tail: Sequence[Record], layout: Layout) -> int:
    """Count the last records that are footnotes or totals."""
    rows = _as_rows(tail)
    end = len(rows)
    while end > 1 and _is_footer(rows[end - 1], rows[: end - 1], layout):
        end -= 1
    return len(rows) - end


def is_comment(cells: list[str], layout: Layout) -> bool:
    """Whether a record inside the table is a # comment and not a row."""
    first = cells[0]
    if not first.startswith("#") or fold_case(first) in MISSING_NUMBER:
        return False
    return len(cells) < layout.width or (0 in layout.numeric and first.startswith("# "))


def _is_footer(row: Row, above: list[Row], layout: Layout) -> bool:
    if not row.words:
        return False
    column = min(row.words)
    if any(other.texts.get(column) == row.texts[column] for other in above):
        return False
    if _TOTAL.fullmatch(row.texts[column]) and (len(row.words) == 1 or row.after_gap):
        # As a class or a category, "average" stands among others that repeat.
        others = [other.texts.get(column) for other in above]
        return column == min(row.texts) and (
            "total" in row.first or column in layout.numeric or len(set(others)) == len(others)
        )
    if column != min(row.texts):
        return False
    if _FOOTNOTE.match(row.first) and (len(row.texts) < layout.width or column in layout.numeric):
        return True
    set_apart = row.after_gap or any(other.after_gap and not other.numbers for other in above[-5:])
    if len(row.texts) == 1:
        sentence = " " in row.first and layout.width > 1
        short = len(row.cells) < layout.width
        out_of_place = sentence and (short or column in layout.numeric)
        return out_of_place or (set_apart and layout.width > 1)
    misplaced = bool(row.words & layout.numeric)
    prose = bool(layout.numeric) and not row.numbers and row.first.count(" ") > 1
    if set_apart:
        return misplaced or prose or len(row.cells) < layout.width
    return misplaced and prose


class _Body:
    """The typical width and column types of the data rows, estimated well below the top."""

    def __init__(self, rows: list[Row]) -> None:
        wide = [
            row for row in rows if len(row.texts) > 1 and not _FOOTNOTE.match(row.first)
        ] or rows
        lengths = Counter(len(row.cells) for row in reversed(wide))
        self.length = lengths.most_common(1)[0][0]
        full_width = [row for row in wide if len(row.cells) == self.length]
        self.rows = full_width[len(full_width) // 2 :]
        numbers = Counter(i for row in self.rows for i in row.numbers)
        words = Counter(i for row in self.rows for i in row.words)
        self.numeric = {i for i, n_times in numbers.items() if n_times >= words[i]}
        self.used = len({i for row in self.rows for i in row.texts})

    def is_sparse(self, row: Row) -> bool:
        return (
            2 * len(row.texts) <= self.used
            or len(row.cells) < min(self.length, self.used)
            or (row.first.startswith(("#", "```")) and row.first != "#" and bool(row.words))
        )

    def is_data(self, row: Row) -> bool:
        return bool(row.numbers & self.numeric) and not row.words & self.numeric

    def is_title(self, row: Row) -> bool:
        if len(row.cells) < self.length:
            return self.is_sparse(row) and min(row.texts, default=0) not in row.numbers
        sparse_data = self.is_data(row) or _recurring(row, self.rows)
        return self.is_sparse(row) and bool(row.words) and not sparse_data

    def is_names(self, row: Row) -> bool:
        """Whether the row has words where the data rows have numbers."""
        named = row.words & self.numeric
        return bool(named) and not row.numbers & self.numeric and not self.is_sparse(row)

    def is_units(self, row: Row) -> bool:
        units = {i for i, text in row.texts.items() if _UNIT.fullmatch(text)}
        if len(row.cells) > 1 and all(_RULE.fullmatch(text) for text in row.texts.values()):
            return True
        filled = row.words & self.numeric
        if row.numbers - units or not filled:
            return False
        return 2 * len(filled & units) >= len(filled) and (len(filled) > 1 or row.words <= units)


def _find_header(rows: list[Row], body: _Body) -> int | None:
    at = _after_titles(rows, body)
    row = rows[at]
    if _names_columns(row, rows[at + 1 :], body):
        # Of several rows of words, such as group names over column names, the last is the header.
        for below in rows[at + 1 : -1]:
            upper = rows[at].texts
            certain = (
                below.after_gap or len(body.numeric) > 1 or len(set(upper.values())) < body.used
            )
            if not (certain and body.is_names(below)) or body.is_units(below):
                break
            if len(below.words) < len(set(upper.values())) and not below.after_gap:
                break
            at += 1
        return at
    # The header may have been skipped as too sparse: "# x,y", or one that lacks names.
    for at in range(at - 1, -1, -1):  # noqa: B020
        row = rows[at]
        if body.is_data(row) or body.is_units(row) or _recurring(row, rows[at + 1 :]):
            continue
        several = len(row.words) > 1 or (bool(row.words) and 0 not in row.texts)
        if row.first.startswith("#"):
            several = len(row.cells) in (body.length, body.length + 1) and several
        apart = rows[at + 1].after_gap and len(row.cells) != body.length
        return at if several and not apart else None
    return None


def _after_titles(rows: list[Row], body: _Body) -> int:
    at = next((i for i, row in enumerate(rows) if not body.is_sparse(row)), 0)
    # Details such as "Exported,2024-05-01" are as wide as a narrow table, but stand apart from it.
    for index, (above, row) in enumerate(pairwise(rows[at:-1]), at + 1):
        if (
            0 not in above.words
            or (len(above.texts) > 2 and not body.is_sparse(above))
            or index > 20
        ):
            break
        names = body.is_names(row) or not (body.numeric or _recurring(row, rows[index + 1 :]))
        if row.after_gap and names and not body.is_sparse(row) and row.texts != rows[at].texts:
            return index if body.numeric or len(above.texts) < len(row.texts) else at
    return at


def _names_columns(row: Row, below: list[Row], body: _Body) -> bool:
    if not body.numeric:
        recurring = _recurring(row, below)
        if 0 < 2 * recurring < len(row.texts):
            raise _ambiguous_header(row)
        return not recurring
    words, numbers = row.words & body.numeric, sorted(row.numbers & body.numeric)
    if not numbers:
        return bool(words) or (
            bool(row.words) and not _recurring(row, below) and not _has_blanks(row)
        )
    if _are_labels(row, numbers, below, bool(words)) or len(words) > len(numbers):
        return True
    if words and not (below and body.is_names(below[0])):
        raise _ambiguous_header(row)
    return bool(words)


def _has_blanks(row: Row) -> bool:
    return len(row.words) < len(row.cells)


def _are_labels(row: Row, columns: list[int], below: list[Row], among_names: bool) -> bool:
    """Whether a row's numbers are column names, such as years, dates, wavelengths or 0, 1, 2."""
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
            only_column = len(columns) == 1 and not (row.words and not _recurring(row, below))
            return among_names or (unlike and not only_column)
    return False


def _years(row: Row, columns: list[int]) -> bool:
    return all(re.fullmatch(r"(18|19|20)\d\d", row.texts.get(i, "")) for i in columns)


def _dates(row: Row, columns: list[int]) -> bool:
    return all(is_date(row.texts.get(i, "")) for i in columns)


def _steps(row: Row, columns: list[int]) -> bool:
    values = [value for i in columns if (value := parse_number(row.texts.get(i, ""))) is not None]
    steps = {round(second - first, 9) for first, second in pairwise(values)}
    return len(values) == len(columns) >= 5 and len(steps) == 1 and min(steps) > 0


def _unlike(row: Row, other: Row, columns: list[int]) -> bool:
    """Whether another row's numbers differ from this one's in having fractions, or in length."""
    cells = [(row.texts[i], other.texts[i]) for i in columns if i in other.numbers]
    return not cells or any(
        not theirs.isdigit() or abs(len(ours) - len(theirs)) > 1 for ours, theirs in cells
    )


def _recurring(row: Row, below: list[Row]) -> int:
    """Count a row's words that occur again in their own columns, as column names would not."""
    others = [other for other in below if other.texts != row.texts]
    return sum(any(other.texts.get(i) == row.texts[i] for other in others) for i in row.words)


def _has_row_names(names: list[str], data: list[Row]) -> bool:
    """Whether the header lacks a cell over a first column of row names, as R writes it."""
    if len(data) < 3 or any(row.extent != len(names) + 1 for row in data[:3]):
        return False
    firsts = [row.cells[0].strip() for row in data]
    counted = firsts == [str(number) for number in range(1, len(data) + 1)]
    return counted or (all(0 in row.words for row in data) and len(set(firsts)) == len(firsts))


def _skipped(rows: list[Row]) -> tuple[str, ...]:
    return (f"Skipped {count(len(rows), 'line')} above the table.",) if rows else ()


def _ambiguous_header(row: Row) -> InputError:
    return InputError(
        f"Line {row.line} could be column names or data: {format_names(row.cells, 4)}. "
        f"Set data.header = {row.line} or none."
    )
