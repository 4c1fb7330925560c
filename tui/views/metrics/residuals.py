"""The residuals of a regression, against its predictions."""

import numpy as np

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext
from ..fit.points import draw_sets, predicted_points


def residuals_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the residuals of the training and validation rows."""
    with np.errstate(all="ignore"):
        pairs = predicted_points(context, width * height).items()
        sets = {name: (predicted, actual - predicted) for name, (actual, predicted) in pairs}
    x = spanning("predicted", *(x for x, _ in sets.values()), pad=0.03)
    y = spanning("actual − predicted", *(side * y for _, y in sets.values() for side in (1, -1)))
    chart = Chart(context.options.terminal, width, height, x, y)
    chart.line([x.low, x.high], [0, 0], context.palette.muted, dashed=True)
    draw_sets(chart, sets)
    return chart.render("Residuals")
