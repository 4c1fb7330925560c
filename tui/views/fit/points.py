"""The data's rows as points: solid for training, and hollow for validation."""

from typing import Literal

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.core.capabilities import HasSampleWeights, HasSupportVectors

from ...plots.chart import Chart
from ..context import ViewContext
from ..sampling import sample_rows
from .feature_slice import FeatureSlice

CELLS_PER_POINT = 3  # more would hide the model
MAX_NAMED_CLASSES = 8


def shown_rows(context: ViewContext, cells: int) -> dict[str, Ints]:
    """Choose the rows to draw in so many cells, as positions in each set."""
    rows, total = context.prepared.rows, len(context.prepared.source.data)
    fraction = max(300, cells // CELLS_PER_POINT) / total
    sizes = {name: len(rows[name]) for name in ("validation", "train")}
    return {name: sample_rows(size, int(fraction * size) + 1) for name, size in sizes.items()}


def named_classes(slice_: FeatureSlice) -> tuple[str, ...]:
    """Return the classes that the legend names."""
    return slice_.data.target.categories[:MAX_NAMED_CLASSES]


def draw_points(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> None:
    """Draw the rows on a slice, and mark support vectors or heavily weighted rows."""
    palette, data = context.palette, slice_.data
    shown = shown_rows(context, chart.rows * chart.columns)
    for code, name in enumerate(named_classes(slice_)):
        chart.add_legend(palette.marker(code), palette.colour(code), name)

    def draw(rows: Ints, kind: Literal["light", "held out", "plain", "marked"]) -> None:
        x, y = slice_.positions(rows)
        groups = data.y[rows].astype(np.int64) if data.n_classes else np.zeros(len(rows), np.int64)
        visible = chart.majority(x, y, groups)
        x, y, groups = x[visible], y[visible], groups[visible]
        for code in np.unique(groups).tolist():
            hollow = kind == "held out"
            marker = (
                palette.symbol("·", ".") if kind == "light" else palette.marker(code, hollow=hollow)
            )
            colour = code if data.n_classes else int(hollow)
            style = palette.highlight(colour) if kind == "marked" else palette.colour(colour)
            chart.points(x[groups == code], y[groups == code], marker, style)

    train, positions = context.prepared.rows["train"], shown["train"]
    held_out = context.prepared.rows["validation"][shown["validation"]]
    light, marked, marked_label = _emphasis(context, len(train))
    draw(train[positions[light[positions]]], "light")
    draw(held_out, "held out")
    draw(train[positions[~light[positions]]], "plain")
    draw(train[positions[marked[positions]]], "marked")

    if not data.n_classes:
        chart.add_legend(palette.marker(0), palette.colour(0), "train")
    if marked_label:
        chart.add_legend(palette.marker(0), palette.highlight(0), marked_label)
    if len(held_out):
        style = palette.muted if data.n_classes else palette.colour(1)
        chart.add_legend(palette.marker(0, hollow=True), style, "validation")
    if len(positions) < len(train):
        chart.add_legend("", "", f"{len(positions) + len(held_out):,} of {len(data):,} rows")


def predicted_points(context: ViewContext, cells: int) -> dict[str, tuple[Floats, Floats]]:
    """Return the actual and predicted targets of each set's drawn rows."""

    def pair(name: str, rows: Ints) -> tuple[Floats, Floats]:
        data = context.prepared.sets[name]
        return data.y[rows], context.predict(f"shown {name}", cells, lambda: data.X[rows]).values

    shown = reversed(shown_rows(context, cells).items())
    return {name: pair(name, rows) for name, rows in shown if len(rows)}


def draw_sets(chart: Chart, sets: dict[str, tuple[Floats, Floats]]) -> None:
    """Draw the x and y of each set, with training first."""
    for index, (name, (x, y)) in enumerate(sets.items()):
        marker = chart.palette.marker(0, hollow=index > 0)
        chart.points(x, y, marker, chart.palette.colour(index), name)


def _emphasis(context: ViewContext, n_samples: int) -> tuple[np.ndarray, np.ndarray, str]:
    """Return masks of the least and most influential training rows, and a label for those."""
    light, marked = np.zeros(n_samples, bool), np.zeros(n_samples, bool)
    if isinstance(predictor := context.model.predictor, HasSupportVectors):
        marked[predictor.support().rows] = True
        return light, marked, "support"
    if isinstance(stepper := context.run.stepper, HasSampleWeights):
        weights = stepper.row_weights()
        return weights < 0.5 * weights.mean(), weights > 1.5 * weights.mean(), "heavy"
    return light, marked, ""
