"""Split delimited text into records. chardet finds the encoding, and CleverCSV the dialect."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import chardet

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from .limits import check_size

Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_ONE_COLUMN = "\x1f"  # Python's reader needs a separator even where there is none
# With more to choose from, a small Western table is often taken for Polish or Russian.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()  # noqa: SIM905
_BLANKED = bytes.maketrans(
    b"\a\b\x1b", b"   "
)  # a few terminal codes would be detected as binary data
_SAMPLE_LINES, _SAMPLE_SIZE = 100, 30_000


@dataclass(frozen=True)
class Records:
    rows: Iterator[Record]
    """Blank rows are left out."""
    fraction_read: Callable[[], float]
    note: str
    separator: str = ""


def text_records(content: bytes, keys: Section) -> Records:
    check_size(rows=(content.count(b"\n") or content.count(b"\r")) - 1)
    encoding = _encoding(content) if keys["encoding"].lower() == "auto" else keys["encoding"]
    try:
        stream = io.TextIOWrapper(io.BytesIO(content), encoding, newline="")
    except (LookupError, ValueError):
        raise InputError(
            f"data.encoding is {encoding!r:.40}, which is no text encoding. Try utf-8 or cp1252."
        ) from None

    lines = _lines(stream)
    head = list(islice(lines, _SAMPLE_LINES))
    separator = _given_separator(keys["separator"])
    if head and (declared := re.fullmatch(r'"?sep=([^\w"\r\n])"?[,;\s]*', head[0], re.I)):
        separator, head[0] = separator or declared[1], "\n"
    dialect = _dialect(head, separator)
    separator = dialect["delimiter"]
    check_size(cells=content.count(separator.encode()) if separator != " " else 0)

    note = "Read as text" if content.isascii() else f"Read as {encoding.removesuffix('-sig')} text"
    if separator != _ONE_COLUMN:
        note += f", separated by {SEPARATORS.get(separator, repr(separator))}"
    if encoding == "cp1252" != keys["encoding"]:
        note += "; if letters look wrong, set data.encoding"
    rows = _split(chain(head, lines), dialect)
    return Records(rows, lambda: stream.buffer.tell() / len(content), f"{note}.", separator)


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


def _given_separator(given: str) -> str:
    names = {name[:-1]: separator for separator, name in SEPARATORS.items()}
    separator = (names | {"auto": "", "\\t": "\t"}).get(given.lower(), given)
    if len(separator) > 1 or separator in ('"', "'", "\\", "\n", "\r", "\0"):
        raise InputError(
            f"data.separator cannot be {given!r:.40}. Give one character, or {', '.join(names)}."
        )
    return separator


def _dialect(head: list[str], separator: str) -> dict[str, Any]:
    from clevercsv import Detector  # slow to import, and a workbook has no use for it

    rows = (line.rstrip("\r\n") for line in head if line.strip() and not line.startswith("# "))
    sample = "\n".join(rows).replace("\0", "")[:_SAMPLE_SIZE]
    found = Detector().detect(sample, delimiters=separator or SEPARATORS)
    if found is None and not separator:
        raise InputError("It is not clear what separates the cells. Set data.separator.")
    return {
        "delimiter": separator or (found and found.delimiter) or _ONE_COLUMN,
        "quotechar": (found and found.quotechar) or '"',  # rows below the sample may be quoted
        "escapechar": (found and found.escapechar) or None,
        "skipinitialspace": True,
    }


def _split(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Record]:
    # Strict, or a quote that is never closed would silently absorb the rows after it.
    reader = csv.reader(lines, strict=True, **dialect)
    line = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line:,} has a quote that does not close at the end of its cell, or a cell of "
            f'over {csv.field_size_limit():,} characters. Close it; write "" for a quote inside.'
        ) from None
