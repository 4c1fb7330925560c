"""The norms pane: the unit balls of the L1, L2 and L∞ norms."""

import numpy as np

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..captions import first_that_fits
from ..context import ViewContext
from .penalty_ball import ball_outline, penalty_name

LIMIT = 1.0
LABEL_POSITIONS = (-0.5, 0.5), (0.71, -0.71), (1, 1)  # apart from each other on a small plot
_ONES, _ZEROS = np.ones(2), np.zeros(2)
# Its sides would lie between two rows of dots, and rounding would put a kink in them.
_SQUARE = (1 + 1e-6) * np.array([[1, -1, -1, 1, 1], [1, 1, -1, -1, 1]])


def norms_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the weights whose norm is 1, and name the norm of this run's penalty."""
    palette, settings = context.palette, context.run.settings
    infinity = palette.symbol("L∞", "Linf")
    balls = {
        "L1": (ball_outline(_ONES, _ZEROS, 1), palette.symbol("|w₁| + |w₂|", "|w1| + |w2|")),
        "L2": (ball_outline(_ZEROS, _ONES, 1), palette.symbol("√(w₁² + w₂²)", "sqrt(w1^2 + w2^2)")),
        infinity: (_SQUARE, palette.symbol("max(|w₁|, |w₂|)", "max(|w1|, |w2|)")),
    }
    x, y = (Axis(-LIMIT, LIMIT, f"weight {number}") for number in (1, 2))
    chart = context.chart(width, height, x, y, shape="equal")
    chart.line([-1, 1, np.nan, 0, 0], [0, 0, np.nan, -1, 1], palette.faint, dashed=True)
    for index, (name, (outline, formula)) in enumerate(balls.items()):
        chart.line(outline[0], outline[1], palette.colour(index), name)
        _label(chart, index, name, formula)

    l1, l2 = settings.penalty.strengths(context.run.problem.total_weight)
    captions = ["This run has no penalty on its weights", "no penalty"]
    if l1 or l2:
        regularizer, norm = settings.regularizer_spec.name, penalty_name(bool(l1), bool(l2))
        captions = [f"This run's penalty is {regularizer}, which uses {norm}"]
        captions += [f"{regularizer}: {norm}", norm]
    title = first_that_fits(context, width, "Unit balls: the weights whose norm is 1", "Unit balls")
    return chart.render(title, first_that_fits(context, width, *captions))


def _label(chart: Chart, index: int, name: str, formula: str) -> None:
    """Name a ball on its outline, and give its formula beside the plot if there is room."""
    style = f"bold {chart.palette.colour(index)}"
    x, y = LABEL_POSITIONS[index]
    chart.text(x, y, name, style, align="centre")
    text, cell = f"{name} = {formula}", (chart.x.high - chart.x.low) / (chart.columns - 1)
    if LIMIT + 23 * cell <= chart.x.high:
        chart.text(LIMIT + 3 * cell, 4 * cell * (index - 1), text, chart.palette.colour(index))
