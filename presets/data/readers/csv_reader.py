"""Split delimited text into records. chardet finds the encoding, and CleverCSV the dialect."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import chardet

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from .dialect import ONE_COLUMN, SEPARATORS, Dialect, find_dialects, given_quote, given_separator
from .limits import check_size
from .quotes import joins_rows, quoted_numbers, unclosed_quote
from .records import Record, Records

# With more to choose from, a small Western table is often taken for Polish or Russian.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()  # noqa: SIM905
# A few terminal codes would be detected as binary data.
_BLANKED = bytes.maketrans(b"\a\b\x1b", b"   ")
_SAMPLE_LINES = 100


def text_readings(content: bytes, keys: Section, legacy: bool) -> Iterator[Records]:
    """Yield the records in each dialect that the text may have, the likeliest first."""
    check_size(rows=(content.count(b"\n") or content.count(b"\r")) - 1)
    encoding = _encoding(content) if keys["encoding"].lower() == "auto" else keys["encoding"]
    head = list(islice(_lines(_stream(content, encoding)), _SAMPLE_LINES))
    separator, quote = given_separator(keys), given_quote(keys)
    if head and (declared := re.fullmatch(r'"?sep=([^\w"\r\n])"?[,;\s]*', head[0], re.I)):
        separator, head[0] = separator or declared[1], "\n"

    for dialect in find_dialects(head, separator, quote, legacy):
        check_size(
            cells=content.count(dialect.separator.encode()) if dialect.separator != " " else 0
        )
        stream = _stream(content, encoding)
        lines: Iterable[str] = chain(head, islice(_lines(stream), len(head), None))
        if dialect.escape and not legacy:
            lines = _with_literal_backslashes(lines, dialect)
        yield Records(
            _split(lines, dialect, trust_quotes=legacy or quote is not None),
            lambda buffer=stream.buffer: buffer.tell() / len(content),  # type: ignore[misc]
            _note(content, encoding, dialect, keys),
            dialect.separator,
            {} if legacy else quoted_numbers(head, dialect),
            dialect.rejected_quote,
        )


def _note(content: bytes, encoding: str, dialect: Dialect, keys: Section) -> str:
    note = "Read as text" if content.isascii() else f"Read as {encoding.removesuffix('-sig')} text"
    if dialect.aligned:
        note += ", separated by tabs or by several spaces"
    elif dialect.separator != ONE_COLUMN:
        note += f", separated by {SEPARATORS.get(dialect.separator, repr(dialect.separator))}"
    if dialect.rejected_quote:
        note += f", with {dialect.rejected_quote} as part of the text and not as data.quote"
    if encoding == "cp1252" != keys["encoding"]:
        note += "; if letters look wrong, set data.encoding"
    return f"{note}."


def _stream(content: bytes, encoding: str) -> io.TextIOWrapper:
    try:
        return io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    except (LookupError, ValueError):
        raise InputError(
            f"data.encoding is {encoding!r:.40}, which is no text encoding. Try utf-8 or cp1252."
        ) from None


def _encoding(content: bytes) -> str:
    found = chardet.detect(
        content.translate(_BLANKED),
        include_encodings=_ENCODINGS,
        max_bytes=len(content) + 1,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise InputError(
            "This is neither text nor a workbook. Unpack it or save it as CSV; "
            "if it is text, set data.encoding."
        )
    return found


def _lines(stream: io.TextIOWrapper) -> Iterator[str]:
    try:
        yield from iter(stream.readline, "")
    except UnicodeError:
        raise InputError(
            f"The text is not valid {stream.encoding}. Set data.encoding, or save it as UTF-8."
        ) from None


def _with_literal_backslashes(lines: Iterable[str], dialect: Dialect) -> Iterator[str]:
    """Escape each backslash that escapes nothing, as in \\N or C:\\temp, so that it is kept."""
    special = re.escape(f"\\\"'\r\n{dialect.quote}{dialect.separator}")
    pattern = re.compile(rf"(\\[{special}])|\\")
    for line in lines:
        yield pattern.sub(lambda match: match[1] or "\\\\", line) if "\\" in line else line


def _split(lines: Iterable[str], dialect: Dialect, trust_quotes: bool) -> Iterator[Record]:
    # A quote that is never closed must not silently absorb the rows after it. A strict reader
    # raises an error. A lenient one gets an extra line, so that such a record always spans several.
    reader = dialect.reader(lines if dialect.strict else chain(lines, ["\n"]))
    line, previous = 1, list[str]()
    try:
        for cells in reader:
            last_line = reader.line_num
            if last_line > line:
                width = len(previous or cells)
                if not dialect.strict or (not trust_quotes and joins_rows(cells, width, dialect)):
                    raise unclosed_quote(line)
            if any(map(str.strip, cells)):
                yield line, cells
                previous = cells
            line = last_line + 1
    except csv.Error:
        raise unclosed_quote(line) from None
