"""The chosen node, member, support vector or neighbours, marked on the fit."""

from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice
from ..fit.pane import fit_pane


def fit_with_selection(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the fit, and on it whatever is chosen in the model."""
    return fit_pane(context, width, height, _mark_selection)


def _mark_selection(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> None:
    pass
