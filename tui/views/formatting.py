"""Values of the data and of the model as text."""

import numpy as np

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasSummary

from ..plots.ticks import date_text
from .context import ViewContext

MAX_TARGET_NAME = 10


def model_summary(context: ViewContext) -> str:
    """Return the model's summary, such as its number of leaves, on one line."""
    predictor = context.model.predictor
    summary = predictor.summary() if isinstance(predictor, HasSummary) else {}
    if privacy := context.model.privacy:
        spent = number(privacy.epsilon, 3) if np.isfinite(privacy.epsilon) else "unbounded"
        summary = {"privacy ε": spent, **summary}
    return ", ".join(
        f"{key.replace('_', ' ')} {_summary_text(value)}"
        for key, value in summary.items()
        if isinstance(value, int | float | str)
    )


def _summary_text(value: object) -> str:
    if isinstance(value, float):
        return number(value)
    return f"{value:,}" if type(value) is int else str(value)


def cell_text(value: float, column: Column) -> str:
    """Format a value of a column as its number, its date, its category or "missing"."""
    if np.isnan(value):
        return "missing"
    if column.categories:
        return column.categories[int(value)]
    if column.unit == "dates":
        half_minute = 1 / 2880  # so that the time is rounded, and not cut
        return date_text(value + half_minute).removesuffix(" 00:00")
    return number(value)


def class_label(code: int, target: Column) -> str:
    """Name a class for a legend. A bare number would say nothing, so it becomes "class 0"."""
    name = target.categories[code]
    if not name.lstrip("+-").replace(".", "", 1).isdigit():
        return name
    is_noun = 1 < len(target.name) <= MAX_TARGET_NAME and not target.name[-1].isdigit()
    return f"{target.name if is_noun else 'class'} {name}"
