"""From a file's bytes to rows of text. Libraries find the encoding and the dialect."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import chardet

from fitscope.solvers.errors import InputError
from fitscope.solvers.parameters import Section

from ..fields import folded
from .limits import check_size

Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_NO_SEPARATOR = "\x1f"
_SAMPLE_LINES, _SAMPLE_SIZE = 100, 30_000


@dataclass(frozen=True)
class Records:
    rows: Iterator[Record]
    """Blank rows are left out."""
    share_read: Callable[[], float]
    note: str
    separator: str = ""


def text_records(content: bytes, keys: Section, only_column: str = "") -> Records:
    """A first line that is just the name of `only_column` means that nothing separates cells."""
    check_size(rows=content.count(b"\n") - 1)
    encoding = _encoding(content, keys["encoding"])
    stream = io.BytesIO(content)
    try:
        lines = _decoded(io.TextIOWrapper(stream, encoding, newline=""), encoding)
    except (LookupError, ValueError):
        raise InputError(
            f"data.encoding is {encoding!r:.40}, which is no text encoding. Try utf-8 or cp1252."
        ) from None

    head = list(islice(lines, _SAMPLE_LINES))
    if head:
        head[0] = head[0].removeprefix("\ufeff")
    separator = _given_separator(keys["separator"])
    if head and (declared := re.fullmatch(r'"?sep=(.)"?[,;\s]*', head[0], re.I)):
        separator, head[0] = separator or declared[1], "\n"
    elif head and only_column and folded(head[0]) == folded(only_column):
        separator = _NO_SEPARATOR
    dialect = _dialect(head, separator)
    separator = dialect["delimiter"]
    check_size(cells=content.count(separator.encode()) if separator != " " else 0)

    shown = SEPARATORS.get(separator, repr(separator))
    spelled = "" if encoding.startswith(("utf-8", "ascii")) or content.isascii() else f"{encoding} "
    note = f"Read as {spelled}text, separated by {shown}."
    rows = _split(chain(head, lines), dialect)
    return Records(rows, lambda: stream.tell() / len(content), note, separator)


def _encoding(content: bytes, given: str) -> str:
    if given.lower() != "auto":
        return given
    found = chardet.detect(
        content,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(content) + 1,
        prefer_superset=True,
        compat_names=False,
    )["encoding"]
    if found is None:
        raise InputError(
            "This is neither text nor a workbook. Unpack it or save it as CSV; "
            "if it is text, set data.encoding."
        )
    return found


def _decoded(stream: io.TextIOWrapper, encoding: str) -> Iterator[str]:
    try:
        for line in stream:  # noqa: UP028, as `yield from` would close the stream
            yield line
    except UnicodeError:
        raise InputError(
            f"The text is not valid {encoding}. Set data.encoding, or save the file as UTF-8."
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

    lines = [line.rstrip("\r\n") for line in head if line.strip() and not line.startswith("#")]
    sample = "\n".join(lines).replace("\0", "")
    if len(sample) > _SAMPLE_SIZE:
        sample = sample[:_SAMPLE_SIZE].rsplit("\n", 1)[0]
    candidates = [separator] if separator else [mark for mark in ",;\t|" if mark in sample]
    found = Detector().detect(sample, delimiters=candidates or [" "]) if sample else None
    separator = separator or (found and found.delimiter) or max(candidates or " ", key=sample.count)
    quote = found.quotechar if found else '"'
    return {
        "delimiter": separator,
        "quotechar": "'" if quote == "'" else '"',
        "quoting": csv.QUOTE_NONE if separator == "\t" and not quote and '"' in sample else 0,
        "escapechar": "\\" if found and found.escapechar == "\\" and '\\"' in sample else None,
        "skipinitialspace": True,
    }


def _split(lines: Iterable[str], dialect: dict[str, Any]) -> Iterator[Record]:
    # Strict, or a quote that is never closed would swallow the rows after it in silence.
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
