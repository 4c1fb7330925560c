"""A 16:9 page that is measured in points, with text that can be measured and wrapped."""

from dataclasses import dataclass
from typing import Any

from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.transforms import Affine2D

from ..plots.text import printable

WIDTH, HEIGHT = 960, 540
PIXELS_PER_POINT = 2  # which makes a PNG 1920 by 1080
LINE_HEIGHT = 1.25


@dataclass
class Room:
    """A rectangle in points from the lower left. It shrinks as things are placed in it."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return max(self.right - self.left, 1)

    @property
    def height(self) -> float:
        return max(self.top - self.bottom, 1)

    @property
    def centre(self) -> float:
        return (self.left + self.right) / 2

    def fractions(self) -> tuple[float, float, float, float]:
        """Return the left, bottom, width and height as fractions of the page."""
        return self.left / WIDTH, self.bottom / HEIGHT, self.width / WIDTH, self.height / HEIGHT


class Page:
    """A figure that needs no display and that pyplot does not know of."""

    def __init__(self) -> None:
        self.figure = Figure((WIDTH / 72, HEIGHT / 72), dpi=72 * PIXELS_PER_POINT)
        canvas: Any = FigureCanvasAgg(self.figure)
        self._renderer = canvas.get_renderer()
        self.points = Affine2D().scale(1 / WIDTH, 1 / HEIGHT) + self.figure.transFigure

    def size_of(self, artist: Artist) -> tuple[float, float]:
        box = artist.get_window_extent(self._renderer)
        return box.width / PIXELS_PER_POINT, box.height / PIXELS_PER_POINT

    def width_of(self, text: str, size: float, weight: Any = "normal") -> float:
        font = FontProperties(size=size, weight=weight)
        pixels = self._renderer.get_text_width_height_descent(text, font, False)[0] if text else 0
        return float(pixels) / PIXELS_PER_POINT

    def write(self, x: float, y: float, text: str, size: float, **keys: Any) -> Text:
        return self.figure.text(x, y, text, size=size, transform=self.points, **keys)

    def shortened(self, text: str, size: float, width: float, weight: str = "normal") -> str:
        """Shorten text to a width, and end it with an ellipsis if anything is lost."""
        text = printable(text)
        while len(text) > 2 and (needed := self.width_of(text, size, weight)) > width + 0.01:
            text = text[: max(1, min(len(text) - 2, int(len(text) * width / needed)))] + "…"
        return text

    def wrapped(
        self, text: str, size: float, width: float, max_lines: int, weight: str = "normal"
    ) -> list[str]:
        """Break text between words. The last line is shortened if there are too few."""
        lines: list[str] = []
        for word in printable(text).split():
            is_last = len(lines) == max_lines
            if lines and (is_last or self.width_of(f"{lines[-1]} {word}", size, weight) <= width):
                lines[-1] += f" {word}"
            else:
                lines.append(word)
        return [self.shortened(line, size, width, weight) for line in lines]
