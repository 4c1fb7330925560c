"""Values of the data and of the model as text."""

import numpy as np

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasSummary

from .context import ViewContext


def model_summary(context: ViewContext) -> str:
    """Return the model's summary, such as its number of leaves, on one line."""
    predictor = context.model.predictor
    summary = predictor.summary() if isinstance(predictor, HasSummary) else {}
    return ", ".join(
        f"{key.replace('_', ' ')} {number(value) if isinstance(value, float) else value}"
        for key, value in summary.items()
        if isinstance(value, int | float | str)
    )


def cell_text(value: float, column: Column) -> str:
    """Format a value of a column as its number, its category or "missing"."""
    if np.isnan(value):
        return "missing"
    return column.categories[int(value)] if column.categories else number(value)
