"""A surface's shading and contour lines, which recede behind the paths."""

from collections.abc import Callable

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import BatchObjective

from ...plots.chart import Chart
from ...plots.grids import resampled
from ..context import ViewContext
from .objective_slice import ObjectiveSlice
from .penalty_ball import PenaltyBall
from .profile_curve import has_local_minima

CONTOUR = "loss contour"
BANDS = 8
MAX_GRID_OPERATIONS = 3e8
DEEPEST_SHADE = 0.7


def draw_contours(
    chart: Chart, context: ViewContext, slice_: ObjectiveSlice, ball: PenaltyBall | None
) -> None:
    """Draw the objective; or with a ball, the loss and its contour that touches the ball."""
    palette, evaluate = context.palette, ball.loss if ball else slice_.values

    def measure() -> tuple[Floats, float, np.ndarray]:
        values = _on_grid(chart, context, slice_, evaluate)
        finite = values[np.isfinite(values)] if np.isfinite(values).any() else np.zeros(1)
        lowest = finite.min()
        unit = (np.quantile(finite, 0.9) - lowest) or 1
        heights = (np.nan_to_num(values, nan=np.inf) - lowest) / unit
        touching = (evaluate(*slice_.landscape.centre[slice_.pair, None])[0] - lowest) / unit
        if any(has_local_minima(slice_.landscape, index) for index in slice_.pair):
            # Bands of equal area show the shallow minima too.
            heights = (np.searchsorted(np.sort(finite), values) / len(finite)) ** 2 * 1.3
        # The square root spaces a quadratic's contours evenly.
        roots = np.sqrt(np.maximum(resampled(heights, *chart.pixel_shape), 0))
        return heights, touching, np.minimum(roots * (BANDS - 1), BANDS - 1).astype(np.int64)

    size = chart.x, chart.y, chart.rows, chart.columns
    heights, touching, bands = context.cached("heights", (slice_, bool(ball), size), measure)
    shades = [palette.heat(DEEPEST_SHADE * (1 - band / (BANDS - 1))) for band in range(BANDS)]
    chart.shade(bands, shades)
    # Lines would be mistaken for paths, so they are drawn only where shading cannot show a band.
    if len(set(shades)) < BANDS / 2:
        levels = [(band / (BANDS - 1)) ** 2 for band in range(1, BANDS, 2)]
        chart.contours(heights, levels, palette.faint, dashed=True)
    if ball:
        chart.contours(heights, [touching], palette.accent, CONTOUR)


def _on_grid(
    chart: Chart,
    context: ViewContext,
    slice_: ObjectiveSlice,
    evaluate: Callable[[Floats, Floats], Floats],
) -> Floats:
    shape = chart.pixel_shape
    if not isinstance(slice_.objective, BatchObjective):  # each point is a pass over the rows
        n_samples, n_features = context.run.problem.design.shape
        n_points = MAX_GRID_OPERATIONS / (n_samples * (n_features + 20))
        n_rows = int(np.clip(np.sqrt(n_points / 1.5), 4, 16))
        shape = n_rows, n_rows * 3 // 2
    return evaluate(*(axis.ravel() for axis in np.meshgrid(*chart.grid(*shape)))).reshape(shape)
