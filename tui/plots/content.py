"""A drawn pane: plain data that the app shows, the report prints and the worker can send."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from .marks import ChartDescription, LegendEntry

Span = tuple[str, str]
"""Text, and its Rich style such as "bold #56b4e9 on #1b2733". The text is never markup."""
Row = tuple[Span, ...]
Item = tuple[int, ...]
"""Something that can be selected in a pane."""


@dataclass(frozen=True)
class TerminalStyle:
    """What the terminal can show."""

    dark: bool = True
    colours: Literal["truecolor", "256", "16", "none"] = "truecolor"
    ascii: bool = False
    is_figure: bool = False
    """It stands for a figure, which can show detail finer than its cells."""


@dataclass(frozen=True)
class PlotRegion:
    """Where a plot's data area lies in its pane, and the values that it spans."""

    left: int
    top: int
    width: int
    height: int
    x: tuple[float, float]
    y: tuple[float, float]
    """The values at the centres of the first and last column, and the bottom and top row."""
    names: tuple[str, str] = ("x", "y")
    log: tuple[bool, bool] = (False, False)
    """On a log axis the limits above are exponents of ten."""
    dates: tuple[bool, bool] = (False, False)

    def value_at(self, column: int, row: int) -> tuple[float, float]:
        """Return the x and y at the centre of a cell of the pane."""
        across = (column - self.left) / max(self.width - 1, 1)
        up = 1 - (row - self.top) / max(self.height - 1, 1)
        x = self.x[0] + across * (self.x[1] - self.x[0])
        y = self.y[0] + up * (self.y[1] - self.y[0])
        return 10**x if self.log[0] else x, 10**y if self.log[1] else y


@dataclass(frozen=True)
class PaneContent:
    """A drawn pane. No row is too wide. A plot has the given height; text may run longer."""

    title: str
    rows: tuple[Row, ...]
    region: PlotRegion | None = None
    focus_row: int | None = None
    """The row that a scrolling pane should keep in sight."""
    items: tuple[Item, ...] = ()
    """What can be selected in it, in order: for a tree, the path to each node."""
    moves: Mapping[str, Item] = field(default_factory=dict)
    """Where "left", "right", "up" and "down" lead from the selected item, if not along `items`.
    With shift or the page keys, "far left" and the like are tried first."""
    targets: tuple[tuple[int, int, int, int, Item], ...] = ()
    """The left, top, width and height of the cells where a click selects each item."""
    caption: str = ""
    """A few figures for the pane's lower border, such as the scores."""
    hint: str = ""
    """The keys that lead to more, which the app adds to the caption."""
    charts: tuple[tuple[ChartDescription, ...], ...] = field(default=(), compare=False)
    """The rows of charts that it shows, from which a figure is drawn. Text has none."""
    legend: tuple[LegendEntry, ...] = ()
    """The legend that several charts share."""
    cursor: tuple[int, int] | None = None
    """The cell at which the cursor first appears, if that is not the plot's centre."""
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """The values that it has for preset keys that may be left to it, such as an attack's ε."""

    def text(self) -> str:
        """Return the rows as plain text."""
        return "\n".join("".join(text for text, _ in row).rstrip() for row in self.rows)
