"""Recognise a table's format by its content, and hand it to the reader of that format."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice

from fitscope.solvers.common.errors import InputError

from .collection import record_grids
from .content import Content, cannot_stream, open_content, open_unlimited
from .csv_reader import text_readings
from .forking import require_polars
from .grid import Grid
from .messages import holds_only_messages, message_grids
from .other_formats import refuse_known_format, refuse_markup
from .quotes import QuoteError, are_text
from .records import Frames
from .request import Request
from .text import JSON_REMARK, Text
from .workbook import is_workbook, workbook_records

PARQUET, ARROW, JSON, ARFF, LIBSVM = "Parquet", "Arrow", "JSON", "ARFF", "libsvm"

_SIGNATURES = {
    PARQUET: re.compile(rb"PAR1[\x00-\x08\x15-\x1f]"),
    ARROW: re.compile(rb"ARROW1\0|FEA1\0|\xff{4}...\0", re.S),
}
_JSON = re.compile(r'\s*(\[\s*(\{\s*["}]|\[|\]\s*$)|\{\s*("(\\.|[^"\\])*"\s*:|\}))')
_ARFF = re.compile(r"^[ \t]*@relation\b.*\n(\s*%.*\n)*\s*@attribute\s", re.I | re.M)
_LIBSVM_ROW = re.compile(r"([-+\d.,eE]+|(?=\d+:))(\s*(?<![^\s])(qid|\d+):[-+\w.]+)*")
_TIME = re.compile(r"\d\d?:[0-5]\d")
_MIN_PROBED_CELLS = 1_000_000
"""The quoting of a streamed file must fit this much of its start."""


def read_grids(path: str, request: Request) -> Iterator[Grid]:
    """Yield the cells of a file: as one grid, or in chunks if the request is for those."""
    if request.is_streamed:
        content = open_unlimited(path)
    else:
        content = open_content(path, request.keys["member"], request.progress)
    for grid in _grids(content, request):
        yield replace(grid, notes=(*content.notes, *grid.notes))


def read_grid(path: str, request: Request) -> Grid:
    return next(read_grids(path, request))


def _grids(content: Content, request: Request) -> Iterator[Grid]:
    keys = request.keys
    if name := next((name for name, mark in _SIGNATURES.items() if mark.match(content.start)), ""):
        require_polars(name)
        from .formats.arrow import arrow_frames

        return _typed(arrow_frames(content, name, request), request)
    if is_workbook(content.start):
        if request.is_streamed:
            raise cannot_stream("a workbook")
        records = workbook_records(content.read(), keys["sheet"], request.legacy)
        return record_grids(records, request)
    refuse_known_format(content.start)
    text = Text(content, keys["encoding"], request.is_streamed)
    name = _text_format(text.start) if keys["separator"] == "auto" else ""
    if not name and holds_only_messages(text.start, request):
        refuse_markup(text.start)
        return message_grids(text, request)
    if keys["separator"] != "auto":
        return _delimited(text, request)
    if request.legacy:  # format 1 read any text as delimited, even the rows of an ARFF file
        try:
            grids = _delimited(text, request)
            first = next(grids)
            names = {column.name for column in first.columns}
            by_position = name == ARFF and not first.has_header
            if not name or by_position or all(c.name in names for c in request.expected):
                return chain([first], grids)
        except InputError:
            if not name:
                refuse_markup(text.start)
                raise
    if not name:
        refuse_markup(text.start)
        return _delimited(text, request)
    return _typed(_text_frames(text, name, request), request)


def _text_format(start: str) -> str:
    if _JSON.match(JSON_REMARK.sub("", start)):
        return JSON
    if _ARFF.search(start):
        return ARFF
    return LIBSVM if _is_libsvm(start) else ""


def _is_libsvm(start: str) -> bool:
    """Whether the lines are a label and pairs of index:value, and not a table of clock times."""
    if ":" not in start:
        return False
    lines = [text for line in start.split("\n") if (text := line.partition("#")[0].strip())]
    rows = [line.split() for line in lines if _LIBSVM_ROW.fullmatch(line)]
    if 2 * len(rows) < len(lines):
        return False
    pairs = [[cell for cell in row if ":" in cell] for row in rows]
    if not any(pairs) or not _LIBSVM_ROW.fullmatch(lines[0].rstrip(":")):  # it may be cut short
        return False
    if not all(map(_TIME.fullmatch, chain(*pairs))):
        return True
    indices = [[int(pair.partition(":")[0]) for pair in row] for row in pairs]
    width = len(indices[0])
    if any(len(row) != width for row in indices):
        return True
    # Indices count from 1, or from 0 as scikit-learn writes them.
    counts = (list(range(first, first + width)) for first in (0, 1))
    return width > 1 and any(all(row == count for row in indices) for count in counts)


def _text_frames(text: Text, name: str, request: Request) -> Frames:
    require_polars(name)
    from .formats import arff, json_tables, libsvm

    if name == JSON:
        return json_tables.json_frames(text, request.keys)
    if request.is_streamed:
        raise cannot_stream(name)
    return arff.arff_frames(text) if name == ARFF else libsvm.libsvm_frames(text, request.progress)


def _typed(frames: Frames, request: Request) -> Iterator[Grid]:
    from .formats.frames import frame_grids

    return frame_grids(frames, request)


def _delimited(text: Text, request: Request) -> Iterator[Grid]:
    if request.max_cells is None:
        return iter([_first_that_fits(text, request)[1]])
    probe = replace(request, max_cells=max(request.max_cells, _MIN_PROBED_CELLS))
    place = _first_that_fits(text, probe)[0]
    readings = text_readings(text, request.keys, request.legacy)
    return record_grids(next(islice(readings, place, None)), request)


def _first_that_fits(text: Text, request: Request) -> tuple[int, Grid]:
    """Read the text in the first dialect whose quotes fit it, and say which that was."""
    errors: list[InputError] = []
    for place, records in enumerate(text_readings(text, request.keys, request.legacy)):
        try:
            grid = next(record_grids(records, request))
        except InputError as error:
            if not errors and not isinstance(error, QuoteError):
                raise
            errors.append(error.with_traceback(None))
            continue
        if not records.literal_quote:
            return place, grid
        texts = [column.joined() for column in grid.columns]
        texts.append("\n".join(column.name for column in grid.columns))
        if are_text(records.literal_quote, texts, grid.separator):
            return place, grid
    raise errors[0]
