"""Coefficients against the penalty, a panel for each path."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.setup import run_label, varying_keys

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.palette import palette
from ...plots.text_layout import TextLayout
from .axes import SweptParameter, across, filled, legend, mark_failures

NAMED = 5
MOST_LINES = 60


def paths(result: StudyResult, title: str, page: TextLayout, height: int) -> PaneContent:
    along = list(result.grid)[-1]
    swept, length = SweptParameter(along, result.grid[along]), len(result.grid[along])
    others = [key for key in varying_keys(result.grid) if key != along]
    sizes: dict[str, float] = {}
    for weights in result.scaled_coefficients:
        for term, weight in weights.items():
            sizes[term] = sizes.get(term, 0.0) + abs(weight)
    # The terms that weigh most along the way get a colour and a name, the same in every panel.
    terms = sorted(sizes, key=lambda term: -sizes[term])[:MOST_LINES]
    strong = {term for term in terms[:NAMED] if sizes[term] >= sizes[terms[0]] / 10}
    named = [term for term in sizes if term in strong]
    lines = {
        t: np.array([weights.get(t, np.nan) for weights in result.scaled_coefficients])
        for t in terms
    }
    y = spanning("scaled coefficient", *lines.values(), [0], pad=0.04)

    def panel(number: int, width: int) -> PaneContent:
        span = slice(number * length, (number + 1) * length)
        rows, name = result.rows[span], y.name
        if others:
            name = run_label("", {others[0]: result.grid[others[0]][number]}, others)
        chart = Chart(
            page.terminal,
            width,
            height - len(others),
            swept.axis_within(width),
            replace(y, name=name),
        )
        colours, x = chart.palette, swept.positions(rows)
        for term in terms[::-1]:
            chart.line(x, lines[term][span], colours.faint)
        for index, term in enumerate(named):
            chart.line(x, _while_in_use(lines[term][span]), colours.colour(index))
        for index, term in enumerate(named):  # staggered, so that lines that meet keep their marks
            line = lines[term][span]
            used = np.flatnonzero(line)[::-1]
            marks = used[index * len(used) // (2 * len(named)) :: max(1, len(used) // 2 + 1)]
            chart.points(x[marks], line[marks], colours.marker(index), colours.colour(index))
            chart.key(colours.marker(index), colours.colour(index), term * (not others))
        if len(named) < len(sizes) and not others:
            chart.key(colours.line_sample(), colours.faint, f"{len(sizes) - len(named):,} more")
        mark_failures(chart, x, rows)
        return chart.picture(title)

    if not others:
        return panel(0, page.width)
    panels = [partial(panel, number) for number in range(result.total // length)]
    colours = palette(page.terminal)
    keys = [
        (colours.marker(i), colours.colour(i), page.truncate(t, 16)) for i, t in enumerate(named)
    ]
    return filled(title + "s", [legend(y.name, keys, page), *across(panels, page)], page, height)


def _while_in_use(line: Floats) -> Floats:
    """A dropped coefficient gives up its colour, and joins the grey line at zero."""
    near_use = np.convolve(line != 0, [1, 1, 1])[1:-1] > 0 if len(line) else line != 0
    return np.where(near_use, line, np.nan)
