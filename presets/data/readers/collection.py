"""Collect records of text into columns, checking that every row has the same width."""

from array import array
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Section

from ..names import clean_text
from .cells import join_cells
from .grid import Grid, GridColumn, distinct_names
from .layout.detection import Layout, find_layout
from .layout.footer import find_footer, is_comment
from .limits import check_size
from .records import Batch, Record, Records, RowShape, extend_lines, in_chunks, in_lists
from .request import Request

if TYPE_CHECKING:
    import polars as pl

_HEAD, _TAIL = 80, 30
"""How many rows are examined at each end. A very wide table has fewer examined at the top."""
_WIDE = 1000
_BATCH_CELLS = 4000  # few enough to stay in the processor's cache


def record_grids(records: Records, request: Request) -> Iterator[Grid]:
    """Yield the table among the records: whole, or in chunks that all have the same columns."""
    keys = request.keys
    header = keys["header"]
    above = header if isinstance(header, int) else 0
    head = list(islice(records.rows, above + _HEAD))
    if not head:
        raise InputError("The file is empty. Check how it was saved.")
    widest = max(len(cells) for _, cells in head)
    check_size(columns=widest)
    _check_separator(head, records.separator, keys)
    layout = find_layout(
        head[: above + (_HEAD if widest < _WIDE else _HEAD // 5)],
        records.quoted,
        header,
        request.expected,
        request.legacy,
        keys["names"],
    )
    given = [clean_text(name) for name in layout.header or [""] * layout.width]
    if given[0].startswith("# ") and len(given[0]) > 2:  # as NumPy writes a header
        given[0] = given[0][2:]
    has_header = layout.header is not None
    keeps_empty = len(keys["names"]) == layout.width and not has_header

    notes, warnings = (records.note, *layout.notes), list(layout.warnings)
    names: dict[int, str] = {}
    batches = _without_footer(_batches(head, records, layout), layout, warnings)
    for chunk in in_chunks((_data_rows(batch, layout) for batch in batches), request.max_cells):
        lines, cells = _by_column(chunk, layout.width, records, request)
        if not names:
            kept = [
                index
                for index, name in enumerate(given)
                if name or keeps_empty or not GridColumn(name, cells[index], lines).is_blank()
            ]
            distinct, renamed = distinct_names([given[index] for index in kept])
            names = dict(zip(kept, distinct, strict=True))
            warnings += renamed
            if request.expected and not has_header and kept != list(range(len(kept))):
                warnings.append(
                    "Empty columns are skipped. To keep their places, add a line of names."
                )
        quoted = {index for line in lines[:_HEAD] for index in records.quoted.get(line, ())}
        columns = [GridColumn(name, cells[i], lines, i in quoted) for i, name in names.items()]
        unnamed = {name for index, name in names.items() if not given[index]}
        cells.clear()  # so that each column is freed as soon as it has a type
        yield Grid(columns, unnamed, has_header, records.separator, notes, tuple(warnings))
    if not names:
        raise InputError(
            "The table has column names and no rows. If that line is data, set data.header = none."
        )


def _by_column(
    batches: Iterable[Batch], width: int, records: Records, request: Request
) -> "tuple[array[int], list[str | pl.Series]]":
    lines = array("q")
    pieces: list[list[str | pl.Series]] = [[] for _ in range(width)]
    for batch in batches:
        extend_lines(lines, batch.lines)
        request.check_size(len(lines), width)
        for column, piece in zip(pieces, _columns_of(batch), strict=True):
            column.append(piece)
        request.progress("Reading rows", records.fraction_read())
    if not records.remainder:
        return lines, ["\n".join(map(str, pieces.pop(0))) for _ in range(width)]
    from .series import concatenated

    columns: list[str | pl.Series] = []
    while pieces:
        columns.append(concatenated(pieces.pop(0)))
        request.progress("Reading rows", records.fraction_read())
    return lines, columns


def _columns_of(batch: Batch) -> "Sequence[str | pl.Series]":
    if isinstance(batch.rows, list):
        return list(map(join_cells, zip(*batch.rows, strict=True)))
    return batch.rows.get_columns()


def _check_separator(head: list[Record], separator: str, keys: Section) -> None:
    """Refuse a table whose rows split evenly both at commas and at another separator."""
    for other in ";\t" if separator == "," and keys["separator"] == "auto" else "":
        n_times = {sum(cell.strip().count(other) for cell in cells) for _, cells in head}
        if len(n_times) == 1 and n_times != {0}:
            raise InputError(
                f"Every row, from line {head[0][0]}, splits evenly at both ',' and {other!r}. "
                f"Set data.separator = comma or {'tab' if other.isspace() else 'semicolon'}."
            )


def _batches(head: list[Record], records: Records, layout: Layout) -> Iterator[Batch]:
    first = [Batch.of(head[layout.start :])]
    if records.remainder:
        shape = RowShape(max(len(head[-1][1]), layout.width), layout.width, layout.header)
        return chain(first, records.remainder(shape))
    size = max(_BATCH_CELLS // layout.width, _TAIL)
    return chain(first, map(Batch.of, in_lists(records.rows, size)))


def _without_footer(
    batches: Iterable[Batch], layout: Layout, warnings: list[str]
) -> Iterator[Batch]:
    """Yield the batches, holding back the last rows until the footer has been found."""
    held: deque[Batch] = deque()
    n_held = 0
    for batch in batches:
        held.append(batch)
        n_held += len(batch.lines)
        while n_held - len(held[0].lines) >= _TAIL:
            n_held -= len(held[0].lines)
            yield held.popleft()
    if n_held > _TAIL:
        yield held[0].part(0, n_held - _TAIL)
        held[0] = held[0].part(n_held - _TAIL)
    tail = [record for batch in held for record in batch.records()]
    if tail and (footer := find_footer(tail, layout)):
        line, cells = tail[-footer]
        warnings.append(
            f"Skipped {count(footer, 'line')} below the table, from line {line:,}: "
            f"{clean_text(' '.join(cells))[:40]}"
        )
        del tail[-footer:]
    yield Batch.of(tail)


def _data_rows(batch: Batch, layout: Layout) -> Batch:
    """Drop comments and repeats of the header, as joined files have, and check each width."""
    if not isinstance(batch.rows, list):  # polars is given no block that has any
        return batch
    width, header = layout.width, layout.header
    rows = []
    for line, cells in batch.records():
        if "#" in cells[0] and is_comment(cells, layout):
            continue
        if len(cells) != width:
            _check_width(line, cells, layout)
            cells = cells[:width]
        if cells != header or not layout.header_may_repeat:
            rows.append((line, cells))
    return Batch.of(rows)


def _check_width(line: int, cells: list[str], layout: Layout) -> None:
    width = layout.width
    size = f"Line {line:,} has {count(len(cells), 'cell')}, and the table has {width:,} columns"
    if len(cells) < width:
        name = clean_text(layout.header[len(cells)]) if layout.header else ""
        raise InputError(
            f"{size}: it ends before column {name or len(cells) + 1}. Give every column a cell, "
            "even an empty one; or set data.separator or data.header if those were misread."
        )
    for index, cell in enumerate(cells[width:], width + 1):
        if cell.strip():
            raise InputError(
                f"{size}: column {index} holds {cell!r:.40}. Put quotes around a cell that holds "
                "the separator; or set data.separator or data.header if those were misread."
            )
