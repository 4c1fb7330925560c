"""The panes that show scores beside the baseline's, and the confusion matrix."""

from collections.abc import Sequence

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import CLASS_METRICS, metric_name, metrics_of

from ...plots.content import PaneContent, Row, Span
from ...plots.text import width_of
from ...plots.text_layout import BLANK, TextLayout, beside, spaced
from ..captions import first_that_fits
from ..context import ViewContext
from ..named_bars import Bar, bar_chart
from .confusion import confusion_block
from .evaluation import Scores, sample_note, scores_by_set
from .tables import MAX_CLASSES, class_rows, log_note, score_cell, spread_table, weights_note

MAIN_METRICS = ("accuracy", "log_rmse", "r2", "mse", "f1", "roc_auc", "log_loss", "rmse", "mae")
MIN_TWO_COLUMN_WIDTH = 100
MAX_BARS_HEIGHT = 16


def scores_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw as many of the main scores as fit, and then the confusion matrix and bars."""
    scores, layout = scores_by_set(context), context.text_layout(width)
    names = [name for name in MAIN_METRICS if name in scores["train"]][: max(height - 1, 1)]
    rows = _table(context, scores, names, layout)
    if len(both := spaced([rows, _confusion(context, scores, layout)])) <= height:
        rows = both
    rows = spaced([rows, _bars(context, scores, width, height - len(rows) - 1)])
    return PaneContent(_title("scores", context), tuple(rows))


def metrics_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw every score, the confusion matrix and the per-class metrics."""
    scores, layout = scores_by_set(context), context.text_layout(width)
    target = context.model.target
    classes, subject = target.categories, "metrics"
    note = (
        f"The baseline always predicts the {'most frequent class' if classes else 'training mean'}."
    )
    if classes:
        matrix = np.array(scores[context.held_out]["confusion"])
        blocks = [*_scores_and_matrix(context, scores, layout, height)]
        left_out = f"The first {MAX_CLASSES} of {len(classes):,} classes."
        remark = layout.paragraph(left_out, "dim") if len(classes) > MAX_CLASSES else []
        blocks.append([*class_rows(matrix, classes, layout), *remark])
        averaging = f"for {classes[1]}" if len(classes) == 2 else "macro averages"
        note += f" Precision, recall and F1 at the top are {averaging}."
        note += f" The counts are of the {context.held_out} rows."
        if len(classes) == 2:
            subject += f" at threshold {number(context.model.settings.threshold)}"
    else:
        blocks = [_table(context, scores, metrics_of(target), layout)]
        if target.fit_log:
            note += f" {log_note(target)}"
    notes = layout.paragraph(
        f"{note} {weights_note(context.prepared.source)}", context.palette.muted
    )
    bars = _bars(context, scores, width, height - len(spaced([*blocks, notes])) - 1)
    rows = tuple(spaced([*blocks, bars, notes]))
    return PaneContent(_title(subject, context), rows, caption=_caption(context, width))


def _scores_and_matrix(
    context: ViewContext, scores: dict[str, Scores], layout: TextLayout, height: int
) -> list[list[Row]]:
    """Lay out both so that they show together. Scores that do not fit follow the matrix."""
    names = [name for name in CLASS_METRICS if name in scores["train"]]
    if layout.width >= MIN_TWO_COLUMN_WIDTH:
        left = _table(context, scores, names, context.text_layout(layout.width * 2 // 5))
        split = width_of(left[0]) + 3
        right = _confusion(context, scores, context.text_layout(layout.width - split - 2))
        return [beside(left, right, split)]
    matrix = _confusion(context, scores, layout)
    room = height - len(matrix) - 2
    by_importance = sorted(names, key=lambda name: name not in ("accuracy", "f1"))
    first = [name for name in names if name in by_importance[: max(room, 1)]]
    rest = [name for name in names if name not in first]
    top = _table(context, scores, first, layout) + [BLANK] * (room > 0) + matrix
    return [top, _table(context, scores, rest, layout) if rest else []]


def _confusion(context: ViewContext, scores: dict[str, Scores], layout: TextLayout) -> list[Row]:
    if not (classes := context.model.target.categories):
        return []
    return confusion_block(np.array(scores[context.held_out]["confusion"]), classes, layout)


def _bars(context: ViewContext, scores: dict[str, Scores], width: int, height: int) -> list[Row]:
    """Fill spare rows with the main score of each set."""
    if height < len(scores) + 2:
        return []
    palette, metric = context.palette, "accuracy" if context.model.target.categories else "rmse"
    bars = []
    for index, (name, score) in enumerate(scores.items()):
        text, _ = score_cell(score[metric], 3 if metric == "accuracy" else None)
        style = palette.faint if name == "baseline" else palette.colour(index)
        bars.append(Bar(name, score[metric], style, text))
    chart = bar_chart(context, width, min(height, MAX_BARS_HEIGHT), metric_name(metric), bars)
    return list(chart.render("").rows)


def _title(subject: str, context: ViewContext) -> str:
    if context.prepared.train.sample_weight is not None:
        subject = f"weighted {subject}"
    return subject.capitalize() + sample_note(context, "train", context.held_out)


def _caption(context: ViewContext, width: int) -> str:
    if not (classes := context.model.target.categories):
        return ""
    counted = f"counts of {context.held_out} rows"
    positive = f"positive: {classes[1]}"
    texts = [f"{counted} · {positive}", positive] if len(classes) == 2 else [counted]
    return first_that_fits(context, width, *texts, "")


def _table(
    context: ViewContext, scores: dict[str, Scores], names: Sequence[str], layout: TextLayout
) -> list[Row]:
    """Lay out each set's scores. A narrow pane shortens a heading, and then drops sets."""
    is_classification = bool(context.model.target.categories)
    styles = {context.held_out: "bold", "baseline": context.palette.muted}

    def row(metric: str, sets: Sequence[str]) -> list[Span]:
        decimals = 3 if is_classification or metric == "r2" else None
        cells = (score_cell(scores[s].get(metric), decimals, styles.get(s, "")) for s in sets)
        return [(metric_name(metric), ""), *cells]

    for sets in ([*scores], [name for name in scores if name != "baseline"], [context.held_out]):
        lines = [row(name, sets) for name in names]
        for validation in ("validation", "valid."):
            header = ["", *(name.replace("validation", validation) for name in sets)]
            if rows := spread_table([[(text, "dim") for text in header], *lines], layout):
                return rows
    return layout.table(header, lines)
