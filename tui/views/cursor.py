"""The values under the cursor on a plot, and the settings that a click or key there changes."""

from typing import Any, Literal

import numpy as np

from fitscope.solvers.common.data import Column, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import number

from ..plots.content import PlotRegion
from .context import ViewContext
from .fit.feature_slice import FeatureSlice, feature_slice_of, snap_to_categories
from .fit.points import shown_rows
from .formatting import cell_text
from .training.objective_slice import objective_slice_of

Action = Literal["add", "remove", "relabel", "start"]

MAX_DISTANCE = 4  # in cells, from the cursor to the point that an action applies to


def readout(pane: str, context: ViewContext, region: PlotRegion, cell: tuple[int, int]) -> str:
    """Describe the model's exact values at a cell of a pane."""
    x, y = (np.array([value]) for value in region.value_at(*cell))
    if pane == "surface" and (surface := objective_slice_of(context)):
        return f"objective {number(float(surface.values(x, y)[0]), 6)}"
    if pane == "loss":
        history = context.run.history
        at = int(np.abs(np.array(history.steps) - x).argmin())
        curves = {"train": history.train, "valid": history.validation, "J": history.objective}
        losses = (f"{name} {number(values[at], 6)}" for name, values in curves.items() if values)
        return f"at {history.steps[at]:,}: {', '.join(losses)}"
    if pane != "fit" or not (slice_ := feature_slice_of(context)).columns:
        return ""
    prediction, target = (context.model.predict_encoded(slice_.rows_at(x, y)), slice_.data.target)
    value = prediction.values[0]
    text = f"predicts {cell_text(value, target) if target.categories else number(value, 6)}"
    if prediction.probabilities is not None:
        text += f" ({prediction.probabilities[0, int(value)]:.1%})"
    elif prediction.scores is not None:
        text += f" (score {number(prediction.scores[0], 3)})"
    if (row := _nearest(context, slice_, region, cell, 0.6)) is not None:
        cells = [cell_text(slice_.data.X[row, c], slice_.data.columns[c]) for c in slice_.columns]
        text += f" · row {row}: {', '.join(cells)} → {cell_text(slice_.data.y[row], target)}"
    return text


def change_at(
    action: Action,
    context: ViewContext,
    region: PlotRegion,
    cell: tuple[int, int],
    class_index: int,
) -> dict[str, Any]:
    """Return the preset keys that an action at a cell sets.

    `class_index` is the class of an added point. An action that cannot be done there raises
    InputError.
    """
    x, y = (np.array([float(f"{value:.6g}")]) for value in region.value_at(*cell))
    if action == "start":
        return _start_at(context, x, y)
    slice_ = feature_slice_of(context)
    if not slice_.columns:
        raise InputError("This plot has no feature on its axes. Choose some with x, to edit.")
    target = slice_.data.target
    if action == "add":
        cells = zip(slice_.data.columns, slice_.rows_at(x, y)[0], strict=True)
        edit = {"add": {column.name: _preset_value(value, column) for column, value in cells}}
        return _with_edit(
            context, edit | {"target": _preset_value(_new_target(slice_, y, class_index), target)}
        )
    if (row := _nearest(context, slice_, region, cell, MAX_DISTANCE)) is None:
        raise InputError("There is no point near the cursor. Move it onto one.")
    if action == "remove":
        return _with_edit(context, {"remove": row})
    if not target.categories and len(slice_.columns) > 1:
        raise InputError("The target is not on this plot. Choose one axis with x, to move a point.")
    value = (slice_.data.y[row] + 1) % len(target.categories) if target.categories else y[0]
    return _with_edit(context, {"relabel": row, "target": _preset_value(value, target)})


def _new_target(slice_: FeatureSlice, height: Floats, class_index: int) -> float:
    data = slice_.data
    if len(slice_.columns) == 1:
        return float(snap_to_categories(height * max(data.n_classes - 1, 1), data.target)[0])
    if not data.n_classes:
        raise InputError("The target is not on this plot. Choose one axis with x, to add a point.")
    return class_index % data.n_classes


def _preset_value(value: float, column: Column) -> str | float:
    return column.categories[int(value)] if column.categories else float(value)


def _with_edit(context: ViewContext, edit: dict[str, Any]) -> dict[str, Any]:
    return {"data.edits": [*context.prepared.data_section["edits"], edit]}


def _nearest(
    context: ViewContext,
    slice_: FeatureSlice,
    region: PlotRegion,
    cell: tuple[int, int],
    max_distance: float,
) -> int | None:
    """Find the drawn row that is nearest to a cell, within so many cells."""
    shown = shown_rows(context, region.width * region.height)
    rows = np.concatenate(
        [context.prepared.rows[name][positions] for name, positions in shown.items()]
    )
    x, y = slice_.positions(rows)
    across = region.left + (x - region.x[0]) / (region.x[1] - region.x[0]) * (region.width - 1)
    down = region.top + (region.y[1] - y) / (region.y[1] - region.y[0]) * (region.height - 1)
    distances = np.nan_to_num(np.maximum(abs(across - cell[0]), abs(down - cell[1])), nan=np.inf)
    return int(rows[distances.argmin()]) if distances.min() <= max_distance else None


def _start_at(context: ViewContext, x: Floats, y: Floats) -> dict[str, Any]:
    """Return the keys that start the optimizer from a point on the surface."""
    slice_, spec = objective_slice_of(context), context.run.settings.optimizer_spec
    if slice_ is None or not any(parameter.name == "weights" for parameter in spec.parameters):
        raise InputError(f"{spec.name} takes no starting point. Choose an iterative optimizer.")
    return {"optimizer.name": spec.name, "optimizer.init": "given"} | {
        "optimizer.weights": slice_.thetas(x, y)[0].tolist()
    }
