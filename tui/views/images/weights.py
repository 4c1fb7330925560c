"""The weight images pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def weight_images_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("Weight images", ())
