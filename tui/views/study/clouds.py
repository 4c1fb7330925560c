"""The fits of a bias-variance study to many samples, side by side for a few of its values."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.grid import run_label, varying_keys
from fitscope.solvers.studies.result import PredictionCurves
from fitscope.solvers.studies.result import Row as ResultRow
from fitscope.solvers.studies.scores import format_score

from ...plots.axis import Axis, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent
from ...plots.marks import LegendEntry
from ...plots.palette import Palette, palette
from ...plots.panels import Panel, panels
from ...plots.text_layout import TextLayout, notice
from ..fit.overlays import TRUTH_COLOUR
from .axes import SweptParameter

TITLE = "Fits to many samples"
MIN_PANEL_WIDTH = 20
MIN_WIDTH_FOR_AXES = 22
MIN_HEIGHT_FOR_AXES = 10  # eight rows of plot, the axis and its labels
MIN_WIDTH_FOR_ONE_LINE = 36
MIN_WIDTH_FOR_LONG_LEGEND = 56
MIN_FITS = 8
MAX_SAMPLE_ROWS = 200


def clouds(result: StudyResult, layout: TextLayout, height: int) -> PaneContent:
    """Draw the fits at the lowest, the best and the highest value."""
    if has_clouds(result):
        return clouds_above((), TITLE, result, layout, height)
    message = "The fits are drawn for a bias-variance study of regression on one numeric feature."
    is_empty = result.kind == "bias-variance" and result.best is None
    return notice(TITLE, result.message if is_empty else message, layout, height)


def has_clouds(result: StudyResult) -> bool:
    return any(result.prediction_curves)


def clouds_above(
    below: Sequence[Panel], title: str, result: StudyResult, layout: TextLayout, height: int
) -> PaneContent:
    """Draw up to three clouds on the same axes, over a row of other panels if any are given."""
    curves = {index: each for index, each in enumerate(result.prediction_curves) if each}
    keys = varying_keys(result.grid)
    positions = SweptParameter(keys[0], result.grid[keys[0]]).positions(result.rows)
    order = sorted(curves, key=lambda index: positions[index])
    middle = result.best if result.best in order[1:-1] else order[len(order) // 2]
    wanted = list(dict.fromkeys((order[0], order[-1], middle)))
    shown = [i for i in order if i in wanted[: max(layout.width // MIN_PANEL_WIDTH, 1)]]
    y = spanning(curves[shown[0]].y_name, *(_extent(curves[i]) for i in shown), pad=0.05)

    def name(index: int) -> str:
        is_best = index == result.best and len(result.rows) > 2  # of two, neither need be good
        return run_label("", result.rows[index], keys) + " (best)" * is_best

    row = [partial(_cloud, curves[i], result.rows[i], name(i), y, layout) for i in shown]
    grid: list[Sequence[Panel]] = [row, below] if below else [row]
    drawn = panels(title, grid, layout, height, legend=_legend(result, layout))
    # In a terminal the figures may need two rows, which a panel's caption does not have.
    captioned = tuple(
        replace(chart, caption=", ".join(_figures(result.rows[index])))
        for chart, index in zip(drawn.charts[0], shown, strict=True)
    )
    return replace(drawn, charts=(captioned, *drawn.charts[1:]))


def _extent(curves: PredictionCurves) -> Floats:
    """Return the values that a cloud's axis must span. A fit's wildest swings are left off."""
    observed = curves.sample[1]
    if curves.truth is None:
        return observed
    bulk = np.clip(np.percentile(curves.fits, [1, 99]), observed.min(), observed.max())
    return np.concatenate([curves.truth, bulk])


def _figures(row: ResultRow) -> list[str]:
    return [
        f"{'bias²+noise' if row['noise'] is None else 'bias²'} {format_score(row['bias2'])}",
        f"variance {format_score(row['variance'])}",
    ]


def _legend(result: StudyResult, layout: TextLayout) -> list[LegendEntry]:
    colours = palette(layout.terminal)
    is_known = any(each and each.truth is not None for each in result.prediction_curves)
    mean, truth = (_marker(index, colours) or colours.line_sample() for index in (0, 1))
    sample = truth if is_known else colours.symbol("·", ".")
    names = "a fit to each sample", "their mean", "the truth"
    if layout.width < MIN_WIDTH_FOR_LONG_LEGEND:
        names = "fits", "mean", "truth"
    return [
        LegendEntry(colours.line_sample(), _fit_style(colours), names[0]),
        LegendEntry(mean, colours.strong, names[1]),
        LegendEntry(sample, colours.colour(TRUTH_COLOUR), names[2] if is_known else "rows"),
    ]


def _cloud(
    curves: PredictionCurves,
    row: ResultRow,
    title: str,
    y: Axis,
    layout: TextLayout,
    width: int,
    height: int,
) -> PaneContent:
    layout = replace(layout, width=width)
    figures = [", ".join(_figures(row))] if width >= MIN_WIDTH_FOR_ONE_LINE else _figures(row)
    has_axes = width >= MIN_WIDTH_FOR_AXES and height - len(figures) >= MIN_HEIGHT_FOR_AXES
    x = spanning(curves.x_name, curves.x, pad=0 if has_axes else 0.05)
    chart = Chart(
        *(layout.terminal, width, height - len(figures), x, y),
        shape="fill" if has_axes else "diagram",
        legend=False,
    )
    colours = chart.palette
    if not has_axes:
        corner = [x.low, x.low, x.high], [y.high, y.low, y.low]
        chart.line(*corner, colours.faint, ruled=True)
    # Fewer in a small plot, where more would fill it solid.
    for fit in curves.fits[: max(MIN_FITS, chart.rows)]:
        chart.line(curves.x, fit, _fit_style(colours), behind=True)
    if curves.truth is None:
        sample = np.array(curves.sample)[:, :MAX_SAMPLE_ROWS]
        chart.points(sample[0], sample[1], "", colours.colour(TRUTH_COLOUR))
    else:
        chart.line(curves.x, curves.truth, colours.colour(TRUTH_COLOUR), "the truth")
    chart.line(curves.x, curves.mean, colours.strong, "their mean")
    for index, curve in enumerate((curves.mean, curves.truth)):
        if curve is not None and (marker := _marker(index, colours)):
            at = ((np.arange(5) + 0.25 + index / 2) / 5 * len(curve)).astype(np.int64)
            chart.points(curves.x[at], curve[at], marker, colours.strong)
    drawn = chart.render(title)
    lines = (((layout.truncate(text, width), ""),) for text in figures)
    return replace(drawn, rows=(*lines, *drawn.rows), region=None)


def _marker(index: int, colours: Palette) -> str:
    """Return a marker for the mean or the truth, if no colour can set them apart from the fits."""
    return colours.marker(index) if colours.terminal.colours == "none" else ""


def _fit_style(colours: Palette) -> str:
    return colours.accent or colours.faint
