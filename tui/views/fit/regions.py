"""A model over two columns: shaded regions, with its boundary, margins or cuts."""

import math

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin, HasTree
from fitscope.solvers.core.contract import Prediction

from ...plots.chart import Chart
from ...plots.grids import edges, resampled
from ...plots.palette import DEPTHS
from ..context import ViewContext
from .feature_slice import FeatureSlice

MOST_GRID_CELLS = 1_000_000  # points times terms
MOST_CUTS = 400
BANDS = 8


def draw_regions(chart: Chart, scene: ViewContext, plane: FeatureSlice) -> None:
    prediction, shape = _on_grid(chart, scene, plane)
    palette, predictor = scene.palette, scene.model.predictor
    codes, beliefs = _beliefs(prediction, scene)
    beliefs = beliefs.reshape(-1, *shape)
    ranked = resampled(beliefs, chart.rows, chart.columns)
    margins = prediction.scores is not None and isinstance(predictor, HasMargin)
    if margins:
        assert prediction.scores is not None and isinstance(predictor, HasMargin)
        scores = np.abs(resampled(prediction.scores.reshape(shape), chart.rows, chart.columns))
        depth = (scores >= predictor.margin()) * (DEPTHS - 1)
    else:
        lead = np.diff(np.sort(ranked, axis=0)[-2:], axis=0).sum(axis=0) + (len(ranked) == 1)
        depth = np.clip(lead * DEPTHS, 0, DEPTHS - 1).astype(np.int64)
    shades = [palette.region(code, level) for code in codes for level in range(DEPTHS)]
    chart.shade(ranked.argmax(axis=0) * DEPTHS + depth, shades)

    if margins:
        assert prediction.scores is not None and isinstance(predictor, HasMargin)
        fine = resampled(prediction.scores.reshape(shape), *chart.dot_shape) / predictor.margin()
        down, across = np.indices(fine.shape)
        lines = edges(np.digitize(fine, (-1, 1))) & ((down + across) % 2 == 0)
        chart.dots(lines, palette.muted)
    if not _draw_cuts(chart, scene, plane):
        chart.dots(edges(resampled(beliefs, *chart.dot_shape).argmax(axis=0)), palette.strong)


def draw_heights(chart: Chart, scene: ViewContext, plane: FeatureSlice) -> None:
    """A predicted number, as contours."""
    prediction, shape = _on_grid(chart, scene, plane)
    target = plane.axes[-1]
    heights = target.fraction(prediction.values).reshape(shape)

    def bands(rows: int, columns: int) -> np.ndarray:
        return np.clip(resampled(heights, rows, columns) * BANDS, 0, BANDS - 1).astype(np.int64)

    shades = [scene.palette.heat(band / (BANDS - 1)) for band in range(BANDS)]
    chart.shade(bands(chart.rows, chart.columns), shades)
    if not _draw_cuts(chart, scene, plane):
        step = number((target.high - target.low) / BANDS, 2)
        chart.dots(edges(bands(*chart.dot_shape)), scene.palette.muted, f"every {step}")


def _on_grid(
    chart: Chart, scene: ViewContext, plane: FeatureSlice
) -> tuple[Prediction, tuple[int, int]]:
    rows, columns = 2 * chart.rows, chart.columns
    width = len(scene.model.preprocessor.terms) + plane.data.n_classes
    coarser = max(1, math.sqrt(rows * columns * width / MOST_GRID_CELLS))
    shape = max(4, int(rows / coarser)), max(4, int(columns / coarser))

    def grid() -> Floats:
        return plane.rows_at(*(axis.ravel() for axis in np.meshgrid(*chart.grid(*shape))))

    return scene.predicted("grid", (plane, chart.rows, chart.columns), grid), shape


def _beliefs(prediction: Prediction, scene: ViewContext) -> tuple[list[int], Floats]:
    """The classes on the grid, and for each a smooth field that is highest where it is chosen."""
    threshold = scene.model.settings.model["threshold"]
    if prediction.probabilities is not None and prediction.probabilities.shape[1] == 2:
        chance = prediction.probabilities[:, 1]
    elif prediction.scores is not None:
        chance = 0.5 + 0.5 * np.tanh(prediction.scores / 2)
    else:
        codes = np.unique(prediction.values).astype(np.int64)
        if prediction.probabilities is not None:
            return codes.tolist(), prediction.probabilities.T[codes]
        return codes.tolist(), (prediction.values == codes[:, None]).astype(np.float64)
    # The nudge settles a tie as the model did, and keeps rounding from drawing edges in it.
    lead = chance - threshold + 1e-9 * (2 * prediction.values - 1)
    return [0, 1], np.array([-lead, lead])


def _draw_cuts(chart: Chart, scene: ViewContext, plane: FeatureSlice) -> bool:
    """A tree's cuts, where they can be placed exactly: on plain numeric columns."""
    tree, preprocessor = scene.model.predictor, scene.model.preprocessor
    if not isinstance(tree, HasTree) or preprocessor.degree > 1:
        return False
    if any(plane.data.columns[column].categories for column in plane.columns):
        return False
    held = preprocessor.design(plane.held[None, :])[0]
    boxes = [(0, np.array([[chart.x.low, chart.x.high], [chart.y.low, chart.y.high]]))]
    ends: list[list[float]] = [[], []]
    for index, box in boxes:
        node = tree.node(index)
        if (split := node.split) is None:
            continue
        if len(boxes) > MOST_CUTS:
            return False
        column = preprocessor.sources[split.term][0]
        if split.threshold is None:
            taken = [i for i, codes in enumerate(split.branches) if held[split.term] in codes]
            boxes += [(node.children[i], box) for i in taken]
        elif column not in plane.columns:
            boxes.append((node.children[int(held[split.term] > split.threshold)], box))
        else:
            axis, at = (
                plane.columns.index(column),
                preprocessor.unscale(split.term, split.threshold),
            )
            below, above = box.copy(), box.copy()
            below[axis, 1] = above[axis, 0] = at
            boxes += zip(node.children, (below, above), strict=True)
            ends[axis] += [at, at, math.nan]
            ends[1 - axis] += [*box[1 - axis], math.nan]
    chart.line(ends[0], ends[1], scene.palette.strong)
    return True
