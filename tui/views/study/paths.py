"""Coefficients against the strength of the penalty."""

from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import run_label, varying_keys
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import LegendEntry
from ...plots.palette import palette
from ...plots.panels import panels
from ...plots.text_layout import TextLayout
from .axes import SweptParameter
from .marks import failure_legend, mark_failures

MAX_NAMED_TERMS = 5
MAX_LINES = 60


def paths(result: StudyResult, title: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw the coefficient paths, with a panel for each value of a second key."""
    along = list(result.grid)[-1]
    swept, length = SweptParameter(along, result.grid[along]), len(result.grid[along])
    others = [key for key in varying_keys(result.grid) if key != along]
    sizes: dict[str, float] = {}
    for weights in result.scaled_coefficients:
        for term, weight in weights.items():
            sizes[term] = sizes.get(term, 0.0) + abs(weight)
    # The terms with the largest coefficients get a colour and a name, the same in every panel.
    terms = sorted(sizes, key=lambda term: -sizes[term])[:MAX_LINES]
    strong = {term for term in terms[:MAX_NAMED_TERMS] if sizes[term] >= sizes[terms[0]] / 10}
    named = [term for term in sizes if term in strong]
    lines = {
        t: np.array([weights.get(t, np.nan) for weights in result.scaled_coefficients])
        for t in terms
    }
    y = spanning("scaled coefficient", *lines.values(), [0])

    def panel(number: int, width: int, height: int) -> PaneContent:
        span = slice(number * length, (number + 1) * length)
        rows, name = result.rows[span], title
        if others:
            name = run_label("", {others[0]: result.grid[others[0]][number]}, others)
        axis = swept.axis
        chart = Chart(layout.terminal, width, height, axis, y, legend=not others)
        colours, x = chart.palette, swept.positions(rows)
        for term in terms[::-1]:
            chart.line(x, lines[term][span], colours.faint)
        for index, term in enumerate(named):
            chart.line(x, _nonzero_part(lines[term][span]), colours.colour(index))
        for index, term in enumerate(named):  # staggered, so that lines that meet keep their marks
            line = lines[term][span]
            used = np.flatnonzero(line)[::-1]
            marks = used[index * len(used) // (2 * len(named)) :: max(1, len(used) // 2 + 1)]
            chart.points(x[marks], line[marks], colours.marker(index), colours.colour(index))
            chart.add_legend(colours.marker(index), colours.colour(index), term)
        if len(named) < len(sizes):
            chart.add_legend(
                colours.line_sample(), colours.faint, f"{len(sizes) - len(named):,} more"
            )
        mark_failures(chart, x, rows)
        return chart.render(name)

    if not others:
        return replace(panel(0, layout.width, height), caption=_counts(result.rows, swept))
    colours = palette(layout.terminal)
    legend = [LegendEntry(colours.marker(i), colours.colour(i), t) for i, t in enumerate(named)]
    if n_unnamed := len(sizes) - len(named):
        legend.append(LegendEntry(colours.line_sample(), colours.faint, f"{n_unnamed:,} more"))
    legend += failure_legend(result.rows, colours)
    grid = [[partial(panel, number) for number in range(result.total // length)]]
    drawn = panels(title + "s", grid, layout, height, heading=y.name, legend=legend)
    most: dict[str, int] = {}
    for row in result.rows:
        label = run_label("", row, others)
        most[label] = max(most.get(label, 0), row.get("nonzero") or 0)
    counts = ", ".join(f"{count:,} for {label}" for label, count in most.items())
    return replace(drawn, caption=f"non-zero at most: {counts}")


def _counts(rows: list[ResultRow], swept: SweptParameter) -> str:
    """Say how many coefficients are not zero at each end of the path."""
    known = sorted((r for r in rows if r.get("nonzero") is not None), key=lambda r: r[swept.key])
    ends = (f"{r['nonzero']:,} at {run_label('', r, [swept.key])}" for r in known[:1] + known[-1:])
    return "non-zero coefficients: " + ", ".join(dict.fromkeys(ends)) if known else ""


def _nonzero_part(line: Floats) -> Floats:
    """Blank a path where it is zero, so that it merges with the grey line there."""
    near_nonzero = np.convolve(line != 0, [1, 1, 1])[1:-1] > 0 if len(line) else line != 0
    return np.where(near_nonzero, line, np.nan)
