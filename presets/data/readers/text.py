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
_ASCII = bytes(range(128))
_MAX_SURVEYED_PIECES = 32
_SAMPLE_BYTES = 20_000


class Text:
    """The text of a file. Only the first megabytes of one that `is_streamed` show its encoding."""

    def __init__(self, content: Content, encoding: str, is_streamed: bool) -> None:
        self.content, self.is_streamed = content, is_streamed
        self.n_line_feeds, not_ascii = _survey(content, is_streamed)
        self.is_ascii, is_auto = not not_ascii, encoding.lower() == "auto"
        self.encoding = _encoding(content.start, not_ascii) if is_auto else encoding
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


def _survey(content: Content, is_streamed: bool) -> tuple[int, bytes]:
    """Return the count of line feeds, and the text from its first byte that is not ASCII."""
    n_line_feeds, not_ascii = 0, b""
    for piece in islice(content.pieces(), _MAX_SURVEYED_PIECES if is_streamed else None):
        n_line_feeds += count_byte(piece, b"\n")
        if len(not_ascii) < _SAMPLE_BYTES and (not_ascii or not piece.isascii()):
            not_ascii += piece if not_ascii else piece.lstrip(_ASCII)
    return n_line_feeds, not_ascii[:_SAMPLE_BYTES]


def _encoding(start: bytes, not_ascii: bytes) -> str:
    sample = start.removesuffix(start.lstrip(_ASCII)) + not_ascii
    found = chardet.detect(
        sample.translate(_BLANKED), include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found is None:
        raise unknown_format(start)
    return "utf-8" if found == "ascii" else found
