"""A diagram of images, text and bars, placed by cells. A cell is one pixel wide and two high."""

from functools import cache, lru_cache
from typing import Literal

import numpy as np

from fitscope.solvers.common.data import Floats, Ints

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent, TerminalStyle
from ...plots.marks import Shade
from ...plots.palette import blend, palette
from ...plots.text_layout import TextLayout

Tone = Literal["ink", "mistake", "brightness", "signed"]
"""How values become shades. Signed ones run from −1 to 1, and the others from 0 to 1."""
Size = tuple[int, int]
"""A height and a width in pixels."""

TONES: tuple[Tone, ...] = ("ink", "mistake", "brightness", "signed")
LEVELS = 17
FIGURE_DETAIL = 4  # a figure's pixels along each of the terminal's


class ImageChart:
    """Collects images, text and bars. Without enough colours, images are drawn in characters."""

    def __init__(self, terminal: TerminalStyle, width: int, height: int) -> None:
        self.width, self.height = max(width, 2), max(height, 2)
        self._terminal, self.layout = terminal, TextLayout(terminal, width)
        self.palette = palette(terminal)
        x, y = Axis(0, self.width - 1), Axis(1 - self.height, 0)
        self._chart = Chart(self._terminal, width, height, x, y, shape="diagram")
        self.is_shaded = self._terminal.colours in ("truecolor", "256") and not self._terminal.ascii
        self._detail = FIGURE_DETAIL if self._terminal.is_figure else 1
        self._images: list[tuple[int, int, Floats, Size, Tone]] = []

    def image(self, left: int, top: int, values: Floats, size: Size, tone: Tone = "ink") -> None:
        """Draw an image at a size, from a cell. A pixel that stands for several is their mean."""
        if self.is_shaded:
            self._images.append((left, top, values, size, tone))
            return
        lines = _characters(resized(values, size), tone == "signed", ascii=self._terminal.ascii)
        self._chart.text(left, -top, lines, self.palette.bad * (tone == "mistake"))

    def text(self, left: int, top: int, text: str, style: str = "", width: int = 0) -> None:
        """Write from a cell, in at most `width` cells if that is given."""
        shown = self.layout.truncate(text, min(width or self.width, self.width - left))
        if shown:
            self._chart.text(left, -top, shown, style)

    def bar(self, start: float, end: float, row: int, style: str) -> None:
        """Fill the middle of a row between two distances from the left edge."""
        self._chart.bars([start - 0.5, end - 0.5], [-row - 0.28, -row + 0.22], style)

    def render(self, title: str, caption: str = "") -> PaneContent:
        if self._images:
            self._chart.shade(self._levels(self._detail), _shades(self._terminal))
        return self._chart.render(title, caption)

    def size_notes(self, shape: Size, size: Size) -> list[str]:
        """Say that images of a shape lose detail at a size, if they do."""
        height, width = self._detail * size[0], self._detail * size[1]
        return [f"averaged to {height}×{width}"] * (height < shape[0] or width < shape[1])

    def _levels(self, detail: int) -> Ints:
        levels = np.zeros((2 * detail * self.height, detail * self.width), np.int64)
        for left, top, values, (height, width), tone in self._images:
            shown = resized(values, (detail * height, detail * width))
            fractions = (shown + 1) / 2 if tone == "signed" else shown
            area = levels[2 * detail * top :, detail * left :][: len(shown), : shown.shape[1]]
            steps = np.round(np.clip(fractions, 0, 1) * (LEVELS - 1))
            area[:] = 1 + LEVELS * TONES.index(tone) + steps[: len(area), : area.shape[1]]
        return levels


def resized(image: Floats, size: Size) -> Floats:
    """Give each new pixel the mean of the area that it covers."""
    if image.shape == size:
        return image
    return _coverage(size[0], len(image)) @ image @ _coverage(size[1], image.shape[1]).T


@lru_cache(maxsize=64)
def _coverage(n_new: int, n_old: int) -> Floats:
    """Return the fraction of each new pixel that each old one covers."""
    edges = np.arange(n_old + 1) * n_new / n_old - np.arange(n_new)[:, None]
    return np.diff(np.clip(edges, 0, 1), axis=1)


@cache
def _shades(terminal: TerminalStyle) -> tuple[Shade, ...]:
    """Return a clear shade, and then `LEVELS` for each tone."""
    colours, fractions = palette(terminal), np.linspace(0, 1, LEVELS).tolist()
    blank = colours.tint(colours.strong, 0.09)
    if terminal.colours == "256":  # among which the nearest to a bluish grey is no grey
        blank = "#262626" if terminal.dark else "#e4e4e4"
    ramps = (
        [blend(blank, colours.strong, f) for f in fractions],
        [blend(blank, colours.bad, f) for f in fractions],
        [blend("#000000", "#ffffff", f) for f in fractions],
        [blend(blank, colours.colour(f > 0.5), abs(2 * f - 1)) for f in fractions],
    )
    return Shade(), *(Shade(colour) for ramp in ramps for colour in ramp)


def _characters(image: Floats, is_signed: bool, *, ascii: bool) -> list[str]:
    """Give each cell a character for its two pixels."""
    paired = np.vstack([image, image[-1:] * is_signed]) if len(image) % 2 else image
    upper, lower = paired[::2], paired[1::2]
    mean = (upper + lower) / 2
    if is_signed:
        cells = np.array(list("=-.+#"))[np.digitize(mean, (-0.5, -0.15, 0.15, 0.5))]
    else:
        ramp, (top, bottom) = (".:+#@", '"o') if ascii else ("·░▒▓█", "▀▄")
        cells = np.array(list(ramp))[np.digitize(mean, (0.15, 0.35, 0.55, 0.75))]
        cells[(upper > 0.45) & (lower < upper / 2.5)] = top
        cells[(lower > 0.45) & (upper < lower / 2.5)] = bottom
    return ["".join(row) for row in cells.tolist()]
