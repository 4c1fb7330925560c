"""The training time of compared runs, as the data grows."""

from dataclasses import replace
from functools import partial

from fitscope.solvers.common.formatting import number
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import format_value, run_label, varying_keys
from fitscope.solvers.studies.result import Row as ResultRow

from ...plots.axis import spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import LegendEntry
from ...plots.palette import palette
from ...plots.panels import panels
from ...plots.text_layout import TextLayout
from .axes import SweptParameter, values_of
from .marks import draw_series, failure_legend, mark_failures

SIZES = ("data.columns", "data.rows")
PANEL_WIDTH = 30
TITLE = "Time to train, log scale"


def time_by_size(result: StudyResult, key: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw training time against one size of the data, with panels for the other."""
    swept, runs = SweptParameter(key, result.grid[key]), result.summary["runs"]
    others = [other for other in varying_keys(result.grid) if other != key]
    fitting = (
        k for k in others if k in SIZES and PANEL_WIDTH * len(result.grid[k]) <= layout.width
    )
    split = next(fitting, None)
    others = [other for other in others if other != split]
    series: dict[str, list[ResultRow]] = {}
    for index, row in enumerate(result.rows):
        series.setdefault(run_label(runs[index % len(runs)], row, others), []).append(row)
    y = spanning(
        "solver milliseconds", 1000 * values_of(result.rows, "seconds"), log=True, pad=0.02
    )

    def series_at(value: object) -> dict[str, list[ResultRow]]:
        return {
            label: [row for row in rows if not split or row[split] == value]
            for label, rows in series.items()
        }

    def panel(value: object, width: int, height: int) -> PaneContent:
        x = swept.axis
        chart = Chart(layout.terminal, width, height, x, y, list(series), legend=not split)
        for index, (label, rows) in enumerate(series_at(value).items()):
            at = swept.positions(rows)
            draw_series(chart, at, 1000 * values_of(rows, "seconds"), index, label)
            mark_failures(chart, at, rows)
        return chart.render(run_label("", {split: value}, [split]) if split else TITLE)

    if not split:
        return replace(panel(None, layout.width, height), caption=_growth(series, swept))
    colours = palette(layout.terminal)
    legend = [
        LegendEntry(colours.marker(index), colours.colour(index), label)
        for index, label in enumerate(series)
        if label
    ]
    legend += failure_legend(result.rows, colours)
    grid = [[partial(panel, value) for value in result.grid[split]]]
    drawn = panels(TITLE, grid, layout, height, heading=y.name, legend=legend)
    last = result.grid[split][-1]
    growth = _growth(series_at(last), swept)
    return replace(drawn, caption=growth and f"{run_label('', {split: last}, [split])}, {growth}")


def _growth(series: dict[str, list[ResultRow]], swept: SweptParameter) -> str:
    """Say by what factor each time grows between the two largest sizes."""
    sizes, factors = sorted(swept.values)[-2:], []
    for label, rows in series.items():
        times = {row[swept.key]: row["seconds"] for row in rows}
        if times.get(sizes[0]) and times.get(sizes[-1]):
            factors.append(f"{label} ×{number(times[sizes[-1]] / times[sizes[0]], 2)}".strip())
    listed = ", ".join(factors)
    span = " to ".join(map(format_value, sizes))
    return listed and f"{swept.key.split('.')[-1]} {span}: {listed}"
