"""A grid of cells, each with a background and a character, on which layers are stacked."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rich.cells import cell_len

from fitscope.solvers.common.data import Ints

from .braille import in_ascii, is_braille
from .content import Row
from .marks import Shade

_SPACE, _UPPER_HALF = ord(" "), ord("▀")
_SECOND_CELL = "\ue000"


class Canvas:
    """A grid of cells in which later drawing covers earlier drawing."""

    def __init__(self, columns: int, rows: int, *, ascii: bool = False) -> None:
        self.columns, self.rows = columns, rows
        self._characters = np.full((rows, columns), _SPACE, np.int64)
        self._foregrounds = np.zeros((rows, columns), np.int64)
        self._backgrounds = np.zeros((rows, columns), np.int64)
        self._styles = {"": 0}
        self._ascii = ascii

    def shade(self, levels: Ints, shades: Sequence[Shade]) -> None:
        """Fill the cells from a grid of any size. Half-blocks give a cell two square pixels."""
        self._characters[:] = _SPACE
        down = (2 * np.arange(2 * self.rows) + 1) * len(levels) // (4 * self.rows)
        across = (2 * np.arange(self.columns) + 1) * levels.shape[1] // (2 * self.columns)
        upper, lower = (levels[np.ix_(half, across)] for half in (down[::2], down[1::2]))
        colours = np.array([self.style_index(shade.background) for shade in shades])
        # The terminal's own background has no name, so it can only be a half-block's lower half.
        is_clear = colours[upper] == 0
        is_split = (colours[upper] != colours[lower]) & (not self._ascii)
        self._backgrounds = np.where(is_split & is_clear, 0, colours[lower])
        self._characters[is_split] = np.where(is_clear, ord("▄"), _UPPER_HALF)[is_split]
        self._foregrounds[is_split] = np.where(is_clear, colours[lower], colours[upper])[is_split]

        rows, columns = np.indices(lower.shape)
        textures = np.array([ord(shade.texture or " ") for shade in shades])[lower]
        styles = np.array([self.style_index(shade.foreground) for shade in shades])[lower]
        self.draw(textures * ((columns + 2 * rows) % 4 == 0) * (textures != _SPACE), styles)

    def draw(self, characters: Ints, styles: Ints | int, *, merge: bool = False) -> None:
        """Write each character code that is not 0. With `merge`, Braille dots beneath it stay."""
        if merge:
            both = is_braille(characters) & is_braille(self._characters)
            characters = np.where(both, characters | self._characters, characters)
        touched = characters > 0
        self._characters = np.where(touched, characters, self._characters)
        self._foregrounds = np.where(touched, styles, self._foregrounds)

    def write(self, column: int, row: int, text: str, style: str) -> None:
        """Write text, as far as it fits. A wide character takes two cells."""
        if not 0 <= row < self.rows:
            return
        line = self._characters[row]
        letters = "".join(c + _SECOND_CELL * (cell_len(c) - 1) for c in text if cell_len(c))
        if letters[self.columns - column :].startswith(_SECOND_CELL):
            letters = letters[: self.columns - column - 1]
        end = column + len(letters := letters[: self.columns - column])
        # Half of a wide character cannot stay.
        if letters and line[column] == ord(_SECOND_CELL):
            line[column - 1] = _SPACE
        if letters and end < self.columns and line[end] == ord(_SECOND_CELL):
            line[end] = _SPACE
        line[column:end] = [ord(c) for c in letters]
        self._foregrounds[row, column:end] = self.style_index(style)

    @property
    def taken(self) -> NDArray[np.bool_]:
        """Which cells hold a marker or a letter."""
        is_shading = np.isin(self._characters, (_SPACE, _UPPER_HALF, ord("▄")))
        return ~(is_shading | is_braille(self._characters))

    def style_index(self, style: str) -> int:
        """Return the number by which `draw` knows a style."""
        return self._styles.setdefault(style, len(self._styles))

    def to_rows(self) -> list[Row]:
        """Return the cells as rows, with neighbours of one style joined into a span."""
        styles, width = list(self._styles), self.columns
        characters = in_ascii(self._characters) if self._ascii else self._characters
        # A blank takes the colour before it, which makes spans fewer and output shorter.
        plain = np.array([" on " not in style and "reverse" not in style for style in styles])
        last_written = np.where(characters != _SPACE, np.arange(width), 0)
        before = np.take_along_axis(
            self._foregrounds, np.maximum.accumulate(last_written, axis=1), axis=1
        )
        foregrounds = np.where(plain[before] & plain[self._foregrounds], before, self._foregrounds)
        pairs = foregrounds * len(styles) + self._backgrounds
        text = characters.astype("<u4").tobytes().decode("utf-32-le")

        rows = []
        for row in range(self.rows):
            line, codes = text[row * width : (row + 1) * width], pairs[row]
            starts = [0, *(np.flatnonzero(codes[1:] != codes[:-1]) + 1).tolist()]
            spans = zip(starts, [*starts[1:], width], codes[starts].tolist(), strict=True)
            rows.append(
                tuple(
                    (
                        line[start:stop].replace(_SECOND_CELL, ""),
                        _combine(styles[code // len(styles)], styles[code % len(styles)]),
                    )
                    for start, stop, code in spans
                )
            )
        return rows


def _combine(foreground: str, background: str) -> str:
    return (
        f"{foreground} on {background}" if background and " on " not in foreground else foreground
    )
