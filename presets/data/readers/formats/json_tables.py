"""Read JSON Lines or a JSON document into batches of typed columns.

Python's json module parses them. polars would force one type on a column, and names no line.
"""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from ...names import number_label
from ..cells import DATES
from ..content import cannot_stream
from ..grid import distinct_names
from ..labels import LARGEST_EXACT
from ..limits import check_size
from ..polars_import import pl
from ..records import Batch, Frames, in_lists
from ..text import JSON_REMARK, Text
from .frames import INDEX, NESTED, nulls
from .json_layouts import as_record, is_record, table_rows

_BATCH_CELLS = 100_000
_BETWEEN = re.compile(r"\s*([,\]]?)\s*")
_DATE_NAME = re.compile(r".*(date|time|_at)|(timestamp|date).*|modified", re.I)
_MILLISECONDS_IN_DAY = 86_400_000
_NUMBERS = {int, float}
# The hook is Python code, which lets Ctrl-C through while a large document is parsed.
_DECODER = json.JSONDecoder(object_hook=lambda value: value, strict=False)


def json_frames(text: Text, keys: Section) -> Frames:
    if has_lines := _has_lines(text):
        name, rows = "JSON Lines", _lines(text)
    elif text.is_streamed:
        raise cannot_stream("one JSON document")
    else:
        name, rows = "JSON", enumerate(_document_rows(text), 1)
    with _syntax_reported():
        head = list(islice(rows, 2))
    if head and isinstance(head[0][1], list) and _names_columns(*(row for _, row in head)):
        names = head.pop(0)[1]
    else:
        names = None
    has_header = bool(names) or not head or isinstance(head[0][1], dict)
    batches = _batches(chain(head, rows), names, "Line" if has_lines else "Row")
    finish = partial(_as_dates, keys=keys)
    return Frames(name, batches, text.fraction_read, has_lines, has_header, finish=finish)


def _has_lines(text: Text) -> bool:
    """Whether the first line is a whole value, and is a record or is followed by more."""
    start = JSON_REMARK.sub("", text.start).strip()
    first, end, rest = start.partition("\n")
    if not end and len(text.content.start) < text.content.size:  # a long line
        if start.startswith("["):
            return False
        with suppress(InputError):
            return len(lines := list(islice(text.lines(), 2))) > 1 and lines[1][1].startswith("{")
        return False
    with suppress(ValueError, RecursionError):
        value = _DECODER.decode(first)
        return bool(rest) or (isinstance(value, dict) and is_record(value))
    return False


def _names_columns(first: list[Any], second: Any = ()) -> bool:
    return (
        set(map(type, first)) == {str}
        and isinstance(second, list)
        and bool(_NUMBERS & set(map(type, second)))
    )


@contextmanager
def _syntax_reported() -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        raise _invalid(error.lineno, error) from None
    except InputError:
        raise
    except (RecursionError, ValueError, OverflowError):
        raise InputError(
            "The JSON is nested too deeply, or holds a value that cannot be read. "
            "Save the table as CSV."
        ) from None


def _invalid(line: int, error: json.JSONDecodeError) -> InputError:
    cause = error.msg.removesuffix(" at").lower()
    before, after = error.doc[max(error.pos - 100, 0) : error.pos], error.doc[error.pos :][:1]
    if before.rstrip().endswith(",") and after in ("]", "}"):
        cause = "a comma has nothing after it, before the bracket"
    return InputError(
        f"Line {line:,} is not valid JSON: {cause} at character {error.colno:,}. "
        "Fix it; or if this is delimited text, set data.separator."
    )


def _lines(text: Text) -> Iterator[tuple[int, Any]]:
    for number, line in text.lines():
        try:
            if not JSON_REMARK.match(line):
                yield number, json.loads(line)
        except json.JSONDecodeError as error:
            raise _invalid(number, error) from None


def _document_rows(text: Text) -> Iterator[Any]:
    """Yield a list's items one at a time, so that they are never all in memory as objects."""
    try:
        document = "".join(codecs.iterdecode(text.pieces(), "utf-8"))
    except UnicodeError:
        raise text.invalid() from None
    if JSON_REMARK.search(text.start):
        document = JSON_REMARK.sub("", document)
    at = len(document) - len(document.lstrip())
    if document[at] == "{":
        value, at = _DECODER.raw_decode(document, at)
        if not document[at:].strip():
            yield from table_rows(value)
            return
        yield value
        while (at := _skip(document, at)[1]) < len(document):  # indented records, as jq writes
            value, at = _DECODER.raw_decode(document, at)
            yield value
        return
    mark, at = _skip(document, at + 1)
    while mark != "]":
        value, at = _DECODER.raw_decode(document, at)
        yield value
        mark, at = _skip(document, at)
        if not mark:
            raise json.JSONDecodeError("Expecting ',' or ']'", document, at)
    if at < len(document):
        raise json.JSONDecodeError("Extra data", document, at)


def _skip(document: str, at: int) -> tuple[str, int]:
    """Return any comma or closing bracket that comes next, and where the next value starts."""
    found = _BETWEEN.match(document, at)
    assert found
    return found[1], found.end()


def _batches(
    rows: Iterator[tuple[int, Any]], names: list[str] | None, place: str
) -> Iterator[Batch]:
    with _syntax_reported():
        first = next(rows, None)
        if first is None:
            return
        width = len(first[1]) if isinstance(first[1], dict | list) else 1
        if isinstance(first[1], list):
            names = (
                distinct_names(names)[0]
                if names
                else [*map("__index_level_{}__".format, range(width))]
            )
        for batch in in_lists(chain([first], rows), _BATCH_CELLS // max(width, 20) + 1):
            records = [as_record(names, row, place, n) if names else row for n, row in batch]
            for (number, _), record in zip(batch, records, strict=True):
                if not isinstance(record, dict):
                    raise InputError(
                        f"{place} {number:,} is {json.dumps(record):.40}, and not a record such as "
                        '{"x": 1}. Fix it, or delete it.'
                    )
            columns = dict(_columns(records, ""))
            frame = pl.DataFrame(columns or {INDEX: nulls(len(batch), pl.Null())})
            yield Batch([number for number, _ in batch], frame)


def _columns(records: list[dict[str, Any]], prefix: str) -> Iterator[tuple[str, pl.Series]]:
    """Yield each key's values. The keys of an inner object become columns such as address.city."""
    fullest: dict[str, Any] = max(records, key=len)  # it shows the order of the keys
    names = dict.fromkeys(chain(fullest, *records))
    check_size(columns=len(names))
    for name in names:
        cells = [record.get(name) for record in records]
        kinds = set(map(type, cells)) - {type(None)}
        if kinds == {dict}:
            yield from _columns([cell or {} for cell in cells], f"{prefix}{name}.")
        else:
            yield prefix + name or INDEX, _series(cells, kinds)


def _series(cells: list[Any], kinds: set[type]) -> pl.Series:
    if not kinds or kinds & {list, dict}:
        return nulls(len(cells), NESTED if kinds else pl.Null())
    if kinds <= _NUMBERS:
        numbers = np.array(cells, np.float64)
        if int not in kinds or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return pl.Series(numbers)
    if kinds != {str}:
        cells = [c if c is None else number_label(c) if type(c) is float else str(c) for c in cells]
    return pl.Series(cells, dtype=pl.String)


def _as_dates(column: pl.Series, keys: Section) -> pl.Series:
    """Recognise the milliseconds since 1970 that pandas writes for dates.

    In a table for a trained model, a column is what it was in training.
    """
    had_dates = keys.get("units", {}).get(column.name) == DATES
    if column.dtype != pl.Float64 or (column.name in keys.get("columns", ()) and not had_dates):
        return column
    values = column.to_numpy()
    values = values[~np.isnan(values)]
    if not len(values) or not 1e11 <= np.abs(values).max() < 1e13:
        return column
    unit = 1 if had_dates or _DATE_NAME.fullmatch(column.name) else _MILLISECONDS_IN_DAY
    if (values % unit).any():
        return column
    return column.fill_nan(None).cast(pl.Int64).cast(pl.Datetime("ms"))
