"""The rows pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def rows_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("", ())
