"""The rows of the data on a fit: solid for training, hollow when held out."""

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.core.capabilities import HasSampleWeights, HasSupportVectors

from ...plots.chart import Chart
from ..context import ViewContext, sample
from .feature_slice import FeatureSlice

CELLS_A_POINT = 3  # more would hide the model
MOST_NAMED_CLASSES = 8


def shown_rows(scene: ViewContext, cells: int) -> dict[str, Ints]:
    """For the training and the validation set, positions in it. Large data is thinned."""
    rows, total = scene.prepared.rows, len(scene.prepared.source.data)
    fraction = max(300, cells // CELLS_A_POINT) / total
    sizes = {name: len(rows[name]) for name in ("validation", "train")}
    return {name: sample(size, int(fraction * size) + 1) for name, size in sizes.items()}


def named_classes(plane: FeatureSlice) -> tuple[str, ...]:
    return plane.data.target.categories[:MOST_NAMED_CLASSES]


def draw_points(chart: Chart, scene: ViewContext, plane: FeatureSlice) -> None:
    palette, data = scene.palette, plane.data
    shown = shown_rows(scene, chart.rows * chart.columns)
    for code, name in enumerate(named_classes(plane)):
        chart.key(palette.marker(code), palette.colour(code), name)

    def draw(rows: Ints, terminal: str) -> None:
        x, y = plane.places(rows)
        groups = data.y[rows].astype(np.int64) if data.n_classes else np.zeros(len(rows), np.int64)
        seen = chart.majority(x, y, groups)
        x, y, groups = x[seen], y[seen], groups[seen]
        for code in np.unique(groups).tolist():
            hollow = terminal == "held out"
            marker = (
                palette.symbol("·", ".")
                if terminal == "light"
                else palette.marker(code, hollow=hollow)
            )
            colour = code if data.n_classes else int(hollow)
            style = palette.highlight(colour) if terminal == "marked" else palette.colour(colour)
            chart.points(x[groups == code], y[groups == code], marker, style)

    train, positions = scene.prepared.rows["train"], shown["train"]
    held_out = scene.prepared.rows["validation"][shown["validation"]]
    light, marked, meaning = _emphasis(scene, len(train))
    draw(train[positions[light[positions]]], "light")
    draw(held_out, "held out")
    draw(train[positions[~light[positions]]], "plain")
    draw(train[positions[marked[positions]]], "marked")

    if not data.n_classes:
        chart.key(palette.marker(0), palette.colour(0), "train")
    if meaning:
        chart.key(palette.marker(0), palette.highlight(0), meaning)
    if len(held_out):
        style = palette.muted if data.n_classes else palette.colour(1)
        chart.key(palette.marker(0, hollow=True), style, "validation")
    if len(positions) < len(train):
        chart.key("", "", f"{len(positions) + len(held_out):,} of {len(data):,} rows")


def predicted_points(scene: ViewContext, cells: int) -> dict[str, tuple[Floats, Floats]]:
    """For each set, the actual and the predicted target of the rows that are drawn."""

    def pair(name: str, rows: Ints) -> tuple[Floats, Floats]:
        data = scene.prepared.sets[name]
        return data.y[rows], scene.predicted(f"shown {name}", cells, lambda: data.X[rows]).values

    shown = reversed(shown_rows(scene, cells).items())
    return {name: pair(name, rows) for name, rows in shown if len(rows)}


def draw_sets(chart: Chart, sets: dict[str, tuple[Floats, Floats]]) -> None:
    for index, (name, (x, y)) in enumerate(sets.items()):
        marker = chart.palette.marker(0, hollow=index > 0)
        chart.points(x, y, marker, chart.palette.colour(index), name)


def _emphasis(scene: ViewContext, rows: int) -> tuple[np.ndarray, np.ndarray, str]:
    """The training rows that matter little and those that matter most, and what that means."""
    light, marked = np.zeros(rows, bool), np.zeros(rows, bool)
    if isinstance(predictor := scene.model.predictor, HasSupportVectors):
        marked[predictor.support().rows] = True
        return light, marked, "support"
    if isinstance(stepper := scene.run.stepper, HasSampleWeights):
        weights = stepper.row_weights()
        return weights < 0.5 * weights.mean(), weights > 1.5 * weights.mean(), "heavy"
    return light, marked, ""
