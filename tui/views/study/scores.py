"""Cross-validated scores: by fold, along one key, or as a map of two."""

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.result import Row as Record
from fitscope.solvers.studies.setup import format_value, varying_keys

from ...plots.axis import Axis
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row, Span
from ...plots.palette import Palette, Shade, palette
from ...plots.text import justify
from ...plots.text_layout import TextLayout
from .axes import (
    SweptParameter,
    column,
    filled,
    mark_best,
    mark_failures,
    ranking,
    score_axis,
    score_text,
    trace,
)

SETS = ("train", "validation")
BLOCKS, ASCII_BLOCKS = " ░▒▓█", " .:+#"


def folds(result: StudyResult, title: str, page: TextLayout, height: int) -> PaneContent:
    rows, metric = result.rows, result.metric
    x, (train, validation) = column(rows, "fold"), (column(rows, f"{s}.{metric}") for s in SETS)
    mean, deviation = (result.summary.get(key) for key in (f"validation.{metric}", "spread"))
    band = [] if mean is None or deviation is None else [mean - deviation, mean + deviation]
    # No fold may leave the plot: their scatter is the point.
    everything = np.concatenate([train, validation, band[1:]])
    y = score_axis(metric_name(metric), metric, everything, everything[:0])
    chart = Chart(
        page.terminal, page.width, height, Axis(0.5, result.total + 0.5, "fold", whole=True), y
    )
    colours = chart.palette
    for index, name in enumerate(SETS):
        chart.key(colours.marker(index), colours.colour(index), name)
    if band:
        _, heights = chart.grid(chart.rows, chart.columns)
        inside = (band[0] <= heights) & (heights <= band[1])
        levels = np.repeat(inside[:, None], chart.columns, axis=1).astype(np.int64)
        if (shade := colours.region(1, 0)).background:
            chart.shade(levels, [Shade(), shade])
        else:
            for edge in band:
                chart.line([chart.x.low, chart.x.high], [edge, edge], colours.faint, dashed=True)
        label = f"mean {number(sum(band) / 2, 3)} ± {number((band[1] - band[0]) / 2, 2)}"
        chart.line([chart.x.low, chart.x.high], [sum(band) / 2] * 2, colours.colour(1), label)
    for index, scores in enumerate((train, validation)):
        beside = x + 0.25 * (index - 0.5)
        chart.points(beside, scores, colours.marker(index), colours.colour(index))
    mark_failures(chart, x, rows)
    return chart.picture(title)


def scores_by_key(result: StudyResult, title: str, page: TextLayout, height: int) -> PaneContent:
    keys = [SweptParameter(key, result.grid[key]) for key in varying_keys(result.grid)]
    if len(keys) == 1 and (keys[0].numeric or result.kind != "search"):
        return _curves(result, keys[0], title, page, height)
    if len(keys) == 1:
        key, metric = keys[0].key, result.metric
        entries = [
            (format_value(r[key]), r[f"validation.{metric}"], r["status"]) for r in result.rows
        ]
        name = f"cross-validated {metric_name(metric)}, by {key}"
        return ranking(title, name, entries, metric in LOWER_IS_BETTER, page, height)
    return _heat_map(result, keys, title, page, height)


def _curves(
    result: StudyResult, swept: SweptParameter, title: str, page: TextLayout, height: int
) -> PaneContent:
    rows, metric = result.rows, result.metric
    x, scores = swept.positions(rows), [column(rows, f"{name}.{metric}") for name in SETS]
    axis = swept.axis
    if result.kind == "learning-curve":
        axis = Axis(0, 1.02 * max(swept.values), "training rows", whole=True)
    chart = Chart(
        page.terminal, page.width, height, axis, score_axis(metric_name(metric), metric, *scores)
    )
    order = np.argsort(x)
    chart.line(x[order], scores[0][order], chart.palette.colour(0), "train")
    trace(chart, x, scores[1], 1, "validation")
    if (best := result.best) is not None:
        mark_best(chart, x[best], scores[1][best], rows[best][swept.key])
    mark_failures(chart, x, rows)
    return chart.picture(title)


def _heat_map(
    result: StudyResult, keys: list[SweptParameter], title: str, page: TextLayout, height: int
) -> PaneContent:
    """The two keys with most values. A cell shows the best row of any others."""
    widest = sorted(keys, key=lambda swept: -len(swept.values))[:2]
    up, along = (swept for swept in keys if swept in widest)
    colours, metric = palette(page.terminal), result.metric
    labels = [page.truncate(format_value(value), page.width // 5) for value in up.values]
    left = max(map(cell_len, labels)) + 1
    # A grid with more values than there is room for is pooled into bins.
    lines = max(1, min(len(up.values), height - 3))
    columns = max(1, min(len(along.values), page.width - left))
    tall, wide = max(1, (height - 3) // lines), max(1, (page.width - left) // columns)
    tall = min(tall, 5)

    key, sign = f"validation.{metric}", -1 if metric in LOWER_IS_BETTER else 1
    best = None if result.best is None else result.rows[result.best]
    ordered = sorted(
        result.rows, key=lambda r: (r is best, -np.inf if r[key] is None else sign * r[key])
    )
    cells = {(_bin(row, up, lines), _bin(row, along, columns)): row for row in ordered}
    # Shading by rank keeps one terrible cell from making all the others look alike.
    levels = np.unique([round(sign * r[key], 12) for r in cells.values() if r[key] is not None])

    def cell(row: Record | None, *, written: bool) -> Span:
        if row is None or row[key] is None:
            word = page.text("·") if row is None else _no_score(row, wide, colours)
            return (word * written).center(wide), colours.faint if row is None else colours.bad
        fraction = np.searchsorted(levels, round(sign * row[key], 12)) / max(len(levels) - 1, 1)
        chosen, figure = row is best, score_text(row[key])
        star = colours.symbol("★", "*") * chosen
        texts = (f"{star} {figure}".strip(), star + figure, star + figure.removeprefix("0"), star)
        text = next(text for text in texts if len(text) < wide + chosen)
        return _shaded(text * written, float(fraction), wide, chosen, colours)

    others = ", best of the other keys" * (len(keys) > 2)
    name = page.text(f"cross-validated {metric_name(metric)}{others}; ")
    legend = ((name, colours.muted), (page.text("★"), colours.strong), (" best", colours.muted))
    rows: list[Row] = [justify(((page.text(up.key), colours.muted),), legend, page.width)]
    for line in reversed(range(lines)):
        label = labels[-(-line * len(labels) // lines)]
        for middle in (part == (tall - 1) // 2 for part in range(tall)):
            gutter = " " * (left - 1 - cell_len(label)) + label + " " if middle else " " * left
            spans = (cell(cells.get((line, at)), written=middle) for at in range(columns))
            rows.append(((gutter, colours.muted), *spans))
    rows.append(((" " * left + _ticks(along, columns, wide, page), colours.muted),))
    rows.append(((" " * left + page.text(along.key).center(columns * wide), colours.muted),))
    return filled(title, rows, page, height)


def _bin(row: Record, swept: SweptParameter, bins: int) -> int:
    return swept.values.index(row[swept.key]) * bins // len(swept.values)


def _no_score(row: Record, width: int, colours: Palette) -> str:
    word: str = row["status"] if row["status"] in ("diverged", "refused") else "undefined"
    return word if len(word) < width else colours.symbol("✗", "X")


def _shaded(text: str, fraction: float, width: int, chosen: bool, colours: Palette) -> Span:
    """Where there are no backgrounds, denser blocks stand for better scores."""
    background = colours.heat(fraction).background
    if colours.terminal.colours == "truecolor":
        background = colours.tint(colours.accent, 0.04 + 0.56 * fraction**2)
    if background:
        ink = (
            f"bold {colours.strong}"
            if chosen
            else colours.strong
            if fraction > 0.5
            else colours.muted
        )
        return text.center(width), f"{ink} on {background}"
    blocks = ASCII_BLOCKS if colours.terminal.ascii else BLOCKS
    padded = f" {text} " if text and len(text) + 2 <= width else text
    return padded.center(width, blocks[round(fraction**2 * (len(blocks) - 1))]), "bold" * chosen


def _ticks(swept: SweptParameter, columns: int, wide: int, page: TextLayout) -> str:
    line = ""
    for at in range(columns):
        value = swept.values[-(-at * len(swept.values) // columns)]
        label = page.truncate(format_value(value), max(wide - 1, 8))
        start = max(0, at * wide + (wide - cell_len(label) + 1) // 2)
        if not line or cell_len(line) < start <= columns * wide - cell_len(label):
            line += " " * (start - cell_len(line)) + label
    return line
