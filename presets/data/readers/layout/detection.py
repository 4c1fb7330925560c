"""Find a table's column names, its first data row and its width, from its first records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ...names import fold_case
from ..records import Record
from .header import could_be_names, find_header
from .row_names import has_row_names
from .rows import Body, Row, as_rows, recurring, unseen
from .second_header import could_continue_header, count_survey_rows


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
    header_may_repeat: bool = False
    """A row that equals the header is skipped, since it comes from joining files."""


def find_layout(
    head: Sequence[Record],
    quoted: Mapping[int, set[int]],
    header: int | str,
    expected: Sequence[Column],
    legacy: bool,
    given: Sequence[str] = (),
) -> Layout:
    """Find the header and the first data row from the first records.

    `header` is the value of data.header. `expected` lists the columns that the table should have,
    and `given` is data.names, which makes a header less likely.
    """
    rows = as_rows(head, quoted)
    body = Body(rows)
    n_survey_rows = 0 if legacy else count_survey_rows(rows)
    at: int | None
    if isinstance(header, int):
        at = next((i for i, row in enumerate(rows) if row.line == header), None)
        if at is None:
            raise InputError(f"data.header is {header}, and no row starts on that line. Fix it.")
    elif header == "none":
        at = None
    elif given and not expected:
        at = _header_despite_names(rows, body, given)
    else:
        at = 0 if n_survey_rows else _detect_header(rows, body, expected, legacy)

    is_guess = header == "auto" and not expected
    if at is None:
        return _without_header(rows, body, is_guess, bool(given))

    names, start = rows[at].cells, at + 1
    notes, warnings = list(_skipped(rows[:at])), []
    if at == 0 and n_survey_rows:
        notes.append(f"Skipped {count(n_survey_rows, 'row')} of survey details under the header.")
        start += n_survey_rows
    elif start + 1 < len(rows) and body.is_units(rows[start]):
        warnings.append(f"Line {rows[start].line} is taken as units, not data.")
        start += 1
    if header == "auto":
        warnings += _header_doubts(rows, at, body)
    if is_guess and not body.numeric:
        notes.append(f"Line {rows[at].line} names the columns; if not, set data.header = none.")
    if not expected and start < len(rows) and could_continue_header(rows[start], rows[start + 1 :]):
        line = rows[start].line
        warnings.append(
            f"Line {line} is unlike the rows below, and is read as data. "
            f"If it is part of the header, delete it or set data.header = {line}."
        )
    if names[0] == "#" and len(names) == body.length + 1:  # NumPy's "# x y", split at its spaces
        names = names[1:]
    if has_row_names(names, rows[start:]):
        names = ["", *names]
        warnings.append("The header is one name short, so the first column is taken as row names.")
    extents = sorted(row.extent for row in rows[start:]) or [0]
    n_named = len(names) - len(rows[at].cells) + rows[at].extent
    width = min(max(n_named, extents[len(extents) // 2]), len(names))
    is_unlike_labels = unseen(rows[at], rows[start:]) > 0 and not recurring(rows[at], rows[start:])
    may_repeat = bool(body.numeric) or (is_unlike_labels and not legacy)
    return Layout(
        names[:width], start, width, body.numeric, tuple(notes), tuple(warnings), may_repeat
    )


def _detect_header(
    rows: list[Row], body: Body, expected: Sequence[Column], legacy: bool
) -> int | None:
    """Find the header by the names and labels that are expected, or else by its looks."""
    names = [fold_case(column.name) for column in expected]
    wanted = set(names)
    labels = {fold_case(label) for column in expected for label in column.categories}
    n_named = [len(wanted.intersection(row.texts.values())) for row in rows]
    best = n_named.index(max(n_named))
    if n_named[best] and not rows[best].numbers:
        return best
    if n_named[best] == len(wanted) > 0:
        # Names such as 0, 1 and 2 may be values too. Then only the top row, in order, counts.
        are_values = not (legacy or rows[best].words) and sum(map(bool, n_named)) > 1
        in_order = [text for text in rows[best].texts.values() if text in wanted] == names
        if not are_values or (in_order and not any(map(body.is_data, rows[:best]))):
            return best
    if labels.intersection(rows[0].texts.values()):
        return None
    return find_header(rows, body, legacy)


def _header_despite_names(rows: list[Row], body: Body, given: Sequence[str]) -> int | None:
    """Find a header only on good evidence: it has the given names, or cannot be a data row."""
    wanted = set(map(fold_case, given))
    for at, row in enumerate(rows):
        if 2 * len(wanted & {row.texts[i] for i in row.words}) > len(wanted):
            return None if recurring(row, rows[at + 1 :]) == len(row.words) else at
    if body.numeric:
        return find_header(rows, body, legacy=False)
    at = next((i for i, row in enumerate(rows) if not body.is_title(row)), 0)
    below = rows[at + 1 :]
    return at if unseen(rows[at], below) and not recurring(rows[at], below) else None


def _without_header(rows: list[Row], body: Body, is_guess: bool, is_named: bool) -> Layout:
    start = next((i for i, row in enumerate(rows) if not body.is_title(row)), 0)
    notes, warnings = [*_skipped(rows[:start]), "No header: every row is data."], []
    line = rows[start].line
    doubt = f"Line {line} is read as data. If it names the columns, set data.header = {line}."
    if is_guess and could_be_names(rows[start], rows[start + 1 :]):
        warnings.append(doubt)
    elif is_guess and not body.numeric:  # among words alone, nothing proves it
        if not is_named:
            notes.append(doubt)
        elif not recurring(rows[start], rows[start + 1 :]):
            warnings.append(doubt)
    return Layout(None, start, body.length, body.numeric, tuple(notes), tuple(warnings))


def _header_doubts(rows: list[Row], at: int, body: Body) -> Iterator[str]:
    row = rows[at]
    if row.numbers and not row.words:
        yield (
            f"The numbers on line {row.line} are taken as column names. "
            "If they are data, set data.header = none."
        )
    if at and not row.after_gap and body.is_names(rows[at - 1]):
        above = rows[at - 1].line
        yield (
            f"Line {row.line} is taken as the column names. "
            f"If line {above} has them, set data.header = {above}."
        )


def _skipped(rows: list[Row]) -> tuple[str, ...]:
    return (f"Skipped {count(len(rows), 'line')} above the table.",) if rows else ()
