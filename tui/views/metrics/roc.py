"""How a model errs: residuals for numbers, and the ROC and precision-recall curves for classes."""

from collections.abc import Iterator

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.evaluation import metrics

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.text_layout import notice
from ..context import ViewContext
from ..fit.points import draw_sets, predicted_points

MOST_CURVES = 6


def residuals(scene: ViewContext, width: int, height: int) -> PaneContent:
    with np.errstate(all="ignore"):
        pairs = predicted_points(scene, width * height).items()
        sets = {name: (predicted, actual - predicted) for name, (actual, predicted) in pairs}
    x = spanning("predicted", *(x for x, _ in sets.values()), pad=0.03)
    y = spanning("actual − predicted", *(side * y for _, y in sets.values() for side in (1, -1)))
    chart = Chart(scene.options.terminal, width, height, x, y)
    chart.line([x.low, x.high], [0, 0], scene.palette.muted, dashed=True)
    draw_sets(chart, sets)
    return chart.picture("Residuals")


def roc(scene: ViewContext, width: int, height: int) -> PaneContent:
    axes = Axis(0, 1, "false positive rate"), Axis(0, 1, "recall")
    chart = Chart(scene.options.terminal, width, height, *axes, named=[*_labels(scene).values()])
    chart.line([0, 1], [0, 1], scene.palette.faint, dashed=True)
    areas = []
    for code, positive, evidence, chosen in _rankings(scene):
        if curve := metrics.roc_curve(positive, evidence):
            point = float(chosen[~positive].mean()), float(chosen[positive].mean())
            _draw(chart, scene, code, curve, point)
            areas.append(metrics.roc_auc(positive, evidence) or 0.0)
    return _titled(chart, scene, "ROC", areas, width, height)


def precision_recall(scene: ViewContext, width: int, height: int) -> PaneContent:
    axes = Axis(0, 1, "recall"), Axis(0, 1, "precision")
    chart = Chart(scene.options.terminal, width, height, *axes, named=[*_labels(scene).values()])
    areas = []
    for code, positive, evidence, chosen in _rankings(scene):
        if curve := metrics.precision_recall_curve(positive, evidence):
            precision = float(positive[chosen].mean()) if chosen.any() else np.nan
            _draw(chart, scene, code, curve, (float(chosen[positive].mean()), precision))
            areas.append(metrics.average_precision(positive, evidence) or 0.0)
    return _titled(chart, scene, "Precision-recall", areas, width, height)


def _labels(scene: ViewContext) -> dict[int, str]:
    """The classes whose curves are drawn, and what the legend calls their points."""
    names = scene.model.target.categories
    return {1: "threshold"} if len(names) == 2 else dict(enumerate(names[:MOST_CURVES]))


def _rankings(scene: ViewContext) -> Iterator[tuple[int, np.ndarray, Floats, np.ndarray]]:
    """Each class against the rest: its rows, the belief in it, and the rows given to it."""
    y, prediction = scene.judged(scene.held_out)
    classes = len(scene.model.target.categories)
    for code in (1,) if classes == 2 else range(classes):
        if (evidence := metrics.class_score(prediction, code)) is not None:
            yield code, y == code, evidence, prediction.values == code


def _draw(
    chart: Chart,
    scene: ViewContext,
    code: int,
    curve: tuple[Floats, Floats],
    point: tuple[float, float],
) -> None:
    palette, labels = scene.palette, _labels(scene)
    if code in labels:
        chart.line(*curve, palette.colour(code))
        style = palette.strong if len(labels) == 1 else palette.colour(code)
        chart.points(*point, palette.marker(code), style, labels[code])


def _titled(
    chart: Chart, scene: ViewContext, name: str, areas: list[float], width: int, height: int
) -> PaneContent:
    if areas:
        mean = "mean " * (len(areas) > 1)
        return chart.picture(f"{name}, {mean}area {np.mean(areas):.3f}")
    reason = f"the {scene.held_out} rows lack a class"
    if not any(_rankings(scene)):
        reason = "this model gives no score to rank the rows by"
    return notice(name, f"Undefined: {reason}.", scene.page(width), height)
