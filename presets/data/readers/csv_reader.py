"""Split delimited text into records.

polars splits every block of a large file whose rows are regular. It cannot say on which line a row
is, or that a row is too short, so Python's csv module splits the first rows and all other blocks.
"""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from fitscope.solvers.common.parameters import Section

from .dialect import ONE_COLUMN, SEPARATORS, Dialect, find_dialects, given_quote, given_separator
from .forking import polars_is_safe
from .limits import LIMITS, check_size
from .quotes import joins_rows, quoted_numbers, unclosed_quote
from .records import Batch, Record, Records, RowShape, in_lists
from .text import Text

LARGE_BYTES = 3_000_000
"""A smaller file is read in less time than polars takes to import."""
_SAMPLE_LINES = 100
_BATCH_ROWS = 1000
_PARTS = 32
"""An irregular block is tried again in so many parts, since most of it is usually regular."""


def text_readings(text: Text, keys: Section, legacy: bool) -> Iterator[Records]:
    """Yield the records in each dialect that the text may have, the likeliest first."""
    content = text.content
    if not text.is_streamed:
        has_returns = not text.n_line_feeds and b"\r" in content.start
        check_size(rows=(content.count(b"\r") if has_returns else text.n_line_feeds) - 1)
    head = list(islice(_Lines(text), _SAMPLE_LINES))
    separator, quote = given_separator(keys), given_quote(keys)
    declared = head and re.fullmatch(r'"?sep=([^\w"\r\n])"?[,;\s]*', head[0], re.I)
    if declared:
        separator, head[0] = separator or declared[1], "\n"

    is_large = text.is_streamed or content.size > LARGE_BYTES
    for dialect in find_dialects(head, separator, quote, legacy):
        is_countable = dialect.separator != " " and dialect.separator.isascii()
        if not text.is_streamed and content.size > LIMITS["cells"] and is_countable:
            check_size(cells=content.count(dialect.separator.encode()))
        lines = _Lines(text)
        if declared:
            next(lines)
        splitter = _Splitter(lines, dialect, legacy, trust_quotes=legacy or quote is not None)
        yield Records(
            splitter.records(),
            text.fraction_read,
            _note(text, dialect, keys),
            dialect.separator,
            {} if legacy else quoted_numbers(head, dialect),
            dialect.rejected_quote,
            splitter.remainder if is_large and polars_is_safe() else None,
        )


def _note(text: Text, dialect: Dialect, keys: Section) -> str:
    encoding = text.encoding.removesuffix("-sig")
    note = "Read as text" if text.is_ascii else f"Read as {encoding} text"
    if dialect.aligned:
        note += ", separated by tabs or by several spaces"
    elif dialect.separator != ONE_COLUMN:
        note += f", separated by {SEPARATORS.get(dialect.separator, repr(dialect.separator))}"
    if dialect.rejected_quote:
        note += f", with {dialect.rejected_quote} as part of the text and not as data.quote"
    if encoding == "cp1252" != keys["encoding"]:
        note += "; if letters look wrong, set data.encoding"
    return f"{note}."


class _Lines:
    """The text that is still unread, which can be taken by the line or by the block."""

    def __init__(self, text: Text) -> None:
        self._text, self._blocks = text, text.blocks()
        self._parts: deque[bytes] = deque()
        self._lines: deque[bytes] = deque()
        self.n_taken = 0

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if not self._lines:
            self._lines.extend(self.take_block().splitlines(keepends=True))
        if not self._lines:
            raise StopIteration
        self.n_taken += 1
        return self._text.decode(self._lines.popleft())

    @property
    def is_inside_block(self) -> bool:
        return bool(self._lines)

    def take_block(self) -> bytes:
        """Return the rest of this block or else the next one, which is empty at the end."""
        if self._lines:
            block, self._lines = b"".join(self._lines), deque()
            return block
        return self._parts.popleft() if self._parts else next(self._blocks, b"")

    def put_back(self, block: bytes) -> bool:
        """Undo `take_block`. Return whether the block was cut into smaller ones."""
        lines = block.splitlines(keepends=True)
        if self._parts or len(lines) < _PARTS**2:
            self._lines.extend(lines)
            return False
        self._parts.extend(map(b"".join, in_lists(lines, len(lines) // _PARTS + 1)))
        return True


class _Splitter:
    def __init__(self, lines: _Lines, dialect: Dialect, legacy: bool, trust_quotes: bool) -> None:
        self._lines, self._dialect = lines, dialect
        self._legacy, self._trust_quotes = legacy, trust_quotes
        self._width = 0

    def remainder(self, shape: RowShape) -> Iterator[Batch]:
        from .regular_blocks import split_block

        lines = self._lines
        while block := lines.take_block():
            if (frame := split_block(block, self._dialect, shape)) is not None:
                first, lines.n_taken = lines.n_taken + 1, lines.n_taken + frame.height
                yield Batch(range(first, first + frame.height), frame)
            elif not lines.put_back(block):
                yield from map(Batch.of, in_lists(self.records(to_end=False), _BATCH_ROWS))

    def records(self, to_end: bool = True) -> Iterator[Record]:
        """Yield the records up to the end of the text, or until one ends where a block does."""
        lines, dialect = self._lines, self._dialect
        reader = dialect.reader(self._prepared())
        line = lines.n_taken + 1
        try:
            for cells in reader:
                # A quote that is never closed must not silently absorb the rows after it.
                if lines.n_taken > line and (not dialect.strict or self._joins_rows(cells)):
                    raise unclosed_quote(line)
                if any(map(str.strip, cells)):
                    self._width = len(cells)
                    yield line, cells
                if not (to_end or lines.is_inside_block):
                    return
                line = lines.n_taken + 1
        except csv.Error:
            raise unclosed_quote(line) from None

    def _joins_rows(self, cells: list[str]) -> bool:
        width = self._width or len(cells)
        return not self._trust_quotes and joins_rows(cells, width, self._dialect)

    def _prepared(self) -> Iterator[str]:
        keeps_backslashes = self._dialect.escape and not self._legacy
        lines = self._lines
        yield from _with_literal_backslashes(lines, self._dialect) if keeps_backslashes else lines
        if not self._dialect.strict:  # so that an open quote on the last line spans two as well
            lines.n_taken += 1
            yield "\n"


def _with_literal_backslashes(lines: Iterable[str], dialect: Dialect) -> Iterator[str]:
    """Escape each backslash that escapes nothing, as in \\N or C:\\temp, so that it is kept."""
    special = re.escape(f"\\\"'\r\n{dialect.quote}{dialect.separator}")
    pattern = re.compile(rf"(\\[{special}])|\\")
    for line in lines:
        yield pattern.sub(lambda match: match[1] or "\\\\", line) if "\\" in line else line
