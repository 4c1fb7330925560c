"""The hidden space pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def hidden_space_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("Hidden space", ())
