"""One member of gradient boosting over one column: the residuals, and its fit to them."""

from dataclasses import replace

from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import Ensemble, Staged

from ...plots.axis import spanning
from ...plots.content import PaneContent
from ...plots.panels import Panel, panels
from ..context import ViewContext
from ..fit.feature_slice import feature_slice_of
from .marking import marked_rows, pixel_design, positions

MIN_HEIGHT_FOR_BOTH = 24
CELLS_PER_MARKER = 6  # more crowded points are dots, which hide no curve


def has_curve(context: ViewContext) -> bool:
    """Return whether the fit is a regression's curve over one column."""
    slice_ = feature_slice_of(context)
    return len(slice_.columns) == 1 and not slice_.data.n_classes


def correction_pane(
    context: ViewContext, ensemble: Ensemble, index: int, draw_sum: Panel, width: int, height: int
) -> PaneContent:
    """Draw what a member learned and, if there is room, the sum that it gives below that."""

    def draw_residuals(columns: int, rows: int) -> PaneContent:
        return _residuals(context, ensemble, index, columns, rows)

    if height < MIN_HEIGHT_FOR_BOTH:
        return draw_residuals(width, height)
    grid: list[list[Panel]] = [[draw_residuals], [draw_sum]]
    both = panels(f"Member {index + 1:,}", grid, context.text_layout(width), height)
    return replace(both, caption="dashed: the sum before it")


def _residuals(
    context: ViewContext, ensemble: Ensemble, index: int, width: int, height: int
) -> PaneContent:
    assert isinstance(ensemble, Staged)
    slice_, problem, rows = feature_slice_of(context), context.run.problem, marked_rows(context)
    design, y, palette = problem.design[rows], problem.y[rows], context.palette
    first, residuals = (y - ensemble.stage(n).predict(design).values for n in (0, index))
    # The first member's residuals set the scale, so that the later ones are seen to shrink.
    up = spanning("residual", first, residuals, pad=0.05)
    chart = context.chart(width, height, slice_.axes[0], up)
    curve = ensemble.member(index).predict(pixel_design(chart, context, slice_)).values
    chart.line(chart.grid(*chart.pixel_shape)[0], curve, palette.strong, f"member {index + 1:,}")
    marker = palette.marker(0) * (len(rows) * CELLS_PER_MARKER <= chart.rows * chart.columns)
    chart.points(positions(context, slice_, rows)[0], residuals, marker, palette.colour(0), "train")
    caption = f"{number(ensemble.members()[index].weight, 3)} × its curve is added"
    # Its heights are not the target's, so a click on it must not edit the data.
    return replace(chart.render(f"Residuals that member {index + 1:,} fits", caption), region=None)
