"""The gradients pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def gradients_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("Gradients", ())
