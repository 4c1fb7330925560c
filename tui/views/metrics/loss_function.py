"""The loss-function pane: the loss of one row, with the training rows placed on it."""

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import count, number

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ..captions import first_that_fits
from ..context import ViewContext
from ..sampling import sample_rows
from .evaluation import MAX_SAMPLE_ROWS, evaluated_prediction, evaluated_rows, sample_note
from .row_losses import LossFamily, family_of

CURVE_POINTS = 401
MIN_CLEARANCE = 1.2  # in columns


def loss_function_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the run's loss, the others of its family faintly, and each training row's loss."""
    palette, rows = context.palette, evaluated_rows(context, "train")
    prediction = evaluated_prediction(context, "train")
    family = family_of(context, rows, prediction)
    own, *others = family.losses
    top = family.max_height
    if np.isinf(top):
        top = float(own.of(np.array(family.limits)).max())
    name = next((n for n in family.variables if len(n) <= (width - 8) // 2), family.variables[-1])
    x, y = spanning(name, family.limits), spanning("loss", [0, top])
    chart = context.chart(width, height, x, y)

    grid = np.linspace(*family.limits, CURVE_POINTS)
    for index, loss in enumerate(others):
        chart.line(grid, loss.of(grid), palette.faint, dashed=index > 0)
    chart.line(grid, own.of(grid), palette.strong, own.name.partition(",")[0])
    _name_others(chart, family, grid[::4])
    titles = f"The loss of one row: {own.name}", f"Loss: {own.name}", own.name.partition(",")[0]
    title = first_that_fits(context, width, *titles)
    if context.is_untrained:
        return chart.render(title)

    losses = own.of(family.positions)
    shown = sample_rows(len(rows), MAX_SAMPLE_ROWS)
    across, up = np.clip(family.positions, *family.limits)[shown], np.minimum(losses, top)[shown]
    is_wrong = (prediction.values != rows.y) & bool(rows.n_classes)
    visible = chart.majority(across, up, is_wrong[shown].astype(np.int64))
    right, wrong = visible & ~is_wrong[shown], visible & is_wrong[shown]
    # Not the classes' own markers, which would say that the wrong rows are of one class.
    label, style = (
        ("correct", palette.good) if rows.n_classes else ("training rows", palette.accent)
    )
    chart.points(across[right], up[right], palette.marker(0), style, label)
    if rows.n_classes:
        chart.points(
            across[wrong], up[wrong], palette.symbol("×", "X"), f"bold {palette.bad}", "wrong"
        )

    mean = f"mean {number(float(np.average(losses, weights=rows.sample_weight)))}"
    if rows.n_classes:
        detail = f"{is_wrong.sum():,} wrong"
    else:
        detail = f"largest {number(float(losses.max()))}"
    if np.count_nonzero(own.of(grid) == 0) > 1:  # the loss is flat at zero
        detail += f" · {np.count_nonzero(losses < 1e-9):,} with no loss"
    counted = count(len(rows), "training row") + sample_note(context, "train")
    captions = f"{mean} over {counted} · {detail}", f"{mean} · {detail}", mean
    return chart.render(title, first_that_fits(context, width, *captions))


def _name_others(chart: Chart, family: LossFamily, grid: Floats) -> None:
    """Write each faint curve's name where it is furthest from the other curves and names."""
    across = chart.x.fraction(grid) * chart.columns
    heights = [chart.y.fraction(loss.of(grid)) * 2 * chart.rows for loss in family.losses]
    taken = [np.array([across, up]) for up in heights]
    for index, loss in enumerate(family.losses[1:], 1):
        rest = np.hstack(taken[:index] + taken[index + 1 :])
        beside = np.maximum(np.abs(across[:, None] - rest[0]) - len(loss.name) / 2, 0)
        clearance = np.hypot(beside, heights[index][:, None] - rest[1]).min(axis=1)
        is_inside = (heights[index] < 2 * chart.rows - 2) & (
            np.minimum(across, chart.columns - across) > len(loss.name) / 2 + 1
        )
        clearance = np.where(is_inside, np.nan_to_num(clearance), 0)
        if clearance[at := int(clearance.argmax())] < MIN_CLEARANCE:  # it would cover the rows
            sample = chart.palette.line_sample(dashed=index > 1)
            chart.add_legend(sample, chart.palette.faint, loss.name)
            continue
        level = float(loss.of(grid[at : at + 1])[0])
        chart.text(grid[at], level, loss.name, chart.palette.muted, align="centre")
        taken.append(np.array([[across[at]], [heights[index][at]]]))
