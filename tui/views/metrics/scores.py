"""Scores beside the baseline's, and the confusion matrix."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Ints
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import baseline_prediction, metric_name, per_class, score

from ...plots.content import PaneContent, Row, Span
from ...plots.text_layout import TextLayout, spaced
from ..context import ViewContext

HEADLINE = ("accuracy", "r2", "mse", "f1", "roc_auc", "log_loss", "rmse", "mae")
MOST_CLASSES = 20


def scores(scene: ViewContext, width: int, height: int) -> PaneContent:
    """As many of the main ones as fit."""
    found = _all_scores(scene)
    names = [name for name in HEADLINE if name in found["train"]][: max(height - 1, 1)]
    rows = _table(scene, found, names, width)
    if classes := scene.model.target.categories:
        matrix = np.array(found[scene.held_out]["confusion"])
        both = spaced([rows, confusion_rows(matrix, classes, scene.page(width))])
        rows = both if len(both) <= height else rows
    return PaneContent(_title("Scores", scene), tuple(rows))


def metrics(scene: ViewContext, width: int, height: int) -> PaneContent:
    found, page, muted = _all_scores(scene), scene.page(width), scene.palette.muted
    classes = scene.model.target.categories
    names = [name for name in found["train"] if name != "confusion"]
    blocks = [_table(scene, found, names, width)]
    note = f"The baseline always guesses the {'commonest class' if classes else 'training mean'}."
    title = "Metrics"
    if classes:
        matrix = np.array(found[scene.held_out]["confusion"])
        blocks += [confusion_rows(matrix, classes, page), class_rows(matrix, classes, page)]
        about = f"for {classes[1]}" if len(classes) == 2 else "macro averages"
        note += f" Precision, recall and F1 at the top are {about}."
        note += f" The counts are of the {scene.held_out} rows."
        if len(classes) == 2:
            title += f" at threshold {number(scene.model.settings.model['threshold'])}"
    return PaneContent(_title(title, scene), tuple(spaced([*blocks, page.paragraph(note, muted)])))


def confusion_rows(matrix: Ints, classes: Sequence[str], page: TextLayout) -> list[Row]:
    """Nothing, if there is no room for it."""
    room = (page.width - 16) // len(classes) - 2
    if room < max(3, len(str(matrix.max()))):
        return []
    rows = [
        [
            (name, ""),
            *((str(n), "bold" if i == j else "" if n else "dim") for j, n in enumerate(row)),
        ]
        for i, (name, row) in enumerate(zip(classes, matrix.tolist(), strict=True))
    ]
    corner = "actual \\ predicted" if page.width >= 40 else "is \\ called"
    return page.table([corner, *(page.truncate(name, room) for name in classes)], rows)


def class_rows(
    matrix: Ints, classes: Sequence[str], page: TextLayout, places: int = 3
) -> list[Row]:
    rows = [
        [
            (name, ""),
            *(_cell(row[metric], True, "", places) for metric in ("precision", "recall", "f1")),
            (str(row["rows"]), ""),
        ]
        for name, row in zip(classes[:MOST_CLASSES], per_class(matrix), strict=False)
    ]
    precision = "precision" if page.width > 44 else "prec."
    return page.table(["class", precision, "recall", "F1", "rows"], rows)


def _title(title: str, scene: ViewContext) -> str:
    sampled = len(scene.judged("train")[0]) < len(scene.prepared.train)
    return title + " on a sample" * sampled


def _all_scores(scene: ViewContext) -> dict[str, dict[str, Any]]:
    """The test rows are scored only once the run has ended."""
    classes, model = len(scene.model.target.categories), scene.model

    def make() -> dict[str, dict[str, Any]]:
        names = [name for name in scene.prepared.sets if name != "test" or scene.run.ending]
        found = {name: score(*scene.judged(name), classes) for name in names}
        y, _ = scene.judged(scene.held_out)
        return found | {
            "baseline": score(y, baseline_prediction(scene.prepared.train, len(y)), classes)
        }

    return scene.kept("scores", (model.steps, model.status), make)


def _table(
    scene: ViewContext, found: dict[str, dict[str, Any]], names: list[str], width: int
) -> list[Row]:
    fixed = bool(scene.model.target.categories)
    styles = {scene.held_out: "bold", "baseline": scene.palette.muted}
    rows = [
        [
            (metric_name(name), ""),
            *(_cell(found[s].get(name), fixed or name == "r2", styles.get(s, "")) for s in found),
        ]
        for name in names
    ]
    short = {"validation": "valid", "baseline": "base"} if width < 11 * (len(found) + 1) else {}
    return scene.page(width).table(["", *(short.get(name, name) for name in found)], rows)


def _cell(value: float | None, fixed: bool, style: str, places: int = 3) -> Span:
    if value is None or not math.isfinite(value):
        return "undefined", "dim"
    return f"{value:.{places}f}" if fixed and abs(value) < 100 else number(value, 4), style
