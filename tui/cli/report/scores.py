"""The report's scores, confusion matrix and per-class metrics."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fitscope.presets.result import Result
from fitscope.solvers.evaluation.metrics import metric_name

from ...plots.content import Row
from ...plots.text_layout import TextLayout, spaced
from ...views.metrics.tables import MAX_CLASSES, class_rows, confusion_rows, log_note, weights_note
from .parameters import format_number


def score_rows(result: Result, layout: TextLayout) -> list[Row]:
    """Lay out each set's scores beside the baseline's, and the tables by class."""
    scores, classes = result.scores, result.model.target.categories
    held_out = "validation" if "validation" in scores else next(reversed(scores))
    columns = [*scores.values(), result.baseline[held_out]]
    styles = ["bold" if name == held_out else "" for name in scores] + ["dim"]
    rows = [
        [
            (metric_name(metric), ""),
            *(
                (format_score(column.get(metric), bool(classes)), style)
                for column, style in zip(columns, styles, strict=True)
            ),
        ]
        for metric in scores[held_out]
        if metric != "confusion"
    ]
    baseline = "most frequent class" if classes else "training mean"
    note = f"The baseline always predicts the {baseline}, on the {held_out} rows."
    if classes:
        positive = f"for {classes[1]}" if len(classes) == 2 else "macro averages"
        note += f" Precision, recall and F1 are {positive}."
    if (target := result.model.target).fit_log:
        note += f" {log_note(target)}"
    note += f" {weights_note(result.prepared.source)}"
    table = layout.table(["", *scores, "baseline"], rows) + layout.paragraph(note, "dim")
    blocks = [table, *by_class(scores[held_out], classes, held_out, layout)]
    return [layout.heading("Scores"), *spaced(blocks)]


def format_score(value: float | None, is_classification: bool) -> str:
    if is_classification and value is not None and math.isfinite(value):
        return f"{value:.4f}"
    return format_number(value)


def by_class(
    scores: dict[str, Any], classes: tuple[str, ...], held_out: str, layout: TextLayout
) -> Iterator[list[Row]]:
    if not classes:
        return
    matrix = np.array(scores["confusion"])
    if confusion := confusion_rows(matrix, classes, layout):
        yield [*layout.paragraph(f"Confusion matrix of the {held_out} rows"), *confusion]
    yield class_rows(matrix, classes, layout, decimals=4)
    if len(classes) > MAX_CLASSES:
        yield layout.paragraph("These are the first few; --json gives every class.", "dim")
