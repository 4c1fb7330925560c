"""The surroundings of the attacked point, on axes that give the ε-ball its true shape."""

import numpy as np

from fitscope.solvers.common.data import Floats

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.grids import resampled
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice
from ..fit.regions import class_scores
from .marks import mark_attack
from .state import Evasion

MARGIN = 1.25
MAX_REACH = 4  # in units of ε; a nearest input that is further off would leave the ball a speck


def has_close_up(evasion: Evasion, slice_: FeatureSlice) -> bool:
    """Return whether the attack moves both of the plot's features, and no other."""
    is_free = (evasion.attacks.attacker.threat.unit > 0) & ~np.isnan(evasion.x)
    return len(slice_.columns) == 2 and np.flatnonzero(is_free).tolist() == sorted(slice_.columns)


def close_up(
    context: ViewContext,
    evasion: Evasion,
    slice_: FeatureSlice,
    progress: float,
    width: int,
    height: int,
) -> PaneContent:
    """Draw the regions over δ, in the units of ε, with the attack on them."""
    columns, palette, path = list(slice_.columns), context.palette, evasion.own_path
    to_nearest = float(np.abs(path.nearest.delta).max()) if path else 0.0
    reach = min(max(evasion.epsilon, to_nearest), MAX_REACH * evasion.epsilon) or to_nearest or 1
    # No axes, whose round ticks would stretch one of them. A cell is twice as tall as it is wide.
    per_pixel = MARGIN * reach / max(min(width, 2 * height) / 2 - 1, 1)
    half_width, half_height = per_pixel * (width - 1) / 2, per_pixel * (height - 1)
    axes = Axis(-half_width, half_width), Axis(-half_height, half_height)
    chart = Chart(palette.terminal, width, height, *axes, shape="diagram")

    shape = 2 * chart.pixel_shape[0], 2 * chart.pixel_shape[1]
    origin, unit = evasion.x[columns], evasion.attacks.attacker.threat.unit[columns]

    def rows() -> Floats:
        grid = np.meshgrid(*chart.grid(*shape))
        return slice_.rows_at(
            *(x + u * g.ravel() for x, u, g in zip(origin, unit, grid, strict=True))
        )

    prediction = context.predict("close-up", (slice_, axes, shape, *origin, *unit), rows)
    codes, scores = class_scores(prediction, context.model.settings.threshold, shape)
    levels = resampled(scores, *chart.pixel_shape).argmax(axis=0)
    chart.shade(levels, [palette.region(code, 1) for code in codes])
    chart.boundaries(scores, palette.strong)

    def place(deltas: Floats) -> tuple[Floats, Floats]:
        return deltas[:, columns[0]], deltas[:, columns[1]]

    mark_attack(chart, evasion, slice_.columns, place, progress)
    if path is None or (n_steps := len(path.deltas) - 1) == 1:
        return chart.render("Close-up")
    return chart.render(f"Close-up, step {len(path.until(progress)) - 1} of {n_steps}")
