"""The pen of the drawing pane, which the mouse or the keys move."""

from dataclasses import dataclass, replace

from ...plots.content import PlotRegion
from ...views.options import Drawing, PenStroke

STEPS_ACROSS = 10  # about so many presses of an arrow cross the image

Point = tuple[float, float]


@dataclass
class Pen:
    erases: bool | None = None
    """None while it is lifted."""

    @property
    def is_down(self) -> bool:
        return self.erases is not None

    @property
    def state(self) -> str:
        """What the keys do now, for the line under the plots."""
        if self.erases is None:
            return "The pen is up. The arrows move it; a puts it down, and d the eraser."
        if self.erases:
            return "The eraser is down. The arrows erase, and d lifts it."
        return "The pen is down. The arrows draw, and a lifts it."

    def lift(self) -> None:
        self.erases = None

    def put_down(self, drawing: Drawing, point: Point, erases: bool) -> Drawing:
        """Start a stroke with a dot."""
        self.erases = erases
        return replace(drawing, strokes=(*drawing.strokes, PenStroke((point,), erases)))

    def move(self, drawing: Drawing, point: Point) -> Drawing:
        """Take the last stroke on to a point."""
        *finished, last = drawing.strokes
        return replace(drawing, strokes=(*finished, replace(last, points=(*last.points, point))))


def pen_step(region: PlotRegion) -> tuple[int, int]:
    """Return the columns and the rows by which an arrow moves the pen: equal on the screen."""
    rows = max(round(max(region.height, region.width / 2) / STEPS_ACROSS), 1)
    return 2 * rows, rows
