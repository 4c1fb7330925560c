"""A model over two columns: shaded regions or contours, with its boundary, margins or splits."""

import math

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number
from fitscope.solvers.core.capabilities import HasMargin, HasTree
from fitscope.solvers.core.contract import Prediction

from ...plots.chart import Chart
from ...plots.grids import resampled
from ...plots.palette import DEPTHS
from ..context import ViewContext
from .feature_slice import FeatureSlice

MAX_GRID_CELLS = 1_000_000  # points times terms
MAX_SPLITS = 400
BANDS = 8


def draw_regions(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> None:
    """Shade each class's region, more deeply where the model is more confident."""
    prediction, shape = _on_grid(chart, context, slice_)
    palette, predictor = context.palette, context.model.predictor
    codes, class_scores = _class_scores(prediction, context)
    class_scores = class_scores.reshape(-1, *shape)
    ranked = resampled(class_scores, *chart.pixel_shape)
    margins = prediction.scores is not None and isinstance(predictor, HasMargin)
    if margins:
        assert prediction.scores is not None and isinstance(predictor, HasMargin)
        scores = np.abs(resampled(prediction.scores.reshape(shape), *chart.pixel_shape))
        depth = (scores >= predictor.margin()) * (DEPTHS - 1)
    else:
        advantage = np.diff(np.sort(ranked, axis=0)[-2:], axis=0).sum(axis=0) + (len(ranked) == 1)
        depth = np.clip(advantage * DEPTHS, 0, DEPTHS - 1).astype(np.int64)
    shades = [palette.region(code, level) for code in codes for level in range(DEPTHS)]
    chart.shade(ranked.argmax(axis=0) * DEPTHS + depth, shades)

    if margins:
        assert prediction.scores is not None and isinstance(predictor, HasMargin)
        field = prediction.scores.reshape(shape) / predictor.margin()
        chart.contours(field, (-1, 1), palette.muted, dashed=True)
    if not _draw_splits(chart, context, slice_):
        chart.boundaries(class_scores, palette.strong)


def draw_contours(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> None:
    """Shade a regression's predictions in bands."""
    prediction, shape = _on_grid(chart, context, slice_)
    target = slice_.axes[-1]
    heights = target.fraction(prediction.values).reshape(shape)

    def bands(rows: int, columns: int) -> np.ndarray:
        return np.clip(resampled(heights, rows, columns) * BANDS, 0, BANDS - 1).astype(np.int64)

    shades = [context.palette.heat(band / (BANDS - 1)) for band in range(BANDS)]
    chart.shade(bands(*chart.pixel_shape), shades)
    if not _draw_splits(chart, context, slice_):
        step = number((target.high - target.low) / BANDS, 2)
        chart.contours(heights * BANDS, range(1, BANDS), context.palette.muted, f"every {step}")


def _on_grid(
    chart: Chart, context: ViewContext, slice_: FeatureSlice
) -> tuple[Prediction, tuple[int, int]]:
    """Predict a grid over the chart, which is coarser for a model with many terms."""
    rows, columns = 2 * chart.rows, chart.columns
    n_values = len(context.model.preprocessor.terms) + slice_.data.n_classes
    coarser = max(1, math.sqrt(rows * columns * n_values / MAX_GRID_CELLS))
    shape = max(4, int(rows / coarser)), max(4, int(columns / coarser))

    def grid() -> Floats:
        return slice_.rows_at(*(axis.ravel() for axis in np.meshgrid(*chart.grid(*shape))))

    return context.predict("grid", (slice_, chart.rows, chart.columns), grid), shape


def _class_scores(prediction: Prediction, context: ViewContext) -> tuple[list[int], Floats]:
    """Return the classes on the grid, each with a smooth score that peaks in its region."""
    threshold = context.model.settings.threshold
    if prediction.probabilities is not None and prediction.probabilities.shape[1] == 2:
        probability = prediction.probabilities[:, 1]
    elif prediction.scores is not None:
        probability = 0.5 + 0.5 * np.tanh(prediction.scores / 2)
    else:
        codes = np.unique(prediction.values).astype(np.int64)
        if prediction.probabilities is not None:
            return codes.tolist(), prediction.probabilities.T[codes]
        return codes.tolist(), (prediction.values == codes[:, None]).astype(np.float64)
    # The small offset breaks a tie as the model did, so that rounding draws no edges in it.
    advantage = probability - threshold + 1e-9 * (2 * prediction.values - 1)
    return [0, 1], np.array([-advantage, advantage])


def _draw_splits(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> bool:
    """Draw a tree's splits and return True, if they are straight lines on these axes."""
    tree, preprocessor = context.model.predictor, context.model.preprocessor
    if not isinstance(tree, HasTree) or preprocessor.degree > 1:
        return False
    if any(slice_.data.columns[column].categories for column in slice_.columns):
        return False
    fixed_values = preprocessor.design(slice_.fixed_values[None, :])[0]
    boxes = [(0, np.array([[chart.x.low, chart.x.high], [chart.y.low, chart.y.high]]))]
    ends: list[list[float]] = [[], []]
    for index, box in boxes:
        node = tree.node(index)
        if (split := node.split) is None:
            continue
        if len(boxes) > MAX_SPLITS:
            return False
        column = preprocessor.sources[split.term][0]
        if split.threshold is None:
            taken = [
                i for i, codes in enumerate(split.branches) if fixed_values[split.term] in codes
            ]
            boxes += [(node.children[i], box) for i in taken]
        elif column not in slice_.columns:
            boxes.append((node.children[int(fixed_values[split.term] > split.threshold)], box))
        else:
            axis, at = (
                slice_.columns.index(column),
                preprocessor.unscale(split.term, split.threshold),
            )
            below, above = box.copy(), box.copy()
            below[axis, 1] = above[axis, 0] = at
            boxes += zip(node.children, (below, above), strict=True)
            ends[axis] += [at, at, math.nan]
            ends[1 - axis] += [*box[1 - axis], math.nan]
    chart.line(ends[0], ends[1], context.palette.strong)
    return True
