"""The settings that a click, a drag or a key on a plot changes."""

import math
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from fitscope.presets.data.loaded_data import LoadedData
from fitscope.solvers.common.data import Column, Data, Floats, Ints
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from ..plots.content import PlotRegion
from .context import ViewContext
from .fit.feature_slice import FeatureSlice, feature_slice_of, snap_to_categories
from .fit.points import shown_rows
from .training.network_plane import has_plane, plane_of
from .training.objective_slice import objective_slice_of

Action = Literal["add", "remove", "relabel", "start", "attack"]
Cells = Sequence[tuple[int, int]]
"""The cell of a click, or the cells that a drag passed through."""
Edit = dict[str, Any]

MAX_DISTANCE = 4  # in cells, from a click to the point that it acts on
SNAP_DISTANCE = 1
ERASER_RADIUS = 1.2
MAX_START_WEIGHTS = 10_000


def change_at(
    action: Action, context: ViewContext, region: PlotRegion, cells: Cells, class_index: int
) -> dict[str, Any]:
    """Return the preset keys that an action at some cells sets.

    `class_index` is the class of added points. An action that cannot be done there raises
    InputError.
    """
    x, y = _values_at(region, cells)
    if action == "start":
        return _start_at(context, x, y)
    slice_ = feature_slice_of(context)
    if not slice_.columns:
        raise InputError("This plot has no feature on its axes. Choose some with x, to edit.")
    if action == "attack":
        return _attack_at(context, slice_, region, cells)
    data = slice_.data
    if action != "remove" and not data.n_classes and len(slice_.columns) > 1:
        raise InputError("The target is not on this plot. Choose one axis with x, to edit points.")
    if action == "add":
        on_axis = snap_to_categories(y * max(data.n_classes - 1, 1), data.target)
        targets = on_axis if len(slice_.columns) == 1 else 0 * y + class_index % data.n_classes
        edits = _additions(data, slice_.rows_at(x, y), targets)
    else:
        edits = _changes(action, data, nearest_rows(context, slice_, region, cells), y[0])
    return with_edits(context.prepared.source, context.prepared.data_section["edits"], edits)


def _attack_at(
    context: ViewContext, slice_: FeatureSlice, region: PlotRegion, cells: Cells
) -> dict[str, Any]:
    """Choose a row at the cell, or else the point there if the plot gives all of its features."""
    reach = math.inf if slice_.is_partial else SNAP_DISTANCE
    rows = nearest_rows(context, slice_, region, cells, reach).tolist()
    point = [float(axis[0]) for axis in _values_at(region, cells)][: len(slice_.columns)]
    return {
        "view.pane": "attack",
        "view.select": rows or None,
        "view.query": None if rows else point,
    }


def with_edits(source: LoadedData, earlier: Sequence[Section], edits: list[Edit]) -> dict[str, Any]:
    """Return the preset keys that add some edits. Erasing all of a canvas makes it blank again."""
    if sum("remove" in edit for edit in edits) < max(len(source.data), 1):
        return {"data.edits": [*earlier, *edits]}
    if source.limits is None:
        raise InputError("That would remove every row. Keep some.")
    return {"data.edits": []}


def edits_on_blank(
    action: Action, data: Data, region: PlotRegion, cells: Cells, class_index: int
) -> list[Edit]:
    """Return the edits that an action makes to painted points that have no model yet."""
    x, y = _values_at(region, cells)
    if action == "add" and data.n_classes:
        return _additions(data, np.column_stack([x, y]), 0 * y + class_index % data.n_classes)
    if action == "add":
        return _additions(data, x[:, None], y)
    positions = np.column_stack([data.X, data.y]).T
    rows = _near(positions[0], positions[1], region, cells, MAX_DISTANCE)
    return _changes(action, data, rows, y[0])


def nearest_rows(
    context: ViewContext,
    slice_: FeatureSlice,
    region: PlotRegion,
    cells: Cells,
    max_distance: float = MAX_DISTANCE,
) -> Ints:
    """Find the drawn row that is nearest to one cell, or every drawn row along a drag."""
    shown = shown_rows(context, region.width * region.height)
    rows = np.concatenate([context.prepared.rows[name][at] for name, at in shown.items()])
    return np.asarray(rows[_near(*slice_.positions(rows), region, cells, max_distance)], np.int64)


def _near(x: Floats, y: Floats, region: PlotRegion, cells: Cells, max_distance: float) -> Ints:
    across = region.left + (x - region.x[0]) / (region.x[1] - region.x[0]) * (region.width - 1)
    down = region.top + (region.y[1] - y) / (region.y[1] - region.y[0]) * (region.height - 1)
    columns, rows = np.array(cells).T[:, :, None]
    distances = np.nan_to_num(np.maximum(abs(across - columns), abs(down - rows)), nan=np.inf)
    if len(cells) > 1:  # a cell is about twice as tall as it is wide
        return np.flatnonzero(
            (
                (abs(across - columns) <= ERASER_RADIUS) & (abs(down - rows) <= ERASER_RADIUS / 2)
            ).any(0)
        )
    nearest = np.argsort(distances[0], kind="stable")[:1]
    return np.compress(distances[0, nearest] <= max_distance, nearest)


def _values_at(region: PlotRegion, cells: Cells) -> tuple[Floats, Floats]:
    """Return x and y at each cell, rounded to a hundredth of a cell so that presets stay short."""
    x, y = np.array([region.value_at(*cell) for cell in cells]).T
    sizes = (region.x[1] - region.x[0]) / region.width, (region.y[1] - region.y[0]) / region.height
    x, y = (
        np.array([round(value, 2 - int(np.floor(np.log10(size)))) + 0.0 for value in axis.tolist()])
        for axis, size in zip((x, y), sizes, strict=True)
    )
    return x, y


def _additions(data: Data, rows: Floats, targets: Floats) -> list[Edit]:
    return [
        {
            "add": {c.name: _preset_value(v, c) for c, v in zip(data.columns, row, strict=True)},
            "target": _preset_value(target, data.target),
        }
        for row, target in zip(rows, targets, strict=True)
    ]


def _changes(action: Action, data: Data, rows: Ints, height: float) -> list[Edit]:
    if not len(rows):
        raise InputError("There is no point near the cursor. Move it onto one.")
    if action == "remove":  # from the last, so that the numbers of the others hold
        return [{"remove": row} for row in sorted(rows.tolist(), reverse=True)]
    value = (data.y[rows[0]] + 1) % data.n_classes if data.n_classes else height
    return [{"relabel": int(rows[0]), "target": _preset_value(value, data.target)}]


def _preset_value(value: float, column: Column) -> str | float:
    return column.categories[int(value)] if column.categories else float(value)


def _start_at(context: ViewContext, x: Floats, y: Floats) -> dict[str, Any]:
    """Return the keys that start the optimizer from a point on the surface."""
    settings = context.run.settings
    spec = settings.optimizer_spec
    if has_plane(context):
        theta = _network_start(context, x[0], y[0])
    else:
        slice_ = objective_slice_of(context)
        theta = slice_.thetas(x, y)[0].tolist() if slice_ else []
    if not theta or not any(parameter.name == "weights" for parameter in spec.parameters):
        raise InputError(f"{spec.name} takes no starting point. Choose an iterative optimizer.")
    # Naming the optimizer would drop what `auto` chose with it, such as a network's batches.
    kept = {
        key: settings.optimizer[key]
        for key in settings.model_spec.auto_keys
        if key in settings.optimizer
    }
    keys = {"name": spec.name, **kept, "init": "given", "weights": theta}
    return {f"optimizer.{key}": value for key, value in keys.items()}


def _network_start(context: ViewContext, x: float, y: float) -> list[float]:
    plane = plane_of(context)
    if (size := plane.basis.shape[1]) > MAX_START_WEIGHTS:
        raise InputError(
            f"A start here would write {size:,} weights into the settings, and the limit is "
            f"{MAX_START_WEIGHTS:,}. Press R for another random start, or use a smaller network."
        )
    return [float(f"{weight:.6g}") for weight in plane.theta_at(x, y)]
