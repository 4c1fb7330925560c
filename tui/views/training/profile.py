"""The profile pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def profile_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("", ())
