"""Find a table's column names, its first data row and its width, from its first records."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ...names import fold_case
from ..records import Record
from .header import could_be_names, find_header
from .row_names import has_row_names
from .rows import Body, Row, as_rows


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


def find_layout(
    head: Sequence[Record],
    quoted: Mapping[int, set[int]],
    header: int | str,
    expected: Sequence[Column],
    legacy: bool,
) -> Layout:
    """Find the header and the first data row from the first records.

    `header` is the value of data.header. `expected` lists the columns that the table should have.
    """
    rows = as_rows(head, quoted)
    body = Body(rows)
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
        at = find_header(rows, body, legacy)

    if at is None:
        start = next((i for i, row in enumerate(rows) if not body.is_title(row)), 0)
        notes = (*_skipped(rows[:start]), "No header: every row is data.")
        line = rows[start].line
        doubt = f"Line {line} is read as data. If it names the columns, set data.header = {line}."
        in_doubt = (
            header == "auto" and not expected and could_be_names(rows[start], rows[start + 1 :])
        )
        return Layout(None, start, body.length, body.numeric, notes, (doubt,) * in_doubt)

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
    if has_row_names(names, rows[start:]):
        names = ["", *names]
        warnings.append("The header is one name short, so the first column is taken as row names.")
    extents = sorted(row.extent for row in rows[start:]) or [0]
    width = max(
        len(names) - len(rows[at].cells) + rows[at].extent,
        extents[len(extents) // 2],
    )
    width = min(width, len(names))
    return Layout(names[:width], start, width, body.numeric, _skipped(rows[:at]), tuple(warnings))


def _skipped(rows: list[Row]) -> tuple[str, ...]:
    return (f"Skipped {count(len(rows), 'line')} above the table.",) if rows else ()
