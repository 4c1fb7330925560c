"""Split a block of delimited text with polars, if each of its lines is one whole data row.

polars fills a short row with nulls and passes over a stray quote, so both are ruled out first.
"""

import numpy as np
from numpy.typing import NDArray

from .dialect import Dialect
from .polars_import import pl
from .records import RowShape

_LINE_FEED, _RETURN = 10, 13
_PLAIN_INITIAL = np.array([bytes([code]).isalnum() or code in b"-." for code in range(256)])
"""A line that starts with one of these bytes is neither blank nor a comment."""


def split_block(block: bytes, dialect: Dialect, shape: RowShape) -> pl.DataFrame | None:
    """Return the cells as text, or None if anything in the block needs a closer look."""
    if dialect.aligned or not (dialect.separator + dialect.quote).isascii():
        return None
    if dialect.escape and dialect.escape.encode() in block:
        return None
    if dialect.separator == " " and (b"\t" in block or b"  " in block or b"\n " in b"\n" + block):
        return None
    block += b"" if block.endswith(b"\n") else b"\n"
    codes = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(codes == _LINE_FEED)
    if b"\r" in block and (codes[np.flatnonzero(codes == _RETURN) + 1] != _LINE_FEED).any():
        return None
    separators = codes == ord(dialect.separator)
    has_quotes = bool(dialect.quote) and dialect.quote.encode() in block
    if has_quotes:
        is_quote = codes == ord(dialect.quote)
        is_enclosed = np.logical_xor.accumulate(is_quote)
        if is_enclosed[ends].any() or not _enclose_cells(codes, is_quote, dialect):
            return None
        separators &= ~is_enclosed
    if np.count_nonzero(separators) != len(ends) * (shape.n_cells - 1):
        return None

    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            separator=dialect.separator,
            quote_char=dialect.quote if has_quotes else None,
            infer_schema=False,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    if frame.shape != (len(ends), shape.n_cells):
        return None
    columns = frame.get_columns()
    if columns[-1].has_nulls():  # a short row and a long one may have made up for each other
        n_before = np.searchsorted(np.flatnonzero(separators), ends)
        if (np.diff(n_before, prepend=0) != shape.n_cells - 1).any():
            return None
    if any(extra.null_count() < len(extra) for extra in columns[shape.width :]):
        return None
    frame = frame[:, : shape.width] if shape.width < shape.n_cells else frame
    initials = codes[np.append(0, ends[:-1] + 1)]
    is_plain = _PLAIN_INITIAL[initials] & (initials != ord(dialect.separator))
    if shape.header and shape.header[0]:
        is_plain &= initials != shape.header[0].encode()[0]
    return frame if is_plain.all() or _has_only_data(frame, shape.header) else None


def _enclose_cells(codes: NDArray[np.uint8], is_quote: NDArray[np.bool_], dialect: Dialect) -> bool:
    """Whether every quote starts a cell, ends one or is doubled."""
    quotes = np.flatnonzero(is_quote)
    beside = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    allowed = np.zeros(256, bool)
    allowed[[ord(dialect.separator), ord(dialect.quote), _LINE_FEED, _RETURN]] = True
    return bool(allowed[beside].all())


def _has_only_data(frame: pl.DataFrame, header: list[str] | None) -> bool:
    """Whether no row is blank, a comment or a copy of the header."""
    first = frame.to_series(0).str.strip_chars()
    if first.str.starts_with("# ").any():
        return False
    starts = ["", header[0].strip()] if header else [""]
    is_suspect = first.is_in(starts).fill_null(True)
    if not is_suspect.any():
        return True
    ends = ["", header[-1].strip()] if header else [""]
    is_suspect &= frame.to_series(-1).str.strip_chars().is_in(ends).fill_null(True)
    rows = ([(cell or "").lstrip(" ") for cell in r] for r in frame.filter(is_suspect).iter_rows())
    return all(any(map(str.strip, cells)) and cells != header for cells in rows)
