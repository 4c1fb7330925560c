"""The norms pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def norms_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("", ())
