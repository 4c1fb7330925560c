"""Parse a column of numbers in Python's own syntax into correctly rounded floats."""

import numpy as np

from fitscope.solvers.common.data import Floats

_EXACT_DIGITS = 15  # any whole number this long is a float
_POWERS = np.array([10**power for power in range(_EXACT_DIGITS + 1)], np.float64)


def floats(text: str) -> Floats:
    """Parse a number from each line, or NaN from an empty one. Raise ValueError on any other."""
    if (short := _short_decimals(text)) is not None:
        return short
    line = with_cells_replaced(text, "", "nan").replace("\n", "\t")
    values = np.loadtxt([line], np.float64, comments=None, delimiter="\t", ndmin=1)
    if len(values) != text.count("\n") + 1:
        raise ValueError("a cell holds a tab")
    return values


def with_cells_replaced(text: str, old: str, new: str) -> str:
    text = f"\n{text}\n"
    for _ in range(2):  # neighbours share a line end, so one pass takes every other one
        text = text.replace(f"\n{old}\n", f"\n{new}\n")
    return text[1:-1]


def _short_decimals(text: str) -> Floats | None:
    """Parse 12.34 as 1234 / 100. Both are exact, so their quotient is correctly rounded."""
    raw = text.encode() + b"\n"
    if raw.translate(None, b"0123456789.-\n") or not raw.strip():
        return None
    characters = np.frombuffer(raw, np.uint8)
    ends, points = (np.flatnonzero(characters == ord(mark)) for mark in "\n.")
    starts = np.append(0, ends[:-1] + 1)
    filled, negative = ends > starts, characters[starts] == ord("-")
    fractional = np.searchsorted(ends, points)
    digits = ends - starts - negative
    digits[fractional] -= 1
    stray_mark = raw.count(b"-") > negative.sum() or not np.diff(fractional).all()
    if stray_mark or digits[filled].min() < 1 or digits.max() > _EXACT_DIGITS:
        return None

    values = np.full(len(ends), np.nan)
    values[filled] = np.fromstring(raw.translate(None, b".-"), np.int64, sep="\n")
    values[fractional] /= _POWERS[ends[fractional] - points - 1]
    return np.where(negative, -values, values)
