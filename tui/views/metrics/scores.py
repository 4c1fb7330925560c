"""The panes that show scores beside the baseline's, and the confusion matrix."""

import numpy as np

from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import CLASS_METRICS, REGRESSION_METRICS, metric_name

from ...plots.content import PaneContent, Row
from ...plots.text_layout import spaced
from ..context import ViewContext
from .evaluation import Scores, sample_note, scores_by_set
from .tables import class_rows, confusion_rows, score_cell, weights_note

MAIN_METRICS = ("accuracy", "r2", "mse", "f1", "roc_auc", "log_loss", "rmse", "mae")


def scores_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw as many of the main scores as fit, and the confusion matrix if there is room."""
    scores = scores_by_set(context)
    names = [name for name in MAIN_METRICS if name in scores["train"]][: max(height - 1, 1)]
    rows = _table(context, scores, names, width)
    if classes := context.model.target.categories:
        matrix = np.array(scores[context.held_out]["confusion"])
        both = spaced([rows, confusion_rows(matrix, classes, context.text_layout(width))])
        rows = both if len(both) <= height else rows
    return PaneContent(_title("scores", context), tuple(rows))


def metrics_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw every score, the confusion matrix and the per-class metrics."""
    scores, layout = scores_by_set(context), context.text_layout(width)
    classes = context.model.target.categories
    names = [name for name in (*REGRESSION_METRICS, *CLASS_METRICS) if name in scores["train"]]
    blocks = [_table(context, scores, names, width)]
    note = (
        f"The baseline always predicts the {'most frequent class' if classes else 'training mean'}."
    )
    subject = "metrics"
    if classes:
        matrix = np.array(scores[context.held_out]["confusion"])
        blocks += [confusion_rows(matrix, classes, layout), class_rows(matrix, classes, layout)]
        averaging = f"for {classes[1]}" if len(classes) == 2 else "macro averages"
        note += f" Precision, recall and F1 at the top are {averaging}."
        note += f" The counts are of the {context.held_out} rows."
        if len(classes) == 2:
            subject += f" at threshold {number(context.model.settings.threshold)}"
    note += f" {weights_note(context.prepared.source)}"
    blocks.append(layout.paragraph(note, context.palette.muted))
    return PaneContent(_title(subject, context), tuple(spaced(blocks)))


def _title(subject: str, context: ViewContext) -> str:
    if context.prepared.train.sample_weight is not None:
        subject = f"weighted {subject}"
    return subject.capitalize() + sample_note(context, "train", context.held_out)


def _table(
    context: ViewContext, scores: dict[str, Scores], names: list[str], width: int
) -> list[Row]:
    is_classification = bool(context.model.target.categories)
    styles = {context.held_out: "bold", "baseline": context.palette.muted}

    def row(metric: str) -> Row:
        decimals = 3 if is_classification or metric == "r2" else None
        cells = (score_cell(scores[s].get(metric), decimals, styles.get(s, "")) for s in scores)
        return (metric_name(metric), ""), *cells

    short = {"validation": "valid", "baseline": "base"} if width < 11 * (len(scores) + 1) else {}
    header = ["", *(short.get(name, name) for name in scores)]
    return context.text_layout(width).table(header, [row(name) for name in names])
