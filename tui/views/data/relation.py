"""The relation pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def relation_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("", ())
