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
    """A grid of cells in which later drawing covers earlier drawing."""

    def __init__(self, columns: int, rows: int, *, ascii: bool = False) -> None:
        self._characters = np.full((rows, columns), _SPACE, np.uint32)
        self._foregrounds = np.zeros((rows, columns), np.int64)
        self._backgrounds = np.zeros((rows, columns), np.int64)
        self._styles = {"": 0}
        self._ascii = ascii
        self._dot_characters = _dot_characters(ascii)

    def shade(self, levels: Ints, shades: Sequence[Shade]) -> None:
        """Give each cell the shade that its level indexes."""
        self._backgrounds = np.array([self._style_index(s.background) for s in shades])[levels]
        rows, columns = np.indices(levels.shape)
        textures = np.array([ord(shade.texture or " ") for shade in shades])[levels]
        textured = ((columns + 2 * rows) % 4 == 0) & (textures != _SPACE)
        self._characters[textured] = textures[textured]
        self._foregrounds[textured] = np.array([self._style_index(s.foreground) for s in shades])[
            levels
        ][textured]

    def dots(self, cells: Cells, style: str) -> None:
        """Draw a Braille pattern in each cell that has one."""
        touched = cells > 0
        self._characters[touched] = self._dot_characters[cells[touched]]
        self._foregrounds[touched] = self._style_index(style)

    def dashes(self, cells: Cells, style: str) -> None:
        """Draw every other dot of a line, leaving alternate cells to a line beneath it."""
        left, right = (cells & BITS[:, side].sum(dtype=np.uint8) for side in (0, 1))
        thin = np.where((np.bitwise_count(right) > 1) & (left == 0), right, left)
        thin = np.where(np.bitwise_count(thin) > 2, thin & BITS[::2].sum(dtype=np.uint8), thin)
        taken = np.isin(self._characters, self._dot_characters[1:])
        thin[taken & (np.indices(cells.shape).sum(axis=0) % 2 == 1)] = 0
        self.dots(thin, style)
        if self._ascii:
            self._characters[thin > 0] = ord(":")

    def put(self, columns: Any, rows: Any, character: str, style: str) -> None:
        """Write one character in each of these cells."""
        self._characters[rows, columns] = ord(character)
        self._foregrounds[rows, columns] = self._style_index(style)

    def rows(self) -> list[Row]:
        """Return the cells as rows, with neighbours of one style joined into a span."""
        styles = list(self._styles)
        height, width = self._foregrounds.shape
        # A blank takes the colour before it, which makes spans fewer and output shorter.
        plain = np.array([" on " not in style and "reverse" not in style for style in styles])
        last_written = np.where(self._characters != _SPACE, np.arange(width), 0)
        before = np.take_along_axis(
            self._foregrounds, np.maximum.accumulate(last_written, axis=1), axis=1
        )
        foregrounds = np.where(plain[before], before, self._foregrounds)
        pairs = foregrounds * len(styles) + self._backgrounds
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
                        _combine(styles[code // len(styles)], styles[code % len(styles)]),
                    )
                    for start, stop, code in spans
                )
            )
        return rows

    def _style_index(self, style: str) -> int:
        return self._styles.setdefault(style, len(self._styles))


def _combine(foreground: str, background: str) -> str:
    return (
        f"{foreground} on {background}" if background and " on " not in foreground else foreground
    )


@cache
def _dot_characters(ascii: bool) -> NDArray[np.uint32]:
    codes = [ord(_closest_ascii(dots)) if ascii else BRAILLE + dots for dots in range(256)]
    return np.array(codes, np.uint32)


def _closest_ascii(dots: int) -> str:
    """Return the ASCII character that looks most like a Braille pattern."""
    down, across = np.nonzero(BITS & dots)
    if not dots:
        return " "
    if np.ptp(down) < 2:
        return "'-."[int(down.mean() > 0.7) + int(down.mean() > 2.1)]
    if np.ptp(across) == 0:
        return "|"
    return "/" if down[across == 0].mean() > down[across == 1].mean() else "\\"
