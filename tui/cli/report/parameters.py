"""The report's tables: fitted parameters and scores."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from fitscope.presets.result import Result, to_json_types
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import metric_name

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout, spaced
from ...views.metrics.scores import MOST_CLASSES, class_rows, confusion_rows

DIGITS = 9  # as many as textbooks print
MOST_TERMS = 40


def figure(value: Any, digits: int = 6) -> str:
    if value is None or (isinstance(value, float) and not math.isfinite(value)):
        return "undefined"
    return number(value, digits) if isinstance(value, float) else str(value)


def parameter_rows(result: Result, page: TextLayout) -> list[Row]:
    model = result.model
    facts = {
        key.replace("_", " "): value
        for key, value in to_json_types(result.parameters).items()
        if key != "intercept" and isinstance(value, int | float | str)
    }
    if math.isfinite(model.objective) and model.objective not in facts.values():
        facts[model.settings.steps.objective] = model.objective
    line = "; ".join(f"{key}: {figure(value, 8)}" for key, value in facts.items())
    blocks = [*_coefficients(result, page), page.paragraph(line)]
    return [page.heading("Parameters"), *spaced(blocks)] if any(blocks) else []


def _coefficients(result: Result, page: TextLayout) -> Iterator[list[Row]]:
    model = result.model
    if (weights := model.own_weights) is None:
        return
    names = ["intercept", *model.terms]
    table = np.column_stack([weights.intercepts, weights.coefficients])
    headings = result.parameters.get("classes", ["coefficient"])[:MOST_CLASSES]
    across = max(1, (page.width - 20) // (DIGITS + 9))
    for first in range(0, len(headings), across):
        shown = range(first, min(first + across, len(headings)))
        columns = [_on_the_point(table[i, : MOST_TERMS + 1].tolist()) for i in shown]
        rows = [[(name, ""), *cells] for name, *cells in zip(names, *columns, strict=False)]
        yield page.table(["term", *(page.truncate(str(headings[i]), 16) for i in shown)], rows)
    if len(model.terms) > MOST_TERMS or len(table) > MOST_CLASSES:
        yield page.paragraph("These are the first few; --json gives every one.", "dim")


def _on_the_point(values: list[float]) -> list[Span]:
    """Padded so that, set flush right, their decimal points line up. Zeros are dim."""
    texts = [figure(value, DIGITS) for value in values]
    tails = [len(text) - len(text.replace("e", ".").partition(".")[0]) for text in texts]
    return [
        (text + " " * (max(tails) - tail), "" if value else "dim")
        for value, text, tail in zip(values, texts, tails, strict=True)
    ]


def score_rows(result: Result, page: TextLayout) -> list[Row]:
    scores, classes = result.scores, result.model.target.categories
    judged = "validation" if "validation" in scores else next(reversed(scores))
    columns = [*scores.values(), result.baseline[judged]]
    styles = ["bold" if name == judged else "" for name in scores] + ["dim"]
    rows = [
        [
            (metric_name(metric), ""),
            *(
                (_score(column.get(metric), bool(classes)), style)
                for column, style in zip(columns, styles, strict=True)
            ),
        ]
        for metric in scores[judged]
        if metric != "confusion"
    ]
    guess = "commonest class" if classes else "training mean"
    note = f"The baseline always guesses the {guess}, on the {judged} rows."
    if classes:
        positive = f"for {classes[1]}" if len(classes) == 2 else "macro averages"
        note += f" Precision, recall and F1 are {positive}."
    table = page.table(["", *scores, "baseline"], rows) + page.paragraph(note, "dim")
    blocks = [table, *_by_class(scores[judged], classes, judged, page)]
    return [page.heading("Scores"), *spaced(blocks)]


def _score(value: float | None, fixed: bool = True) -> str:
    return f"{value:.4f}" if fixed and value is not None and math.isfinite(value) else figure(value)


def _by_class(
    scores: dict[str, Any], classes: tuple[str, ...], judged: str, page: TextLayout
) -> Iterator[list[Row]]:
    if not classes:
        return
    matrix = np.array(scores["confusion"])
    if confusion := confusion_rows(matrix, classes, page):
        yield [*page.paragraph(f"Confusion matrix of the {judged} rows"), *confusion]
    yield class_rows(matrix, classes, page, places=4)
    if len(classes) > MOST_CLASSES:
        yield page.paragraph("These are the first few; --json gives every class.", "dim")
