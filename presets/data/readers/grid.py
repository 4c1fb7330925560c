"""Collect a table's records into columns of text, checking that every row has the same width."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Section

from ..loaded_data import Progress
from ..names import clean_text, format_names
from .cells import TextColumn
from .csv_reader import text_readings
from .layout.detection import Layout, find_layout
from .layout.footer import find_footer, is_comment
from .limits import check_size
from .other_formats import format_name, unsupported_format
from .quotes import QuoteError, are_text
from .records import Record, Records
from .workbook import is_workbook, workbook_records

_HEAD, _TAIL = 80, 30
"""How many rows are examined at each end. A very wide table has fewer examined at the top."""
_WIDE = 1000
_BATCH_CELLS = 4000  # few enough to stay in the processor's cache


@dataclass(frozen=True)
class Grid:
    columns: list[TextColumn]
    unnamed: set[str]
    """The names that were generated for columns without one."""
    has_header: bool
    separator: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]


def read_grid(
    content: bytes,
    keys: Section,
    progress: Progress,
    expected: Sequence[Column] = (),
    legacy: bool = False,
) -> Grid:
    """Read the cells of a file. `expected` lists the columns that it should have, if known.

    `legacy` applies the rules of models saved in format 1: a hidden sheet counts, a merged cell
    fills one cell, an escape is always dropped, and a header is recognised by its types alone.
    """
    if is_workbook(content):
        records = workbook_records(content, keys["sheet"], legacy)
        return _collect(records, keys, progress, expected, legacy)
    name = format_name(content) if keys["separator"] == "auto" else ""
    # The rows of an ARFF file are delimited text, which can often be read below its declarations.
    if name not in ("", "ARFF") and not legacy:
        raise unsupported_format(name)
    try:
        return _read_text(content, keys, progress, expected, legacy)
    except InputError:
        if name:
            raise unsupported_format(name) from None
        raise


def _read_text(
    content: bytes, keys: Section, progress: Progress, expected: Sequence[Column], legacy: bool
) -> Grid:
    """Read the text in the first dialect whose quotes fit all of it."""
    errors: list[InputError] = []
    for records in text_readings(content, keys, legacy):
        try:
            grid = _collect(records, keys, progress, expected, legacy)
        except InputError as error:
            if not errors and not isinstance(error, QuoteError):
                raise
            errors.append(error.with_traceback(None))
            continue
        texts = [column.text for column in grid.columns]
        texts.append("\n".join(column.name for column in grid.columns))
        if not records.literal_quote or are_text(records.literal_quote, texts, grid.separator):
            return grid
    raise errors[0]


def _collect(
    records: Records, keys: Section, progress: Progress, expected: Sequence[Column], legacy: bool
) -> Grid:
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
        expected,
        legacy,
        keys["names"],
    )

    notes, warnings = [records.note, *layout.notes], list(layout.warnings)
    lines = array("q")
    pieces: list[list[str]] = [[] for _ in range(layout.width)]
    for batch in _batches(head[layout.start :], records, layout, warnings):
        if batch := _data_rows(batch, layout):
            lines.extend(line for line, _ in batch)
            check_size(rows=len(lines), cells=len(lines) * layout.width)
            for column, cells in zip(pieces, zip(*(row for _, row in batch)), strict=False):  # noqa: B905
                column.append(_joined(cells))
        progress("Reading rows", records.fraction_read())
    if not lines:
        raise InputError(
            "The table has column names and no rows. If that line is data, set data.header = none."
        )

    given = [clean_text(name) for name in layout.header or [""] * layout.width]
    if given[0].startswith("# ") and len(given[0]) > 2:  # as NumPy writes a header
        given[0] = given[0][2:]
    texts = {index: "\n".join(pieces.pop(0)) for index in range(len(given))}
    kept = [index for index, text in texts.items() if given[index] or text.strip()]
    if len(keys["names"]) == layout.width and not layout.header:
        kept = list(texts)
    names = dict(zip(kept, _distinct_names([given[index] for index in kept]), strict=True))
    quoted = {index for line in lines[:_HEAD] for index in records.quoted.get(line, ())}
    columns = [TextColumn(name, texts[i], lines, i in quoted) for i, name in names.items()]
    unnamed = {name for index, name in names.items() if not given[index]}
    renamed = [name for index, name in names.items() if given[index] not in ("", name)]
    if renamed:
        warnings.append(f"Columns that repeat a name are called {format_names(renamed)}.")
    has_header = layout.header is not None
    if expected and not has_header and kept != list(range(len(kept))):
        warnings.append("Empty columns are skipped. To keep their places, add a line of names.")
    return Grid(columns, unnamed, has_header, records.separator, tuple(notes), tuple(warnings))


def _check_separator(head: list[Record], separator: str, keys: Section) -> None:
    """Refuse a table whose rows split evenly both at commas and at another separator."""
    for other in ";\t" if separator == "," and keys["separator"] == "auto" else "":
        n_times = {sum(cell.strip().count(other) for cell in cells) for _, cells in head}
        if len(n_times) == 1 and n_times != {0}:
            raise InputError(
                f"Every row, from line {head[0][0]}, splits evenly at both ',' and {other!r}. "
                f"Set data.separator = comma or {'tab' if other.isspace() else 'semicolon'}."
            )


def _batches(
    pending: list[Record], records: Records, layout: Layout, warnings: list[str]
) -> Iterator[list[Record]]:
    """Yield the records in batches, holding back the last until the footer has been found."""
    size = max(_BATCH_CELLS // layout.width, _TAIL)
    while more := list(islice(records.rows, size)):
        pending += more
        yield pending[:-_TAIL]
        pending = pending[-_TAIL:]
    if pending and (footer := find_footer(pending[-_TAIL:], layout)):
        line, cells = pending[-footer]
        warnings.append(
            f"Skipped {count(footer, 'line')} below the table, from line {line:,}: "
            f"{clean_text(' '.join(cells))[:40]}"
        )
        del pending[-footer:]
    yield pending


def _data_rows(batch: list[Record], layout: Layout) -> list[Record]:
    """Drop comments and repeats of the header, as joined files have, and check each width."""
    width, header = layout.width, layout.header
    rows = []
    for line, cells in batch:
        if "#" in cells[0] and is_comment(cells, layout):
            continue
        if len(cells) != width:
            _check_width(line, cells, layout)
            cells = cells[:width]
        if cells != header or not layout.header_may_repeat:
            rows.append((line, cells))
    return rows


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


def _joined(cells: tuple[str, ...]) -> str:
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        text = "\n".join(cell.replace("\n", " ") for cell in cells)
    return text.replace("\r", " ")


def _distinct_names(given: list[str]) -> list[str]:
    taken = set(given)
    seen: Counter[str] = Counter()
    names = []
    for index, original in enumerate(given, 1):
        name = base = original or f"column_{index}"
        while (name != original and name in taken) or (name == base and seen[base]):
            seen[base] += 1
            name = f"{base}_{max(seen[base], 2)}"
        seen[base] = seen[base] or 1
        taken.add(name)
        names.append(name)
    return names
