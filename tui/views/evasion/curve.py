"""The held-out accuracy at every ε, which the distances give without another attack."""

import numpy as np

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..context import ViewContext
from .marks import ball_style
from .state import Evasion

CURVE_HEIGHT = 10  # eight rows of plot, and an axis
REACH = 0.95  # the fraction of the rows that flip before the axis ends


def accuracy_curve(context: ViewContext, evasion: Evasion, width: int, height: int) -> PaneContent:
    attacks, palette, epsilon = evasion.attacks, context.palette, evasion.epsilon
    finite = attacks.held_out_distances[np.isfinite(attacks.held_out_distances)]
    high = max(float(np.quantile(finite, REACH)) if len(finite) else 0, 1.1 * epsilon) or 1
    axes = Axis(0, high, "ε"), Axis(0, 1)
    chart = Chart(palette.terminal, width, height, *axes, legend=False)
    epsilons = np.linspace(0, chart.x.high, 2 * chart.columns)
    chart.line([epsilon, epsilon], [0, 1], ball_style(palette), dashed=True)
    chart.line(epsilons, attacks.accuracy(epsilons), palette.strong)
    chart.points(epsilon, attacks.accuracy([epsilon]), palette.marker(0), ball_style(palette))
    return chart.render("Accuracy under attack" + " (at most)" * (not attacks.attacker.is_exact))
