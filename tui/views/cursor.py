"""The values under the cursor on a plot."""

import numpy as np

from fitscope.solvers.common.formatting import number

from ..plots.content import PlotRegion
from .context import ViewContext
from .editing import nearest_rows
from .fit.feature_slice import feature_slice_of
from .formatting import cell_text
from .training.gradients import layer_readout
from .training.network_plane import has_plane, plane_of
from .training.objective_slice import objective_slice_of


def readout(pane: str, context: ViewContext, region: PlotRegion, cell: tuple[int, int]) -> str:
    """Describe the model's exact values at a cell of a pane."""
    x, y = (np.array([value]) for value in region.value_at(*cell))
    if pane == "surface" and has_plane(context):
        return f"objective on the plane {number(plane_of(context).objective.values(x, y)[0])}"
    if pane == "gradients":
        return layer_readout(context, float(x[0]))
    if pane == "surface" and (surface := objective_slice_of(context)):
        return f"objective {number(float(surface.values(x, y)[0]), 6)}"
    if pane == "loss":
        history = context.run.history
        at = int(np.abs(np.array(history.steps) - x).argmin())
        curves = {"train": history.train, "validation": history.validation}
        curves["objective"] = history.objective
        losses = (f"{name} {number(values[at], 6)}" for name, values in curves.items() if values)
        return f"at {history.steps[at]:,}: {', '.join(losses)}"
    if pane not in ("fit", "attack") or not (slice_ := feature_slice_of(context)).columns:
        return ""
    parts, data = [], slice_.data
    # The attack's slice goes through its own point, where this one would predict something else.
    if not (context.is_untrained or (pane == "attack" and slice_.is_partial)):
        prediction = context.model.predict_encoded(slice_.rows_at(x, y))
        value = prediction.values[0]
        text = f"predicts {cell_text(value, data.target) if data.n_classes else number(value, 6)}"
        if prediction.probabilities is not None:
            text += f" ({prediction.probabilities[0, int(value)]:.1%})"
        elif prediction.scores is not None:
            text += f" (score {number(prediction.scores[0], 3)})"
        parts.append(text)
    for row in nearest_rows(context, slice_, region, [cell], 0.6):
        cells = [cell_text(data.X[row, c], data.columns[c]) for c in slice_.columns]
        parts.append(f"row {row + 1:,}: {', '.join(cells)} → {cell_text(data.y[row], data.target)}")
    return " · ".join(parts)
