"""The neuron pane."""

from ...plots.content import PaneContent
from ..context import ViewContext


def neuron_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return PaneContent("Neuron", ())
