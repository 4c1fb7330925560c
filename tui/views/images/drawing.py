"""The drawing pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def drawing_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("Drawing", ())
