"""The histogram pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def histogram_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("", ())
