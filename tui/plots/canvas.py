"""A grid of cells, each with a background and either a character or Braille dots."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Ints

from .braille import BITS, BRAILLE, Cells
from .content import Row
from .palette import Shade

_SPACE = ord(" ")


class Canvas:
    """What is drawn later covers what was drawn before."""

    def __init__(self, columns: int, rows: int, *, ascii: bool = False) -> None:
        self._characters = np.full((rows, columns), _SPACE, np.uint32)
        self._inks = np.zeros((rows, columns), np.int64)
        self._backgrounds = np.zeros((rows, columns), np.int64)
        self._styles = {"": 0}
        self._ascii = ascii
        self._dot_characters = _dot_characters(ascii)

    def shade(self, levels: Ints, shades: Sequence[Shade]) -> None:
        """Each cell takes the shade that its level numbers."""
        self._backgrounds = np.array([self._number(s.background) for s in shades])[levels]
        rows, columns = np.indices(levels.shape)
        textures = np.array([ord(shade.texture or " ") for shade in shades])[levels]
        speckled = ((columns + 2 * rows) % 4 == 0) & (textures != _SPACE)
        self._characters[speckled] = textures[speckled]
        self._inks[speckled] = np.array([self._number(s.ink) for s in shades])[levels][speckled]

    def dots(self, cells: Cells, style: str) -> None:
        touched = cells > 0
        self._characters[touched] = self._dot_characters[cells[touched]]
        self._inks[touched] = self._number(style)

    def dashes(self, cells: Cells, style: str) -> None:
        """Every other dot of a line, in the cells that are free and in every other one."""
        left, right = (cells & BITS[:, side].sum(dtype=np.uint8) for side in (0, 1))
        thin = np.where((np.bitwise_count(right) > 1) & (left == 0), right, left)
        thin = np.where(np.bitwise_count(thin) > 2, thin & BITS[::2].sum(dtype=np.uint8), thin)
        taken = np.isin(self._characters, self._dot_characters[1:])
        thin[taken & (np.indices(cells.shape).sum(axis=0) % 2 == 1)] = 0
        self.dots(thin, style)
        if self._ascii:
            self._characters[thin > 0] = ord(":")

    def put(self, columns: Any, rows: Any, character: str, style: str) -> None:
        self._characters[rows, columns] = ord(character)
        self._inks[rows, columns] = self._number(style)

    def rows(self) -> list[Row]:
        styles = list(self._styles)
        height, width = self._inks.shape
        # A blank takes the ink before it, which makes spans fewer and output shorter.
        plain = np.array([" on " not in style and "reverse" not in style for style in styles])
        inked = np.where(self._characters != _SPACE, np.arange(width), 0)
        before = np.take_along_axis(self._inks, np.maximum.accumulate(inked, axis=1), axis=1)
        inks = np.where(plain[before], before, self._inks)
        pairs = inks * len(styles) + self._backgrounds
        text = self._characters.astype("<u4").tobytes().decode("utf-32-le")

        rows = []
        for row in range(height):
            line, codes = text[row * width : (row + 1) * width], pairs[row]
            starts = [0, *(np.flatnonzero(codes[1:] != codes[:-1]) + 1).tolist()]
            spans = zip(starts, [*starts[1:], width], codes[starts].tolist(), strict=True)
            rows.append(
                tuple(
                    (
                        line[start:stop],
                        _over(styles[code // len(styles)], styles[code % len(styles)]),
                    )
                    for start, stop, code in spans
                )
            )
        return rows

    def _number(self, style: str) -> int:
        return self._styles.setdefault(style, len(self._styles))


def _over(ink: str, background: str) -> str:
    return f"{ink} on {background}" if background and " on " not in ink else ink


@cache
def _dot_characters(ascii: bool) -> NDArray[np.uint32]:
    codes = [ord(_likeness(dots)) if ascii else BRAILLE + dots for dots in range(256)]
    return np.array(codes, np.uint32)


def _likeness(dots: int) -> str:
    """The ASCII character that looks most like a Braille pattern."""
    down, across = np.nonzero(BITS & dots)
    if not dots:
        return " "
    if np.ptp(down) < 2:
        return "'-."[int(down.mean() > 0.7) + int(down.mean() > 2.1)]
    if np.ptp(across) == 0:
        return "|"
    return "/" if down[across == 0].mean() > down[across == 1].mean() else "\\"
