"""The panes of the Model view, and their places."""

from ..context import ViewContext
from ..tiling import Box, around_main


def model_panes(context: ViewContext) -> tuple[str, ...]:
    """Name the view's panes, with the main one first."""
    return "model", "fit", "loss"


def arrange_model(context: ViewContext, width: int, height: int) -> list[Box]:
    """Place as many of the panes as fit."""
    return around_main(model_panes(context)[:3], width, height)
