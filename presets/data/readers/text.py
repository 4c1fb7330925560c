"""Text in any encoding, as blocks of whole lines in UTF-8. chardet finds the encoding."""

import codecs
import io
import re
from collections.abc import Iterator
from itertools import islice

import chardet

from fitscope.solvers.common.errors import InputError

from .content import Content, count_byte
from .other_formats import unknown_format

BLOCK_BYTES = 1 << 22
"""Enough to keep polars busy, and few enough that Ctrl-C never waits long."""
MAX_LINE_BYTES = 1 << 26
JSON_REMARK = re.compile(r"^[ \t]*(```|//|#).*", re.M)
"""A Markdown fence or a line of comment, which people leave around JSON."""
# With more to choose from, a small Western table is often taken for Polish or Russian.
_ENCODINGS = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 cp1252".split()  # noqa: SIM905
# A few terminal codes would be detected as binary data.
_BLANKED = bytes.maketrans(b"\a\b\x1b", b"   ")
_MAX_SURVEYED_PIECES = 32
_SAMPLE_BYTES = 20_000


class Text:
    """The text of a file. Only the first megabytes of one that `is_streamed` show its encoding."""

    def __init__(self, content: Content, encoding: str, is_streamed: bool) -> None:
        self.content, self.is_streamed = content, is_streamed
        self.is_ascii, self.n_line_feeds, not_utf8 = _survey(content, is_streamed)
        self.encoding = _detect(content.start, not_utf8) if encoding.lower() == "auto" else encoding
        try:
            stream = io.TextIOWrapper(io.BytesIO(content.start), self.encoding, "replace")
            self.start = stream.read().removeprefix("\ufeff")
        except UnicodeError:
            raise self.invalid() from None
        except (LookupError, ValueError):
            raise InputError(
                f"data.encoding is {encoding!r:.40}, which is no text encoding. "
                "Try utf-8 or cp1252."
            ) from None
        self._n_read = 0

    def fraction_read(self) -> float:
        return min(self._n_read / max(self.content.size, 1), 1)

    def blocks(self) -> Iterator[bytes]:
        """Yield the text from its start. A block ends where a line does."""
        rest = b""
        for piece in self.pieces():
            end = piece.rfind(b"\n") + 1 or piece.rfind(b"\r", 0, -1) + 1
            if end:
                yield b"".join((rest, memoryview(piece)[:end]))
            rest = piece[end:] if end else rest + piece
            if len(rest) > MAX_LINE_BYTES:
                raise InputError(
                    f"A line is over the limit of {MAX_LINE_BYTES:,} bytes. "
                    "Check how the file was saved."
                )
        if rest:
            yield rest

    def pieces(self) -> Iterator[bytes]:
        """Yield the text from its start, cut anywhere."""
        is_utf8 = codecs.lookup(self.encoding).name in ("utf-8", "utf-8-sig")
        decoder = codecs.getincrementaldecoder(self.encoding)()
        self._n_read = 0
        try:
            for piece in self.content.pieces(BLOCK_BYTES):
                mark = b"" if self._n_read else codecs.BOM_UTF8
                self._n_read += len(piece)
                yield (piece if is_utf8 else decoder.decode(piece).encode()).removeprefix(mark)
            decoder.decode(b"", final=True)
        except UnicodeError:
            raise self.invalid() from None

    def decode(self, data: bytes) -> str:
        try:
            return data.decode()
        except UnicodeError:
            raise self.invalid() from None

    def invalid(self) -> InputError:
        return InputError(
            f"The text is not valid {self.encoding}. Set data.encoding, or save it as UTF-8."
        )

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is not blank, with its number and without outer spaces."""
        raw = (line for block in self.blocks() for line in block.splitlines())
        stripped = enumerate(map(str.strip, map(self.decode, raw)), 1)
        return ((number, line) for number, line in stripped if line)


def _survey(content: Content, is_streamed: bool) -> tuple[bool, int, bytes]:
    """Return whether the text is ASCII, its line feeds, and a sample of what is not UTF-8."""
    is_ascii, n_line_feeds, not_utf8 = True, 0, b""
    decoder = codecs.getincrementaldecoder("utf-8")()
    for piece in islice(content.pieces(), _MAX_SURVEYED_PIECES if is_streamed else None):
        n_line_feeds += count_byte(piece, b"\n")
        is_ascii = is_ascii and piece.isascii()
        try:
            if not (is_ascii or not_utf8):
                decoder.decode(piece)
        except UnicodeDecodeError as error:
            not_utf8 = error.object[max(error.start - 100, 0) : error.start + _SAMPLE_BYTES]
    cut_short = b"" if is_streamed else decoder.getstate()[0]
    return is_ascii, n_line_feeds, not_utf8 or cut_short


def _detect(start: bytes, not_utf8: bytes) -> str:
    sample = start[:_SAMPLE_BYTES]
    sample += b"" if not_utf8 in sample else not_utf8
    found = chardet.detect(
        sample.translate(_BLANKED), include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found is None:
        raise unknown_format(start)
    if found in ("ascii", "utf-8", "cp1252"):  # the whole text decides among these
        return "cp1252" if not_utf8 and found != "utf-8" else "utf-8"
    return found
