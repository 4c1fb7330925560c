"""Tell the quotes that enclose cells from those that are part of the text."""

import csv
import re
from collections.abc import Sequence
from contextlib import suppress

from fitscope.solvers.common.errors import InputError

from ..names import parse_number
from .dialect import Dialect

_MARK = "\ue000"  # a private-use character


class QuoteError(InputError):
    """The text does not fit a dialect's quoting, and may fit another's."""


def unclosed_quote(line: int) -> QuoteError:
    return QuoteError(
        f"Line {line:,} has a quote that does not close at the end of its cell, or a cell of over "
        f'{csv.field_size_limit():,} characters. Close it, and write "" for a quote inside; or set '
        "data.quote = none if quotes are part of the text."
    )


def joins_rows(cells: list[str], width: int, dialect: Dialect) -> bool:
    """Whether a record of several lines is whole rows, which two stray quotes have joined."""
    lines = filter(None, re.split("[\r\n]", dialect.separator.join(cells)))
    rows = [line.split(dialect.separator) for line in lines]
    if width < 2 or len(rows) < 2 or any(len(row) != width for row in rows):
        return False
    if len(cells) != width or dialect.separator == "\t" or dialect.quote != '"':
        return True
    return any(None not in map(parse_number, column) for column in zip(*rows, strict=True))


def are_text(quote: str, columns: Sequence[str], separator: str) -> bool:
    """Whether a quote that was kept in these columns is text, and not quoting with a mistake."""
    mark = re.escape(quote)
    for text in columns:
        enclosed = re.findall(f"(?m)^ *{mark}(.*){mark} *$", text)
        n_filled = len(re.findall(r"(?m)^.", text)) if enclosed else 1
        if len(enclosed) >= 0.8 * n_filled or any(parse_number(c) is not None for c in enclosed):
            return False
    if quote != '"' or separator == "\t":
        return True
    # In a CSV file, a quote that only ever opens a cell was meant to be closed.
    return any(re.search(f"[^\n]{mark}", text) for text in columns)


def quoted_numbers(head: list[str], dialect: Dialect) -> dict[int, set[int]]:
    """Return, by line, the columns in which a number is quoted, if other numbers are bare.

    R and some other programs quote exactly what they hold to be text.
    """
    if not dialect.quote:
        return {}
    mark = re.escape(dialect.quote)
    opening = re.compile(f"{mark}(?=-?[0-9.]+{mark})")
    if not any(map(opening.search, head)):
        return {}
    reader = dialect.reader(opening.sub(dialect.quote + _MARK, text) for text in head)
    quoted, any_bare, line = {}, False, 1
    with suppress(csv.Error):
        for cells in reader:
            quoted[line] = {i for i, cell in enumerate(cells) if cell.startswith(_MARK)}
            any_bare = any_bare or any(parse_number(cell) is not None for cell in cells)
            line = reader.line_num + 1
    return quoted if any_bare else {}
