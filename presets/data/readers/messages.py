"""A file of messages alone, for a model that needs only one column of text.

Its commas and spaces separate nothing, and no line below its name is a footnote.
"""

import csv
import re
from array import array
from collections import deque
from collections.abc import Iterator
from itertools import dropwhile

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ..names import fold_case
from .cells import join_cells
from .dialect import ONE_COLUMN, Dialect
from .grid import Grid, GridColumn
from .records import Record, in_lists
from .request import Request
from .text import Text

_SAMPLE_LINES = 100
_TOP_LINES = 10
"""The name of the column may stand below a title, in so many lines."""
_QUOTED = re.compile(r'"(?:[^"]|"")*+(?:"|\Z)')
_CELL_BOUNDARY = re.compile(r"\t|[,;|](?! |$)")
"""In prose, a space follows a comma."""
_OUTER_CELL = re.compile(r"\t|^[\w.-]*[,;|](?! |$)|[,;|][\w-]+$")
"""A label or an identifier at either end. A few lines may have other boundaries by chance."""
_FEW_LINES = 5
_SPELLING = re.compile(r'[ _"-]')


def holds_only_messages(start: str, request: Request) -> bool:
    """Whether a text that starts so is the one column that is wanted, and no table."""
    name, header = request.message_column, request.keys["header"]
    lines = _filled(start)
    if not name or not lines or header not in ("auto", "none", 1):
        return False
    if _name_place(start, name) is not None:
        return True
    if header == 1 or any(_is_header(line, name) for line in lines[:_TOP_LINES]):
        return False
    rows = _filled(_QUOTED.sub("x", start))
    sign = _OUTER_CELL if len(rows) <= _FEW_LINES else _CELL_BOUNDARY
    return 2 * sum(bool(sign.search(row)) for row in rows) <= len(rows)


def message_grids(text: Text, request: Request) -> Iterator[Grid]:
    """Yield the messages: as the cells of a CSV file if they are quoted so, or else by the line."""
    name, warnings = request.message_column, []
    try:
        deque(_cells(text), maxlen=0)
        records = _cells(text)
    except csv.Error:
        records = ((line, [message]) for line, message in text.lines())
        warnings.append("The quotes are not those of a CSV file, so each line is one message.")
    place = _name_place(text.start, name)
    if place is None:
        warnings.append(f"The first line is not the name {name}, so it is read as a message.")
    else:
        rows = (record for record in records if record[1] != ["```"])  # the end of a Markdown fence
        records = dropwhile(lambda record: record[0] <= place + 1, rows)
        if place:
            warnings.append(f"Skipped {count(place, 'line')} above the name {name}.")
    chunk: list[Record] = []
    for chunk in in_lists(records, request.max_cells or text.content.size):
        request.check_size(len(chunk), 1)
        lines = array("q", [line for line, _ in chunk])
        column = GridColumn(name, join_cells([" ".join(cells) for _, cells in chunk]), lines)
        yield Grid([column], set(), True, "", (), tuple(warnings))
    if not chunk:
        raise InputError("The table has a column name and no rows. Add the messages below it.")


def _filled(text: str) -> list[str]:
    return [line for line in map(str.strip, text.split("\n")) if line][:_SAMPLE_LINES]


def _name_place(start: str, name: str) -> int | None:
    """Return the index of the line that is the column's name alone, if there is one."""
    lines = start.split("\n", _TOP_LINES)[:_TOP_LINES]
    return next((place for place, line in enumerate(lines) if _is_name(line, name)), None)


def _is_name(cell: str, name: str) -> bool:
    return _SPELLING.sub("", fold_case(cell)) == _SPELLING.sub("", fold_case(name))


def _is_header(line: str, name: str) -> bool:
    """Whether the name is one of a line's cells. Spaces separate them only if all are quoted."""
    return any(_is_name(cell, name) for cell in re.split(r'[,;|\t]|" +"', line))


def _cells(text: Text) -> Iterator[Record]:
    """Yield each message. An empty one in quotes counts, as pandas writes a missing value so."""
    lines = (text.decode(line) for block in text.blocks() for line in block.splitlines(True))
    reader, line = Dialect(ONE_COLUMN, '"').reader(t if t.strip() else "\n" for t in lines), 1
    for cells in reader:
        if cells:
            yield line, cells
        line = reader.line_num + 1
