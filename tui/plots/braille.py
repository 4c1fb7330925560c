"""Braille characters as patterns of dots, which give a cell eight pixels."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Ints

DOTS_ACROSS, DOTS_DOWN = 2, 4
"""The dots in a cell."""
BRAILLE = 0x2800
BITS = np.array([[1, 8], [2, 16], [4, 32], [64, 128]], np.uint8)


def packed(dots: NDArray[np.bool_]) -> Ints:
    """Pack a mask of dots, top row first, into each cell's character code; 0 for no dots."""
    blocks = dots.reshape(len(dots) // DOTS_DOWN, DOTS_DOWN, -1, DOTS_ACROSS)
    patterns = (blocks * BITS[:, None, :]).sum(axis=(1, 3), dtype=np.int64)
    return np.where(patterns > 0, BRAILLE + patterns, 0)


def set_dots(characters: Ints, x: Ints, y: Ints) -> None:
    """Add dots, counted from the lower left, to cells that are empty or Braille."""
    columns, across = np.divmod(x, DOTS_ACROSS)
    rows, down = np.divmod(DOTS_DOWN * len(characters) - 1 - y, DOTS_DOWN)
    np.bitwise_or.at(characters, (rows, columns), BITS[down, across].astype(np.int64) + BRAILLE)


def is_braille(codes: Ints) -> NDArray[np.bool_]:
    return (codes > BRAILLE) & (codes < BRAILLE + 256)


def in_ascii(codes: Ints) -> Ints:
    """Replace each Braille character by the ASCII one that looks most like it."""
    return np.where(is_braille(codes), _ascii_codes()[codes % 256], codes)


@cache
def _ascii_codes() -> Ints:
    return np.array([ord(_closest_ascii(dots)) for dots in range(256)])


def _closest_ascii(dots: int) -> str:
    down, across = np.nonzero(BITS & dots)
    if not dots:
        return " "
    if np.ptp(down) < 2:
        return "'-."[int(down.mean() > 0.7) + int(down.mean() > 2.1)]
    if np.ptp(across) == 0:
        return "|"
    return "/" if down[across == 0].mean() > down[across == 1].mean() else "\\"
