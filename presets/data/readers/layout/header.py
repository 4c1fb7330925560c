"""Choose the row that names the columns, among the titles and notes above a table."""

from itertools import pairwise

from fitscope.solvers.common.errors import InputError

from ...names import format_names
from .numeric_names import are_counted, follow_pattern, stand_out
from .row_names import is_over_row_names
from .rows import Body, Row, recurring, unseen


def find_header(rows: list[Row], body: Body, legacy: bool) -> int | None:
    """Return the index of the header, or None if there is none."""
    at = _after_titles(rows, body)
    for index, row in enumerate([] if legacy else rows[: at + 1]):
        if is_over_row_names(row, rows[index + 1 :], body):
            return index
    row, rest = rows[at], rows[at + 1 :]
    if not (legacy or body.numeric) and _is_frequent(row, rest):
        return None
    if (not legacy and _is_unlike_data(row, rest, body)) or _names_columns(row, rest, body):
        # Of several rows of words, such as group names over column names, the last is the header.
        for below in rows[at + 1 : -1]:
            upper = rows[at].texts
            certain = (
                below.after_gap or len(body.numeric) > 1 or len(set(upper.values())) < body.n_filled
            )
            if not (certain and body.is_names(below)):
                break
            # Under a merged name, min beside max is a name, although it is a unit too.
            is_grouped = not legacy and len(set(upper.values())) < len(upper)
            if body.is_units(below) and not (is_grouped and below.words - below.units):
                break
            if len(below.words) < len(set(upper.values())) and not below.after_gap:
                break
            if not legacy and 2 * recurring(below, rows[at + 2 :]) > len(below.words):
                break  # a data row with a word among its numbers
            at += 1
        return at
    return _sparse_header(rows, at, body)


def _sparse_header(rows: list[Row], start: int, body: Body) -> int | None:
    """Find a header among the rows that were skipped as titles: "# x,y", or one with gaps."""
    for at in reversed(range(start)):
        row = rows[at]
        if body.is_data(row) or body.is_units(row) or recurring(row, rows[at + 1 :]):
            continue
        several = len(row.words) > 1 or (bool(row.words) and 0 not in row.texts)
        if row.first.startswith("#"):
            several = len(row.cells) in (body.length, body.length + 1) and several
        apart = rows[at + 1].after_gap and len(row.cells) != body.length
        return at if several and not apart else None
    return None


def could_be_names(row: Row, below: list[Row]) -> bool:
    """Whether a first row that is read as data has some sign of being a header."""
    counted = not row.words and are_counted(row, sorted(row.numbers))
    return (
        counted
        or 2 * unseen(row, below) > len(row.words)
        or 0 < unseen(row, below) == recurring(row, below)
    )


def _after_titles(rows: list[Row], body: Body) -> int:
    """Return the index of the first row that is no title or export detail."""
    at = next((i for i, row in enumerate(rows) if not body.is_sparse(row)), 0)
    # Details such as "Exported,2024-05-01" are as wide as a narrow table, but stand apart from it.
    for index, (above, row) in enumerate(pairwise(rows[at:-1]), at + 1):
        if (
            0 not in above.words
            or (len(above.texts) > 2 and not body.is_sparse(above))
            or index > 20
        ):
            break
        names = body.is_names(row) or not (body.numeric or recurring(row, rows[index + 1 :]))
        if row.after_gap and names and not body.is_sparse(row) and row.texts != rows[at].texts:
            return index if body.numeric or len(above.texts) < len(row.texts) else at
    return at


def _is_frequent(row: Row, below: list[Row]) -> bool:
    """Whether a whole row recurs more often than the header of joined files would."""
    n_copies = sum(other.texts == row.texts for other in below)
    return n_copies > 1 and 5 * n_copies > len(below)


def _is_unlike_data(row: Row, below: list[Row], body: Body) -> bool:
    """Whether a row is a header by its values, although its cells may have the data's types."""
    if numbers := sorted(row.numbers & body.numeric):
        return stand_out(row, numbers, below)
    return 2 * unseen(row, below) > len(row.words)


def _names_columns(row: Row, below: list[Row], body: Body) -> bool:
    """Whether a row is a header by its types. Raise an error if it is half like the data."""
    if not body.numeric:
        n_recurring = recurring(row, below)
        if 0 < 2 * n_recurring < len(row.texts):
            raise _ambiguous_header(row)
        return not n_recurring
    words, numbers = row.words & body.numeric, sorted(row.numbers & body.numeric)
    if not numbers:
        return bool(words) or (
            bool(row.words) and not recurring(row, below) and not _has_blanks(row)
        )
    if follow_pattern(row, numbers, below, bool(words)) or len(words) > len(numbers):
        return True
    if words and not (below and body.is_names(below[0])):
        if 2 * recurring(row, below) > len(row.words):
            return False
        raise _ambiguous_header(row)
    return bool(words)


def _has_blanks(row: Row) -> bool:
    return len(row.words) < len(row.cells)


def _ambiguous_header(row: Row) -> InputError:
    return InputError(
        f"Line {row.line} could be column names or data: {format_names(row.cells, 4)}. "
        f"Set data.header = {row.line} or none."
    )
