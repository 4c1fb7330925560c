"""The attack's marks on a chart: the ε-ball, the path, the nearest input and the flipped rows."""

from collections.abc import Callable

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.norms import lengths

from ...plots.chart import Chart
from ...plots.palette import Palette
from ..fit.crowding import cells_at, cells_under
from ..fit.feature_slice import FeatureSlice
from .state import Evasion
from .wording import point_name

BALL_COLOUR = 4
N_DIRECTIONS = 96  # a multiple of 8, so that the corners of the square and the diamond are exact
BALL, PATH, FLIPS_LABEL = "ε-ball", "path", "flips"

Place = Callable[[Floats], tuple[Floats, Floats]]
"""Gives a chart's x and y for rows of δ."""


def ball_style(palette: Palette) -> str:
    return palette.colour(BALL_COLOUR)


def flips_marker(palette: Palette) -> str:
    return "✖" if palette.terminal.is_figure else "!"  # which would be a hairline in a figure


def nearest_marker(palette: Palette) -> str:
    return palette.symbol("★", "*")


def ball_outline(evasion: Evasion, columns: tuple[int, ...]) -> Floats:
    """Return the δ around the ball's section in one or two columns, within the allowed range."""
    threat, angles = evasion.attacks.attacker.threat, np.linspace(0, 2 * np.pi, N_DIRECTIONS + 1)
    deltas = np.zeros((len(angles), len(evasion.x)))
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    directions /= lengths(directions, threat.norm)[:, None]
    deltas[:, columns] = evasion.epsilon * directions[:, : len(columns)]
    inputs = threat.around(evasion.x[None], np.zeros(1))
    return np.clip(deltas, inputs.lowest, inputs.highest)


def mark_flipped(chart: Chart, evasion: Evasion, slice_: FeatureSlice, place: Place) -> None:
    """Light up the drawn rows that lose their class within ε, but leave the ball's edge clear."""
    rows = np.intersect1d(evasion.attacks.flipped(evasion.epsilon), evasion.drawn)
    (x, y), codes = slice_.positions(rows), slice_.data.y[rows].astype(np.int64)
    marker = flips_marker(chart.palette)
    hides_edge = len(slice_.columns) == 2 and not chart.palette.terminal.is_figure
    chart.add_legend(marker, f"bold {chart.palette.strong}", FLIPS_LABEL)
    is_clear = np.ones(len(rows), bool)
    if hides_edge:
        edge = place(ball_outline(evasion, slice_.columns))
        is_clear = ~cells_under(chart, *edge)[cells_at(chart, x, y)[:2]]
        # A cell has the colour of its last dot, so a crowd of rows would disguise the edge.
        chart.points(*edge, "", ball_style(chart.palette))
    for code in np.unique(codes).tolist():
        own = is_clear & (codes == code)
        chart.points(x[own], y[own], marker, f"bold {chart.palette.colour(code)}".strip())


def mark_attack(
    chart: Chart,
    evasion: Evasion,
    columns: tuple[int, ...],
    place: Place,
    progress: float,
) -> None:
    """Draw the ball, the path as far as it has got, the nearest input and the attacked one."""
    palette, path, attacks = chart.palette, evasion.own_path, evasion.attacks
    x, y = place(ball_outline(evasion, columns))
    if len(columns) == 1:  # the ball is an interval
        x, y = np.repeat([x.min(), np.nan, x.max()], [2, 1, 2]), np.array([0, 1, 0, 0, 1.0])
    chart.line(x, y, ball_style(palette), BALL)
    if path:
        x, y = place(path.until(progress))
        chart.line(x, y, palette.bad, PATH)
        chart.points(x[-1], y[-1], palette.symbol("•", "o"), f"bold {palette.bad}")
    code = int(attacks.attacker.model.predict_encoded(evasion.x[None]).values[0])
    own = code if evasion.row is None else int(attacks.data.y[evasion.row])
    if path and path.nearest.is_found:
        is_projected = np.delete(path.nearest.delta, columns).any()
        label = "nearest" + " (projected)" * bool(is_projected)
        style = f"bold {palette.strong}"
        chart.points(*place(path.nearest.delta[None]), nearest_marker(palette), style, label)
    style = f"bold reverse {palette.colour(own)}".strip()
    chart.points(*place(0 * evasion.x[None]), palette.marker(own), style, point_name(evasion.row))
