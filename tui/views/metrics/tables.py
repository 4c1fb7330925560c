"""The tables of scores that the panes and the report share."""

import math
from collections.abc import Sequence
from typing import Any

from numpy.typing import NDArray
from rich.cells import cell_len

from fitscope.presets.data.loaded_data import LoadedData
from fitscope.solvers.common.data import Column
from fitscope.solvers.common.formatting import number
from fitscope.solvers.evaluation.metrics import per_class

from ...plots.content import Row, Span
from ...plots.text_layout import TextLayout

MAX_CLASSES = 20
MAX_GAP = 6
NARROW = 46  # below this width, narrower gaps keep the classes' names whole


def confusion_rows(matrix: NDArray[Any], classes: Sequence[str], layout: TextLayout) -> list[Row]:
    """Lay out a confusion matrix. There are no rows if it does not fit the width."""
    cell_width = (layout.width - 16) // len(classes) - 2
    if cell_width < 3:
        return []
    cells = [
        [(count_text(n), "bold" if i == j else "" if n else "dim") for j, n in enumerate(counts)]
        for i, counts in enumerate(matrix.tolist())
    ]
    if any(len(text) > cell_width for row in cells for text, _ in row):
        return []
    corner = "actual \\ predicted" if layout.width >= 40 else "true \\ pred"
    header = [corner, *(layout.truncate(name, cell_width) for name in classes)]
    return layout.table(header, [[(n, ""), *row] for n, row in zip(classes, cells, strict=True)])


def class_rows(
    matrix: NDArray[Any], classes: Sequence[str], layout: TextLayout, decimals: int = 3
) -> list[Row]:
    """Lay out each class's precision, recall, F1 and number of rows."""
    rows = [
        [
            (name, ""),
            *(score_cell(scores[metric], decimals) for metric in ("precision", "recall", "f1")),
            (count_text(scores["rows"] or 0), ""),
        ]
        for name, scores in zip(classes[:MAX_CLASSES], per_class(matrix), strict=False)
    ]
    header = ["class", "precision" if layout.width >= 40 else "prec.", "recall", "F1", "rows"]
    if layout.width < NARROW and (
        tight := spread_table([[(t, "dim") for t in header], *rows], layout)
    ):
        return tight
    return layout.table(header, rows)


def score_cell(value: float | None, decimals: int | None, style: str = "") -> Span:
    """Format a score to so many decimals; a large one, or with None, to significant digits."""
    if value is None or not math.isfinite(value):
        return "undefined", "dim"
    return f"{value:.{decimals}f}" if decimals and abs(value) < 100 else number(value, 4), style


def spread_table(lines: Sequence[Sequence[Span]], layout: TextLayout) -> list[Row]:
    """Lay out names and figures with gaps that use the width. There are no rows if it overflows."""
    texts = [[layout.text(text) for text, _ in line] for line in lines]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    gap = min((layout.width - sum(widths)) // (len(widths) - 1), MAX_GAP)
    if gap < 1:
        return []

    def cell(column: int, text: str, style: str) -> Span:
        padding = " " * (widths[column] - cell_len(text))
        return " " * gap + padding + text if column else text + padding, style

    return [
        tuple(
            cell(i, text, style) for i, (text, (_, style)) in enumerate(zip(t, line, strict=True))
        )
        for t, line in zip(texts, lines, strict=True)
    ]


def log_note(target: Column) -> str:
    """Return a sentence on the scales of a log target's scores."""
    return f"Log RMSE is of log({target.name}), and the other scores are of {target.name} itself."


def weights_note(source: LoadedData) -> str:
    """Return a sentence that names the column of sample weights, or "" if there is none."""
    name = source.weights_name
    return f"Scores and counts weight each row by {name}." if name else ""


def count_text(count: float) -> str:
    """Format a count of rows, which sample weights can make fractional."""
    if isinstance(count, int):
        return str(count)
    return f"{count:.0f}" if 1000 <= count < 1e9 else number(count, 4)
