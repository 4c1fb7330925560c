"""The confusion matrix of a pane, in the fullest wording that its width allows."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...plots.content import Row, Span
from ...plots.palette import palette
from ...plots.text_layout import TextLayout
from .tables import MAX_CLASSES, count_text, spread_table

OUTCOMES = (
    (("true negatives", "false positives"), ("false negatives", "true positives")),
    (("true neg.", "false pos."), ("false neg.", "true pos.")),
    (("TN", "FP"), ("FN", "TP")),
)
CORNERS = "actual \\ predicted", "actual \\ pred.", "actual"
MAX_LISTED = 4
_Lines = list[list[Span]]


def confusion_block(matrix: NDArray[Any], classes: Sequence[str], layout: TextLayout) -> list[Row]:
    """Lay out the matrix; or if no wording fits, its most frequent errors."""
    if len(classes) <= MAX_CLASSES:
        wordings = (_of_two if len(classes) == 2 else _of_many)(matrix, classes, layout)
        for lines, note in wordings:
            if rows := spread_table(lines, layout):
                return rows + layout.paragraph(note, palette(layout.terminal).muted)
    return _most_frequent_errors(matrix, classes, layout)


def _cell(matrix: NDArray[Any], actual: int, predicted: int) -> Span:
    count = matrix[actual, predicted].item()
    return count_text(count), "bold" if actual == predicted else "" if count else "dim"


def _of_two(
    matrix: NDArray[Any], classes: Sequence[str], layout: TextLayout
) -> Iterator[tuple[_Lines, str]]:
    def lines(outcomes: Sequence[Sequence[str]], corner: str, longest: int) -> _Lines:
        names = [layout.truncate(name, longest) for name in classes]
        header = [(text, "dim") for text in (corner, *names)]
        padded = [
            [outcome.ljust(max(len(row[j]) for row in outcomes)) for j, outcome in enumerate(line)]
            for line in outcomes
        ]
        cells = [[_cell(matrix, i, j) for j in (0, 1)] for i in (0, 1)]
        return [header] + [
            [(names[i], ""), *((f"{n} {padded[i][j]}", s) for j, (n, s) in enumerate(cells[i]))]
            for i in (0, 1)
        ]

    yield lines(OUTCOMES[0], CORNERS[0], 24), ""
    false_positives, false_negatives = (_cell(matrix, *at)[0] for at in ((0, 1), (1, 0)))
    note = f"false positives {false_positives}, false negatives {false_negatives}"
    yield lines(OUTCOMES[1], CORNERS[0], 18), note
    for corner, longest in zip((CORNERS[0], *CORNERS), (18, 9, 9, 6), strict=True):
        yield lines(OUTCOMES[2], corner, longest), note


def _of_many(
    matrix: NDArray[Any], classes: Sequence[str], layout: TextLayout
) -> Iterator[tuple[_Lines, str]]:
    def lines(corner: str, names: Sequence[str], headings: Sequence[str]) -> _Lines:
        return [[(text, "dim") for text in (corner, *headings)]] + [
            [(name, ""), *(_cell(matrix, i, j) for j in range(len(names)))]
            for i, name in enumerate(names)
        ]

    note = "The columns are the predicted classes."
    for longest in (18, 10, 6, 4):
        headings = [layout.truncate(name, longest) for name in classes]
        for corner in CORNERS if len(set(headings)) == len(classes) else ():
            names = [layout.truncate(name, max(len(corner), longest)) for name in classes]
            yield lines(corner, names, headings), note * (corner == CORNERS[2])
    numbers = [str(index + 1) for index in range(len(classes))]
    for corner in CORNERS:
        names = [layout.truncate(f"{i + 1} {name}", len(corner)) for i, name in enumerate(classes)]
        yield lines(corner, names, numbers), note * (corner == CORNERS[2])


def _most_frequent_errors(
    matrix: NDArray[Any], classes: Sequence[str], layout: TextLayout
) -> list[Row]:
    errors = matrix - np.diag(matrix.diagonal())
    largest = np.argsort(-errors, axis=None, kind="stable")[: min(MAX_LISTED, (errors > 0).sum())]
    rows = [
        [(classes[i], ""), (classes[j], ""), _cell(matrix, i, j)]
        for i, j in zip(*np.unravel_index(largest, errors.shape), strict=True)
    ]
    heading = layout.paragraph("Most frequent errors", palette(layout.terminal).muted)
    return heading + layout.table(["actual", "predicted", "rows"], rows, left=2) if rows else []
