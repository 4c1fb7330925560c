"""The panes of the Data view, and their places."""

from ..context import ViewContext
from ..tiling import Box, around_main


def data_panes(context: ViewContext) -> tuple[str, ...]:
    """Name the view's panes, with the main one first."""
    return "data", "histogram", "relation", "rows"


def arrange_data(context: ViewContext, width: int, height: int) -> list[Box]:
    """Place as many of the panes as fit."""
    return around_main(data_panes(context)[:3], width, height)
