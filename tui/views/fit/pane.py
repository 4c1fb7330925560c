"""The model among the data."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin
from fitscope.solvers.core.contract import Prediction

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext
from ..training.loss import styled
from .feature_slice import FeatureSlice, plane_of
from .points import draw_points, draw_sets, named_classes, predicted_points
from .regions import draw_heights, draw_regions

MOST_CURVES = 8


def fit(scene: ViewContext, width: int, height: int) -> PaneContent:
    plane = plane_of(scene)
    if not plane.columns:
        return _against_actual(scene, plane, width, height)
    classes = plane.data.n_classes
    if len(plane.columns) == 1:
        return (_chances if classes else _curve)(scene, plane, width, height)
    across, up = plane.axes[:2]
    chart = Chart(scene.options.terminal, width, height, across, up, named_classes(plane))
    (draw_regions if classes else draw_heights)(chart, scene, plane)
    draw_points(chart, scene, plane)
    what = "Decision regions" if classes else f"Predicted {plane.data.target.name}"
    return chart.picture(plane.title(what))


def _along(chart: Chart, scene: ViewContext, plane: FeatureSlice) -> tuple[Floats, Prediction]:
    x = np.linspace(chart.x.low, chart.x.high, 2 * chart.columns)
    return x, scene.predicted("curve", (plane, len(x)), lambda: plane.rows_at(x))


def _curve(scene: ViewContext, plane: FeatureSlice, width: int, height: int) -> PaneContent:
    across, up = plane.axes
    chart = Chart(scene.options.terminal, width, height, across, up)
    palette, predictor = scene.palette, scene.model.predictor
    x, prediction = _along(chart, scene, plane)
    if isinstance(predictor, HasMargin):
        tube = prediction.values + predictor.margin() * np.array([[-1], [1]])
        for edge in tube:
            chart.line(x, edge, palette.muted, dashed=True)
    for style, trace in styled(scene, list(scene.traces)):
        if trace.model and trace.model.preprocessor.columns == plane.data.columns:
            chart.line(x, trace.model.on_rows(plane.rows_at(x)).values, style)
    # A few points must show where the curve meets them; a crowd would bury it.
    crowded = len(plane.data) > chart.columns
    if crowded:
        draw_points(chart, scene, plane)
    chart.line(x, prediction.values, palette.strong, "model")
    if not crowded:
        draw_points(chart, scene, plane)
    heights = chart.y.fraction(prediction.values)
    if not ((heights > 0).any() and (heights < 1).any()):
        above = bool((heights >= 1).all())
        note = f" {'↑' if above else '↓'} the model is off the plot "
        chart.text(chart.x.value(0.5), chart.y.value(above), note, palette.warning, centred=True)
    return chart.picture(plane.title("Fit"))


def _chances(scene: ViewContext, plane: FeatureSlice, width: int, height: int) -> PaneContent:
    """Classes over one column: the probability curve, and where the decision changes."""
    palette, names = scene.palette, plane.data.target.categories
    certain = scene.predicted("held", plane, lambda: plane.held[None, :]).probabilities is None
    name = "class" if certain else f"P({names[1]})" if len(names) == 2 else "probability"
    chart = Chart(
        scene.options.terminal, width, height, plane.axes[0], Axis(0, 1, name), named_classes(plane)
    )
    x, prediction = _along(chart, scene, plane)
    chosen = prediction.values.astype(np.int64)
    codes, levels = np.unique(chosen[::2], return_inverse=True)
    chart.shade(np.tile(levels, (chart.rows, 1)), [palette.region(code, 1) for code in codes])

    changes = np.flatnonzero(np.diff(chosen))[:MOST_CURVES]
    borders = [_border(scene, plane, x[i], x[i + 1]) for i in changes]
    for border in borders:
        chart.line([border, border], [0, 1], palette.muted, dashed=True)
    if certain:
        chart.line(x, chosen / (len(names) - 1), palette.strong)
    for code in () if certain else (1,) if len(names) == 2 else range(len(names))[:MOST_CURVES]:
        assert prediction.probabilities is not None
        style = palette.strong if len(names) == 2 else palette.colour(code)
        chart.line(x, prediction.probabilities[:, code], style)
    draw_points(chart, scene, plane)
    if len(borders) == 1 and not plane.axes[0].labels:
        chart.text(x[min(changes[0] + 6, len(x) - 1)], 0.2, number(borders[0]), palette.strong)
    return chart.picture(plane.title("Decision" if certain else "Probability"))


def _border(scene: ViewContext, plane: FeatureSlice, low: float, high: float) -> float:
    """Where the class changes between two values, to more digits than are shown."""
    for _ in range(2):
        x = np.linspace(low, high, 64)
        chosen = scene.model.on_rows(plane.rows_at(x)).values
        first = max(1, int(np.argmax(chosen != chosen[0])))
        low, high = x[first - 1], x[first]
    return low / 2 + high / 2


def _against_actual(
    scene: ViewContext, plane: FeatureSlice, width: int, height: int
) -> PaneContent:
    target, palette = plane.axes[-1], scene.palette
    x, y = (Axis(target.low, target.high, f"{w} {target.name}") for w in ("actual", "predicted"))
    chart = Chart(scene.options.terminal, width, height, x, y)
    chart.line([x.low, x.high], [x.low, x.high], palette.muted, "perfect", dashed=True)
    draw_sets(chart, predicted_points(scene, width * height))
    return chart.picture("Predicted against actual")
