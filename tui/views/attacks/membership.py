"""The losses of the rows that a model trained on, beside those of rows that it never saw."""

import math

import numpy as np

from fitscope.solvers.attacks.membership.study import MembershipDetail
from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

from ...plots.axis import Axis
from ...plots.content import PaneContent
from ..data.picture import percent
from .attacked import Attacked

COLUMNS_PER_BIN = 5
MAX_BINS = 16
MAX_DECADES = 8
LOW_QUANTILE = 0.02
LABELS = "members (training rows)", "non-members"


def membership_picture(attacked: Attacked[MembershipDetail]) -> PaneContent:
    """Draw the members' histogram as bars, and the others' as an outline over them."""
    detail = attacked.detail
    groups = [np.nan_to_num(losses) for losses in (detail.member_losses, detail.other_losses)]
    low, high = _exponents(np.concatenate(groups))
    n_bins = int(np.clip(attacked.width // COLUMNS_PER_BIN, 4, MAX_BINS))
    edges = np.logspace(low, high, n_bins + 1)
    members, others = (
        100 * np.histogram(np.clip(losses, edges[0], edges[-1]), edges)[0] / len(losses)
        for losses in groups
    )
    loss = "cross-entropy" if attacked.victim.train.n_classes else "squared error"
    x, y = Axis(low, high, loss, log=True), Axis(0, max(*members, *others), "% of each group")
    chart = attacked.base.chart(*attacked.size, x, y, [*LABELS, "threshold"])
    palette = chart.palette
    bins = np.column_stack([edges[:-1], edges[1:]])
    chart.bars(bins, np.outer(members, [0, 1]), palette.faded(0, 0.7), LABELS[0])
    chart.line(np.repeat(edges, 2), np.pad(np.repeat(others, 2), 1), palette.colour(1), LABELS[1])

    threshold = _best_threshold(groups, edges[0])
    chart.line(threshold, [0, chart.y.high], palette.strong, "threshold", dashed=True)
    inside, outside = (percent(float(np.mean(losses > threshold))) for losses in groups)
    above = f"loss over {number(threshold, 2)}"
    caption = attacked.first_that_fits(
        f"{above}: {inside} of members, and {outside} of non-members",
        f"{above}: {inside} and {outside}",
    )
    is_clipped = any(np.mean(losses < edges[0]) > 2 * LOW_QUANTILE for losses in groups)
    title = "Each row's loss, log scale" + " (the first bin holds all below)" * is_clipped
    return chart.render(title, caption)


def _exponents(losses: Floats) -> tuple[float, float]:
    """Return powers of ten that span the losses, but for the few lowest."""
    high = math.log10(losses.max()) if losses.max() > 1e-290 else 0.0
    low = math.log10(max(float(np.quantile(losses, LOW_QUANTILE)), 10 ** (high - MAX_DECADES)))
    return min(low, high - 1), min(high, 300)


def _best_threshold(groups: list[Floats], lowest: float) -> float:
    """Return the round loss that most members lie below and most others above."""
    quantiles = np.quantile(np.concatenate(groups), np.linspace(0, 1, 201))
    candidates = np.unique([float(f"{max(loss, lowest):.2g}") for loss in quantiles])
    members, others = (
        np.searchsorted(np.sort(losses), candidates, "right") / len(losses) for losses in groups
    )
    return float(candidates[np.argmax(members - others)])
