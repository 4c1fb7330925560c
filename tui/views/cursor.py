"""What lies under the cursor on a plot, and the settings that a click or a key there changes."""

from typing import Any, Literal

import numpy as np

from fitscope.solvers.common.data import Column, Floats
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import number

from ..plots.content import PlotRegion
from .context import ViewContext
from .fit.feature_slice import FeatureSlice, plane_of, snapped
from .fit.points import shown_rows
from .model.pane import cell_text
from .training.surface import slice_of

Action = Literal["add", "remove", "relabel", "start"]

REACH = 4  # cells, within which a point counts as the one meant


def reading(pane: str, scene: ViewContext, frame: PlotRegion, cell: tuple[int, int]) -> str:
    """The model's exact values there."""
    x, y = (np.array([value]) for value in frame.value_at(*cell))
    if pane == "surface" and (cut := slice_of(scene)):
        return f"objective {number(float(cut.values(x, y)[0]), 6)}"
    if pane == "loss":
        history = scene.run.history
        at = int(np.abs(np.array(history.steps) - x).argmin())
        curves = {"train": history.train, "valid": history.validation, "J": history.objective}
        losses = (f"{name} {number(values[at], 6)}" for name, values in curves.items() if values)
        return f"at {history.steps[at]:,}: {', '.join(losses)}"
    if pane != "fit" or not (plane := plane_of(scene)).columns:
        return ""
    prediction, target = scene.model.on_rows(plane.rows_at(x, y)), plane.data.target
    value = prediction.values[0]
    text = f"predicts {cell_text(value, target) if target.categories else number(value, 6)}"
    if prediction.probabilities is not None:
        text += f" ({prediction.probabilities[0, int(value)]:.1%})"
    elif prediction.scores is not None:
        text += f" (score {number(prediction.scores[0], 3)})"
    if (row := _nearest(scene, plane, frame, cell, 0.6)) is not None:
        cells = [cell_text(plane.data.X[row, c], plane.data.columns[c]) for c in plane.columns]
        text += f" · row {row}: {', '.join(cells)} → {cell_text(plane.data.y[row], target)}"
    return text


def change_at(
    action: Action, scene: ViewContext, frame: PlotRegion, cell: tuple[int, int], class_index: int
) -> dict[str, Any]:
    """`class_index` is the class of an added point."""
    x, y = (np.array([float(f"{value:.6g}")]) for value in frame.value_at(*cell))
    if action == "start":
        return _start_at(scene, x, y)
    plane = plane_of(scene)
    if not plane.columns:
        raise InputError("This plot has no feature on its axes. Choose some with x, to edit.")
    target = plane.data.target
    if action == "add":
        cells = zip(plane.data.columns, plane.rows_at(x, y)[0], strict=True)
        edit = {"add": {column.name: _spelled(value, column) for column, value in cells}}
        return _edited(
            scene, edit | {"target": _spelled(_new_target(plane, y, class_index), target)}
        )
    if (row := _nearest(scene, plane, frame, cell, REACH)) is None:
        raise InputError("There is no point near the cursor. Move it onto one.")
    if action == "remove":
        return _edited(scene, {"remove": row})
    if not target.categories and len(plane.columns) > 1:
        raise InputError("The target is not on this plot. Choose one axis with x, to move a point.")
    value = (plane.data.y[row] + 1) % len(target.categories) if target.categories else y[0]
    return _edited(scene, {"relabel": row, "target": _spelled(value, target)})


def _new_target(plane: FeatureSlice, height: Floats, class_index: int) -> float:
    data = plane.data
    if len(plane.columns) == 1:
        return float(snapped(height * max(data.n_classes - 1, 1), data.target)[0])
    if not data.n_classes:
        raise InputError("The target is not on this plot. Choose one axis with x, to add a point.")
    return class_index % data.n_classes


def _spelled(value: float, column: Column) -> str | float:
    return column.categories[int(value)] if column.categories else float(value)


def _edited(scene: ViewContext, edit: dict[str, Any]) -> dict[str, Any]:
    return {"data.edits": [*scene.prepared.data_section["edits"], edit]}


def _nearest(
    scene: ViewContext, plane: FeatureSlice, frame: PlotRegion, cell: tuple[int, int], reach: float
) -> int | None:
    """Of the rows that are drawn."""
    shown = shown_rows(scene, frame.width * frame.height)
    rows = np.concatenate([scene.prepared.rows[name][places] for name, places in shown.items()])
    x, y = plane.places(rows)
    across = frame.left + (x - frame.x[0]) / (frame.x[1] - frame.x[0]) * (frame.width - 1)
    down = frame.top + (frame.y[1] - y) / (frame.y[1] - frame.y[0]) * (frame.height - 1)
    distances = np.nan_to_num(np.maximum(abs(across - cell[0]), abs(down - cell[1])), nan=np.inf)
    return int(rows[distances.argmin()]) if distances.min() <= reach else None


def _start_at(scene: ViewContext, x: Floats, y: Floats) -> dict[str, Any]:
    cut, spec = slice_of(scene), scene.run.settings.optimizer_spec
    if cut is None or not any(parameter.name == "weights" for parameter in spec.parameters):
        raise InputError(f"{spec.name} takes no starting point. Choose an optimizer that descends.")
    return {"optimizer.name": spec.name, "optimizer.init": "given"} | {
        "optimizer.weights": cut.thetas(x, y)[0].tolist()
    }
