"""The losses of the rows that a model trained on, beside those of rows that it never saw."""

import math

import numpy as np

from fitscope.solvers.attacks.membership.study import MembershipDetail
from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import Shade
from ..data.picture import percent
from .attacked import Attacked

COLUMNS_PER_BIN = 5
MAX_BINS = 16
MAX_DECADES, MIN_POOLED_DECADES = 8, 2
LOW_QUANTILE = 0.02
MAX_LINEAR_SHARE, MIN_LOG_SHARE = 50, 0.1  # in percent
LABELS = "members", "non-members", "threshold"


def membership_picture(attacked: Attacked[MembershipDetail]) -> PaneContent:
    """Draw the members' histogram as bars, and the others' as an outline over them.

    Every run of the study has the same bins and axes, so that their pictures can be compared.
    """
    groups = _groups(attacked.detail)
    runs = [_groups(curve.detail) for curve in attacked.result.curves if curve.detail]
    spans = np.array([_exponents(np.concatenate(run)) for run in runs])
    low, high = float(spans.min()), float(spans.max())
    n_bins = int(np.clip(attacked.width // COLUMNS_PER_BIN, 4, MAX_BINS))
    edges = np.logspace(low, high, n_bins + 1)
    members, others = (_shares(losses, edges) for losses in groups)
    loss = "cross-entropy" if attacked.victim.train.n_classes else "squared error"
    tallest = max(_shares(losses, edges).max() for run in runs for losses in run)
    is_tall = bool(tallest > MAX_LINEAR_SHARE)
    floor = MIN_LOG_SHARE * is_tall
    y = spanning("% of each group", [floor, tallest], log=is_tall)
    chart = attacked.base.chart(*attacked.size, Axis(low, high, loss, log=True), y, LABELS)
    palette = chart.palette
    _fill(chart, edges, np.maximum(members, floor), floor)
    outline = np.maximum(np.pad(np.repeat(others, 2), 1), floor)
    chart.line(np.repeat(edges, 2), outline, palette.colour(1), LABELS[1])

    threshold = _best_threshold(groups, edges)
    chart.line(threshold, chart.y.value(np.arange(2)), palette.muted, ruled=True)
    chart.add_legend(palette.symbol("│", "|"), palette.muted, LABELS[2])
    inside, outside = (percent(float(np.mean(losses > threshold))) for losses in groups)
    above = f"loss over {number(threshold, 2)}"
    caption = attacked.first_that_fits(
        f"{above}: {inside} of members, and {outside} of non-members",
        f"{above}: {inside} and {outside}",
    )
    is_clipped = any(np.mean(each < edges[0]) > 2 * LOW_QUANTILE for run in runs for each in run)
    title = "Losses of training rows and of others, log scale" + "s" * is_tall
    return chart.render(title + "; lowest pooled" * is_clipped, caption)


def _groups(detail: MembershipDetail) -> list[Floats]:
    return [np.nan_to_num(losses) for losses in (detail.member_losses, detail.other_losses)]


def _shares(losses: Floats, edges: Floats) -> Floats:
    """Return the percentage of the losses in each bin. The first holds all below it too."""
    counts: Floats = np.histogram(np.clip(losses, edges[0], edges[-1]), edges)[0]
    return 100 * counts / len(losses)


def _fill(chart: Chart, edges: Floats, heights: Floats, floor: float) -> None:
    """Draw the members' bars. As a background, they are not broken by the line over them."""
    palette, terminal = chart.palette, chart.palette.terminal
    style = palette.faded(0, 0.5)
    if terminal.is_figure or terminal.colours not in ("truecolor", "256"):
        ends = np.column_stack([np.full(len(heights), floor), heights])
        chart.bars(np.column_stack([edges[:-1], edges[1:]]), ends, style, LABELS[0])
        return
    x, y = chart.grid(*chart.pixel_shape)
    tops = np.pad(heights, 1)[np.searchsorted(edges, x)]
    chart.shade(1 * ((y[:, None] > floor) & (y[:, None] <= tops)), [Shade(), Shade(style)])
    chart.add_legend(palette.bar_sample, style, LABELS[0])


def _exponents(losses: Floats) -> tuple[float, float]:
    """Return powers of ten that span the losses, but for the few lowest and those near 0."""
    high = math.log10(losses.max()) if losses.max() > 1e-290 else 0.0
    low = math.log10(max(float(np.quantile(losses, LOW_QUANTILE)), 10 ** (high - MAX_DECADES)))
    if len(above := losses[losses > 10**low]):  # a forest's losses leap from 0 to 1/trees
        low = max(low, min(math.log10(above.min() / 2), high - MIN_POOLED_DECADES))
    return min(low, high - 1), min(high, 300)


def _best_threshold(groups: list[Floats], edges: Floats) -> float:
    """Return the round loss that most members lie below and most others above."""
    quantiles = np.quantile(np.concatenate(groups), np.linspace(0, 1, 201))
    candidates = np.unique([float(f"{max(loss, edges[0]):.2g}") for loss in (*quantiles, *edges)])
    members, others = (
        np.searchsorted(np.sort(losses), candidates, "right") / len(losses) for losses in groups
    )
    best = candidates[members - others == np.max(members - others)]
    return float(best[len(best) // 2])
