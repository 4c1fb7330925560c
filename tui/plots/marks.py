"""The description of a chart, which plotext draws in a terminal and matplotlib in a figure.

Positions are in the data's own units, and styles are Rich's, such as "bold #56b4e9".
"""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from fitscope.solvers.common.data import Floats, Ints

from .axis import Axis


@dataclass(frozen=True)
class Shade:
    """The fill of an area: a background, or a pattern where there are too few colours."""

    background: str = ""
    texture: str = ""
    foreground: str = ""


@dataclass(frozen=True, eq=False)
class Shading:
    """Fills equal parts of the area, top row first, with the shades that `levels` index."""

    levels: Ints
    shades: tuple[Shade, ...]


@dataclass(frozen=True, eq=False)
class Contours:
    """The lines along which a field, known at the centres of equal parts, equals each level."""

    field: Floats
    levels: tuple[float, ...]
    style: str
    labels: tuple[str, ...] = ()
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Boundaries:
    """The lines along which the highest of several fields changes."""

    fields: Floats
    style: str
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Line:
    """A line, which NaN breaks."""

    x: Floats
    y: Floats
    style: str
    dashed: bool = False
    behind: bool = False
    """It is thin, and every other line covers it."""
    ruled: bool = False
    """Its segments are horizontal or vertical, so a terminal can use box-drawing characters."""


@dataclass(frozen=True, eq=False)
class Segments:
    """Many straight lines. Each row of `x` and `y` holds the two ends of one."""

    x: Floats
    y: Floats
    style: str
    thickness: int = 1
    """In a terminal's dots."""
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Points:
    x: Floats
    y: Floats
    marker: str
    """One character. With "", they are the smallest dots, which hide no line."""
    style: str


@dataclass(frozen=True, eq=False)
class Bars:
    """Filled rectangles. Each row of `x` and `y` holds the two edges of one."""

    x: Floats
    y: Floats
    style: str


@dataclass(frozen=True, eq=False)
class Label:
    """Lines of text, the first of which is level with the point."""

    x: float
    y: float
    lines: tuple[str, ...]
    style: str
    align: Literal["left", "centre", "right"] = "left"
    boxed: bool = False
    """A figure frames it, as a node of a diagram."""


Mark = Shading | Contours | Boundaries | Line | Segments | Points | Bars | Label


class LegendEntry(NamedTuple):
    sample: str
    """A marker, or the palette's sample of a line or a bar."""
    style: str
    label: str


@dataclass(frozen=True, eq=False)
class ChartDescription:
    """Everything that a chart shows. Marks of one kind are drawn in their order."""

    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    legend: tuple[LegendEntry, ...]
    cells: tuple[int, int]
    """The columns and rows of its data area. The limits lie at the centres of the outer ones."""
    framed: bool = True
    """Whether it has axes. A diagram has none."""
    keeps_shape: bool = False
    """Whether its area must keep its proportions, in which a cell is twice as tall as wide."""
    caption: str = ""
    """For one of several panels, the figures that stand under its title."""
