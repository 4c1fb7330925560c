"""The loss_function pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def loss_function_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("", ())
