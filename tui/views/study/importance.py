"""Permutation importance: a bar for each column, the most important first."""

import math
from dataclasses import replace

import numpy as np

from fitscope.solvers.common.formatting import count
from fitscope.solvers.evaluation.metrics import LOWER_IS_BETTER, metric_name
from fitscope.solvers.studies import StudyResult
from fitscope.solvers.studies.result import Row as ResultRow
from fitscope.solvers.studies.scores import format_score

from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout, notice
from ..captions import BORDER_PADDING
from ..row_chart import RowChart, from_zero, plot_rows
from .axes import values_of


def importances(result: StudyResult, title: str, layout: TextLayout, height: int) -> PaneContent:
    """Draw as many columns as fit. One whose mean is within its spread of zero is faint."""
    summary, metric = result.summary, metric_name(result.metric)
    if summary["score"] is None:
        return notice(title, result.message, layout, height)
    shown = result.rows[: plot_rows(layout, height, legend=False)]
    means, spreads = values_of(shown, "importance"), values_of(shown, "spread")
    change = f"{'rise' if result.metric in LOWER_IS_BETTER else 'fall'} in {metric}"
    labels, texts = [row["column"] for row in shown], [_text(row, result) for row in shown]
    rows = RowChart(layout, height, from_zero(change, means), labels, texts=texts, legend=False)
    colours, is_clear = rows.chart.palette, means > spreads
    for chosen, style in ((~is_clear, colours.muted), (is_clear, colours.colour(0))):
        chosen = chosen & (
            np.abs(means) >= rows.cell_width / 4
        )  # or nothing would look like a cell
        rows.bars(np.flatnonzero(chosen), 0, means[chosen], style)
    for row, mean in enumerate(np.nan_to_num(means)):
        rows.write(row, mean, "" if is_clear[row] else colours.muted)

    n_hidden = len(result.rows) - len(shown)
    parts = (
        f"{metric} {format_score(summary['score'])} unshuffled",
        f"mean ± spread of {summary['repeats']:,} shuffles",
        "correlated columns share or hide importance",
    )
    hint = "z: the table" * bool(n_hidden)
    more = [f"+{n_hidden:,} more"] * bool(n_hidden)
    room = layout.width - BORDER_PADDING - len(hint and f" · {hint}")
    captions = [" · ".join([*parts[first:], *more]) for first in range(len(parts) + 1)]
    caption = next((text for text in captions if len(text) <= room), "")
    title += f" on {count(summary['rows'], summary['set'] + ' row')}"
    return replace(rows.chart.render(title, caption), hint=hint)


def importance_text(value: float, result: StudyResult) -> str:
    """Give every figure the decimals that show three digits of the largest, so that they align."""
    exponent = math.floor(math.log10(max(abs(result.rows[0]["importance"] or 0.1), 1e-300)))
    if -5 < exponent < 7:
        return f"{value:z.{max(0, 2 - exponent)}f}"
    return f"{value / 10.0**exponent:z.2f}e{exponent}"


def _text(row: ResultRow, result: StudyResult) -> str:
    if row["importance"] is None:
        return "undefined"
    return " ± ".join(importance_text(row[key], result) for key in ("importance", "spread"))
