"""What a model says of some images, and a bar for each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rich.cells import cell_len

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasDecisionFunction
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.training.model import Model, expand_scores

from ..data.picture import percent
from .image_chart import ImageChart

MAX_NAME_WIDTH = 12
VALUE_WIDTH = 5


@dataclass(frozen=True, eq=False)
class Evidence:
    predicted: Floats
    by_class: Floats | None = None
    """Rows by classes, if the model gives more than its choice."""
    name: str = ""
    """Whether those are each a "probability" or a "score"."""

    def text(self, value: float) -> str:
        if not np.isfinite(value):
            return "n/a"
        if self.name == "score":
            return number(value, 2)
        return "0%" if value < 0.005 else percent(value) if value >= 0.01 else "1%"


def evidence_of(model: Model, X: Floats, prediction: Prediction) -> Evidence:
    """Add to a prediction of raw rows the probabilities, or else the scores of the classes."""
    if prediction.probabilities is not None:
        return Evidence(prediction.values, prediction.probabilities, "probability")
    scores, n_classes = prediction.scores, len(model.target.categories)
    if n_classes and scores is None and isinstance(model.predictor, HasDecisionFunction):
        scores = model.predictor.decision_function(model.preprocessor.design(X))
    if not n_classes or scores is None:
        return Evidence(prediction.values)
    by_class = expand_scores(scores, model.trained_classes, n_classes)
    return Evidence(prediction.values, by_class, "score")


def draw_bars(
    chart: ImageChart,
    names: Sequence[str],
    evidence: Evidence,
    index: int,
    cells: tuple[int, int, int, int],
    true_class: int | None = None,
) -> None:
    """Draw one image's bars in (left, top, width, height): every class, or the leading ones."""
    (left, top, width, height), colours = cells, chart.palette
    if evidence.by_class is None or height < 1:
        return
    values = evidence.by_class[index]
    predicted, shown = evidence.predicted[index], list(range(len(names)))
    if len(shown) > height:
        shown = np.argsort(-values, kind="stable")[:height].tolist()
        if true_class is not None and true_class not in shown and height > 1:
            shown[-1] = true_class
    longest = max(cell_len(chart.layout.text(name)) for name in names)
    name_width = max(min(longest, MAX_NAME_WIDTH, width // 3), 1)
    start, length = left + name_width + VALUE_WIDTH + 4, width - name_width - VALUE_WIDTH - 4
    finite = values[shown][np.isfinite(values[shown])]
    low, high = (
        (finite.min(initial=0), finite.max(initial=0)) if evidence.name == "score" else (0, 1)
    )
    scale = max(length, 0) / max(high - low, 1e-300)
    pitch = 2 if height >= 2 * len(shown) - 1 else 1
    for line, code in enumerate(shown):
        row, value, is_true = top + pitch * line, values[code], code == true_class
        style, mark = "", " "
        if is_true:
            style, mark = colours.good, "✓"
        elif code == predicted:
            style, mark = (colours.accent, "▸") if true_class is None else (colours.bad, "✗")
        text_style = f"bold {style}".strip() if mark != " " else colours.muted
        chart.text(left, row, mark.strip(), text_style)
        chart.text(left + 2, row, names[code], text_style, name_width)
        text = evidence.text(value)
        chart.text(max(start - 1 - len(text), left), row, text, text_style)
        if np.isfinite(value) and abs(value) * scale >= 0.1:
            ends = sorted(start + (end - low) * scale for end in (0, value))
            chart.bar(ends[0], ends[1], row, style or colours.muted)
