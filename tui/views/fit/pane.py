"""The fit pane, which takes the form that suits the task and the number of drawn columns."""

from collections.abc import Callable, Sequence

from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext
from .against_actual import AgainstActual
from .caption import caption
from .curves import Curve, ProbabilityCurves
from .feature_slice import FeatureSlice, feature_slice_of
from .form import Form
from .overlays import draw_overlays, draw_traces
from .regions import Contours, Regions

Annotate = Callable[[Chart, ViewContext, FeatureSlice], None]
"""Adds marks to a fit, after its points and before it is rendered."""


def fit_pane(
    context: ViewContext,
    width: int,
    height: int,
    annotate: Annotate,
    *,
    plain_rows: bool = False,
    slice_: FeatureSlice | None = None,
) -> PaneContent:
    """Draw the data with the model's curve, decision regions or contours.

    With `plain_rows`, every row is a dot, and it is `annotate` that gives some their markers.
    """
    slice_ = slice_ or feature_slice_of(context)
    form = form_of(context, slice_, width, height)
    prediction = None if context.is_untrained else form.predict()
    lines = form.line_cells(prediction) if prediction else None

    # The legend keeps its first entries when the room runs out, so the order here matters.
    scatter = form.scatter()
    for_detail = bool(prediction) and form.needs_dots(len(scatter.rows))
    style = "dots" if plain_rows else scatter.choose_style(lines, for_detail=for_detail)
    scatter.name_groups("markers" if plain_rows else style)
    if prediction and isinstance(form, Curve):
        form.chart.add_legend(context.palette.line_sample(), context.palette.strong, "model")
    draw_traces(form)
    scatter.draw(style, lines, is_plain=plain_rows)
    notes = draw_overlays(form, scatter, prediction)
    if prediction:
        form.draw_model(prediction, among_dots=style == "dots")
    scatter.explain(style)
    annotate(form.chart, context, slice_)
    title = form.title(prediction) if prediction else f"Data: {context.prepared.source.title}"
    return form.chart.render(title, caption(context, notes, width))


def form_of(
    context: ViewContext, slice_: FeatureSlice, width: int, height: int, named: Sequence[str] = ()
) -> Form:
    """Start the chart. Its legend keeps room for `named`, besides the fit's own labels."""
    size = context, slice_, width, height, named
    if not slice_.columns:
        return AgainstActual(*size)
    if slice_.data.n_classes:
        return ProbabilityCurves(*size) if len(slice_.columns) == 1 else Regions(*size)
    return Curve(*size) if len(slice_.columns) == 1 else Contours(*size)
