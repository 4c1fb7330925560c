"""A bar chart of scores, with the best first."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...plots.content import PaneContent
from ...plots.text_layout import TextLayout
from ..row_chart import RowChart, from_zero, plot_rows
from .axes import lowest, score_text

MAX_RATIO = 5  # a bar is cut at so many times the best error, so that the others stay distinct


def ranking(
    title: str,
    name: str,
    entries: Sequence[tuple[str, float | None, str]],
    lower_is_better: bool,
    layout: TextLayout,
    height: int,
) -> PaneContent:
    """Draw a bar for each (label, score, status). The status stands in for a missing score."""
    sign = 1 if lower_is_better else -1
    ranked = sorted(entries, key=lambda entry: np.inf if entry[1] is None else sign * entry[1])
    shown = ranked[: plot_rows(layout, height, legend=False)]
    scores = np.array([score for _, score, _ in shown], dtype=np.float64)
    limit = MAX_RATIO * lowest(scores) if lower_is_better else 0
    lengths = np.clip(scores, min(-1, MAX_RATIO * -lowest(-scores)), limit or np.inf)
    is_best = scores == scores[0]
    texts = [
        status if score is None else "→ " * (length != score) + score_text(score) + " ★" * best
        for (_, score, status), length, best in zip(
            shown, lengths.tolist(), is_best.tolist(), strict=True
        )
    ]
    labels = [label for label, _, _ in shown]
    rows = RowChart(layout, height, from_zero(name, lengths), labels, texts=texts, legend=False)
    colours = rows.chart.palette
    for index, chosen in enumerate((~is_best, is_best)):
        rows.bars(np.flatnonzero(chosen), 0, lengths[chosen], colours.colour(index))
    for row, length in enumerate(lengths):
        style = colours.bad if np.isnan(length) else "bold" * bool(is_best[row])
        rows.write(row, np.nan_to_num(length), style)
    caption = f"{'shorter' if lower_is_better else 'longer'} is better"
    if len(shown) < len(ranked):
        caption += f" · +{len(ranked) - len(shown):,} more"
    return replace(
        rows.chart.render(title, caption), hint="z: the table" * (len(shown) < len(ranked))
    )
