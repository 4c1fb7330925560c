"""One pane for each of several runs, side by side under their labels."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from ..plots.content import PaneContent
from ..plots.panels import panels
from .context import ViewContext

COMPARABLE = ("fit", "loss", "surface", "profile", "roc", "precision-recall", "residuals")
MIN_HEIGHT_FOR_TWO_ROWS = 25


def side_by_side(
    draw: Callable[[ViewContext, int, int], PaneContent],
    context: ViewContext,
    width: int,
    height: int,
) -> PaneContent:
    """Draw a pane for each of `context.compared`, with one legend for them all."""
    drawn: list[PaneContent] = []

    def panel(label: str, run: ViewContext, width: int, height: int) -> PaneContent:
        drawn.append(content := draw(run, width, height))
        return replace(content, title=label)

    row = [partial(panel, *each) for each in context.compared]
    grid = [row[:2], row[2:]] if len(row) == 4 and height >= MIN_HEIGHT_FOR_TWO_ROWS else [row]
    content = panels("", grid, context.text_layout(width), height, legend=None, captions=True)
    titles = {each.title for each in drawn}
    return replace(content, title=titles.pop() if len(titles) == 1 else "Side by side")
