"""Cross-validated scores over two parameters, as a heat map."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.axis import Axis, of_categories
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import Shade
from ...plots.palette import Palette
from ...plots.text_layout import TextLayout
from ..row_chart import plot_rows
from .axes import SweptParameter, score_text
from .marks import FAILURES

LEVELS = 12


def heat_map(
    result: StudyResult, keys: list[SweptParameter], title: str, layout: TextLayout, height: int
) -> PaneContent:
    """Draw the two keys that have most values. A cell shows the best row over any others."""
    widest = sorted(keys, key=lambda swept: -len(swept.values))[:2]
    y_key, x_key = (swept for swept in keys if swept in widest)
    y, n_values = _axis(y_key), len(y_key.values)
    # With the legend's row, and thinner outer cells, each value may just get two rows.
    is_tight = (
        plot_rows(layout, height) < 2 * n_values <= plot_rows(layout, height, legend=False) + 1
    )
    y = replace(y, low=-0.2, high=n_values - 0.8) if is_tight else y
    chart = Chart(layout.terminal, layout.width, height, _axis(x_key), y, legend=not is_tight)
    key, sign = f"validation.{result.metric}", -1 if result.metric in LOWER_IS_BETTER else 1
    best = None if result.best is None else result.rows[result.best]
    ordered = sorted(
        result.rows, key=lambda r: (r is best, -np.inf if r[key] is None else sign * r[key])
    )
    cells = {
        (x_key.values.index(row[x_key.key]), y_key.values.index(row[y_key.key])): row
        for row in ordered
    }
    scores = {at: round(sign * row[key], 12) for at, row in cells.items() if row[key] is not None}
    # Shading by rank keeps one extreme cell from making all the others look alike.
    distinct, ranks = np.unique(list(scores.values()), return_inverse=True)
    levels = np.zeros((len(y_key.values) + 2, len(x_key.values) + 2), np.int64)  # with a margin
    for (column, line), rank in zip(scores, ranks, strict=True):
        levels[line + 1, column + 1] = 1 + round(rank / max(len(distinct) - 1, 1) * (LEVELS - 1))
    across, up = (np.floor(at + 1.5).astype(np.int64) for at in chart.grid(*chart.pixel_shape))
    colours = chart.palette
    shades = [_shade(level / (LEVELS - 1), colours) for level in range(LEVELS)]
    chart.shade(levels.take(up, 0, mode="clip").take(across, 1, mode="clip"), [Shade(), *shades])

    has_own_row = chart.y.high - chart.y.low < chart.rows - 0.5
    room = (chart.columns - 1) / (chart.x.high - chart.x.low) * has_own_row
    for (column, line), row in cells.items():  # the best is the last, so nothing covers it
        if text := _text(row, key, row is best, room, colours):
            style = colours.bad if row[key] is None else colours.strong if row is best else ""
            text = f" {text} " if len(text) + 3 < room else text  # clear of a texture
            chart.text(column, line, text, style, align="centre")
    chart.add_legend(colours.symbol("★", "*"), colours.strong, "best")
    others = ", best of the other keys" * (len(keys) > 2)
    by = f" by {y_key.key} (up)" * is_tight
    return chart.render(f"{title}: cross-validated {metric_name(result.metric)}{by}{others}")


def _axis(swept: SweptParameter) -> Axis:
    return of_categories(swept.key, tuple(map(format_value, swept.values)))


def _text(row: ResultRow, key: str, is_best: bool, room: float, colours: Palette) -> str:
    """Return the longest form of a cell's score that fits."""
    if row[key] is None:
        word = row["status"] if row["status"] in FAILURES else "undefined"
        return word if len(word) + 0.5 < room else colours.symbol("✗", "X")
    star, score = "★" * is_best, score_text(row[key])
    texts = f"{star} {score}".strip(), star + score, star + score.removeprefix("0")
    return next((text for text in texts if len(text) + 0.5 < room + is_best), star)


def _shade(fraction: float, colours: Palette) -> Shade:
    """Shade a cell by its rank. Without background colours, denser marks mean better scores."""
    if colours.terminal.colours == "truecolor":
        return Shade(colours.tint(colours.accent, 0.04 + 0.5 * fraction**2))
    if (shade := colours.heat(fraction)).background:
        return shade
    return Shade(
        texture=colours.symbol("  ░▒█", "  ':#")[round(4 * fraction**2)], foreground=colours.faint
    )
