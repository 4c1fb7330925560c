"""Axes, marks and layouts that the plots of studies share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from rich.cells import cell_len, set_cell_size

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER
from fitscope.solvers.studies.result import Row as Record
from fitscope.solvers.studies.setup import format_value, is_number

from ...plots.axis import Axis, of_categories, spanning
from ...plots.chart import Chart
from ...plots.content import PaneContent, Row, Span
from ...plots.palette import palette
from ...plots.text import crop, justify
from ...plots.text_layout import BLANK, GAP, TextLayout, beside


@dataclass(frozen=True)
class SweptParameter:
    """The values of a key along an axis. It spans the whole grid from the first frame on."""

    key: str
    values: Sequence[Any]

    @property
    def numeric(self) -> bool:
        return all(map(is_number, self.values))

    @property
    def axis(self) -> Axis:
        if not self.numeric:
            return of_categories(self.key, tuple(map(format_value, self.values)))
        low, high = min(self.values), max(self.values)
        log = low > 0 and high >= 10 * low and np.median(self.values) < low + (high - low) / 3.5
        whole = all(isinstance(value, int) for value in self.values)
        return spanning(self.key, self.values, log=bool(log), pad=0.02, whole=whole)

    def axis_within(self, width: int) -> Axis:
        """In a narrow plot, the key goes without its section."""
        name = self.key.split(".")[-1] if 3 * len(self.key) > width else self.key
        return replace(self.axis, name=name)

    def positions(self, rows: Sequence[Record]) -> Floats:
        if self.numeric:
            return column(rows, self.key)
        return np.array([self.values.index(row[self.key]) for row in rows], dtype=np.float64)


def column(rows: Sequence[Record], key: str) -> Floats:
    """NaN where a row has no value."""
    return np.array([row.get(key) for row in rows], dtype=np.float64)


def score_text(score: float) -> str:
    """Ordinary scores line up on their decimal point."""
    return f"{score:.3f}" if 0.01 <= abs(score) < 100 or score == 0 else number(score, 3)


def lowest(values: Floats, default: float = 0.0) -> float:
    return float(min(values[np.isfinite(values)], default=default))


def highest(values: Floats, default: float = 0.0) -> float:
    return -lowest(-values, -default)


def score_axis(name: str, metric: str, train: Floats, validation: Floats) -> Axis:
    """A wild validation score leaves the plot, so that the others can still be told apart."""
    if metric == "r2":
        return spanning(name, train, np.maximum(validation, min(0, lowest(train))), pad=0.05)
    if metric not in LOWER_IS_BETTER:
        return spanning(name, train, validation, pad=0.05)
    best = lowest(validation)
    if 0 < 10 * best < highest(train):
        return spanning(name, np.maximum(train, best / 10), validation, log=True, pad=0.03)
    ceiling = max(4 * best, 1.5 * highest(train)) or np.inf
    axis = spanning(name, train, np.minimum(validation, ceiling), [0])
    return replace(axis, high=1.05 * axis.high)


def trace(chart: Chart, x: Floats, y: Floats, index: int, label: str) -> None:
    """A line with markers where there is room, and an arrow for any value off the plot."""
    style, sign, order = chart.palette.colour(index), chart.palette.symbol, np.argsort(x)
    chart.line(x[order], y[order], style)
    stride = 1 + 5 * len(x) // chart.columns
    marked = order[index % stride :: stride]
    chart.points(x[marked], y[marked], chart.palette.marker(index), style, label)
    fraction = chart.y.fraction(y)
    for outside, edge, arrow in (
        (fraction > 1, 1, sign("↑", "^")),
        (fraction < 0, 0, sign("↓", "v")),
    ):
        chart.points(x[outside], np.full(outside.sum(), chart.y.value(edge)), arrow, style)


def mark_failures(chart: Chart, x: Floats, rows: Sequence[Record]) -> None:
    for status in ("diverged", "refused"):
        if (failed := np.array([row["status"] == status for row in rows], dtype=bool)).any():
            top = np.full(failed.sum(), chart.y.value(1))
            chart.points(x[failed], top, chart.palette.symbol("✗", "X"), chart.palette.bad, status)


def mark_best(chart: Chart, x: float, y: float, value: object) -> None:
    chart.points(
        x, y, chart.palette.symbol("★", "*"), chart.palette.strong, f"best: {format_value(value)}"
    )


def across(panels: Sequence[Callable[[int], PaneContent]], page: TextLayout) -> list[Row]:
    """Pictures of equal width, side by side."""
    each = max(0, (page.width - GAP * (len(panels) - 1)) // len(panels))
    drawn = [[crop(row, each, pad=True) for row in panel(each).rows] for panel in panels]
    rows = reduce(lambda a, b: beside(a, b, sum(cell_len(t) for t, _ in a[0]) if a else 0), drawn)
    return [crop(row, page.width) for row in rows]


def legend(name: str, keys: Sequence[tuple[str, str, str]], page: TextLayout) -> Row:
    """One line for several panels. A key is a sample, its style and its label."""
    muted, spans = palette(page.terminal).muted, list[Span]()
    for sample, style, label in keys:
        spans += (f"  {sample}", style), (f" {label}", muted)
    return justify(((page.text(name), muted),), tuple(spans), page.width)


def filled(title: str, rows: Sequence[Row], page: TextLayout, height: int) -> PaneContent:
    """Exactly the size asked."""
    shown = [*rows, *[BLANK] * height][: max(height, 0)]
    return PaneContent(title, tuple(crop(row, page.width) for row in shown))


def ranking(
    title: str,
    name: str,
    entries: Sequence[tuple[str, float | None, str]],
    lower_is_better: bool,
    page: TextLayout,
    height: int,
) -> PaneContent:
    """A bar for each label and score, best first, with a word in place of a missing score."""
    colours, sign = palette(page.terminal), 1 if lower_is_better else -1
    ranked = sorted(entries, key=lambda entry: np.inf if entry[1] is None else sign * entry[1])
    shown = ranked[: max(height - 1, 1)]
    labels = [page.truncate(label, max(page.width * 2 // 5, 4)) for label, _, _ in shown]
    figures = ["" if score is None else score_text(score) for _, score, _ in shown]
    left, middle = max(map(cell_len, labels)), max(map(len, figures))
    scores = [score for _, score, _ in shown if score is not None]
    longest = min(max(scores, default=1), 5 * min(scores) if lower_is_better and scores else np.inf)
    order = "shorter is better" if lower_is_better else "longer is better"
    more = f"the best {len(shown):,} of {len(ranked):,}" if len(shown) < len(ranked) else order
    rows = [justify(((page.text(name), colours.muted),), ((more, colours.muted),), page.width)]
    for label, figure, (_, score, status) in zip(labels, figures, shown, strict=True):
        best = score is not None and score == scores[0]
        star = colours.symbol("★", "*") if best else " "
        head = f"{star} {set_cell_size(label, left)}  {figure:>{middle}} "
        bar = page.bar((score or 0) / (longest or 1), page.width - cell_len(head))
        bar = bar.replace("█", "▆").rstrip("▏▎▍▌▋▊▉")  # leaves a gap between neighbours
        end = (status, colours.bad) if score is None else (bar, colours.colour(1 if best else 0))
        rows += [BLANK] * (2 * len(shown) < height)
        rows.append(((head, "bold" if best else ""), end))
    return filled(title, rows, page, height)
