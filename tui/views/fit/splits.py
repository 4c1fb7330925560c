"""A tree's splits, as straight lines over two columns."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasTree

from ...plots.chart import Chart
from ..context import ViewContext
from .crowding import Mask, cells_under, segments
from .feature_slice import FeatureSlice

MAX_NODES = 400
MIN_ROWS_FOR_EVERY_SPLIT = 24


@dataclass(frozen=True, eq=False)
class Splits:
    """Segments, each as its two ends in x and then its two ends in y."""

    every: Floats
    between_classes: Floats
    """The parts of them at which the prediction changes."""

    def cells(self, chart: Chart) -> Mask:
        """Mask the cells that the strongly drawn segments pass through."""
        ends = self.every if self._are_few(chart) else self.between_classes
        # A segment may be twice as long as the plot, since the outer boxes reach beyond it.
        along = np.linspace(ends[..., 0], ends[..., 1], 2 * max(chart.columns, chart.rows) + 2)
        return cells_under(chart, along[..., 0].ravel(), along[..., 1].ravel())

    def draw(self, chart: Chart) -> None:
        """Rule a few splits. Of many, which would run together, stress the boxes that they make."""
        palette = chart.palette
        if self._are_few(chart):
            chart.line(*_line(self.every), palette.strong, ruled=True)
            return
        if chart.rows >= MIN_ROWS_FOR_EVERY_SPLIT:
            chart.line(*_line(self.every), palette.faint)
        chart.line(*_line(self.between_classes), palette.strong)

    def _are_few(self, chart: Chart) -> bool:
        return len(self.every) <= min(chart.rows, chart.columns // 4)


def splits_of(chart: Chart, context: ViewContext, slice_: FeatureSlice) -> Splits | None:
    """Return the model's splits, if it is a small tree and they are straight on these axes."""
    tree, preprocessor = context.model.predictor, context.model.preprocessor
    if not isinstance(tree, HasTree) or preprocessor.degree > 1:
        return None
    if any(slice_.data.columns[column].categories for column in slice_.columns):
        return None
    fixed_values = preprocessor.design(slice_.fixed_values[None, :])[0]
    whole = np.array([chart.x.value(np.array([-0.5, 1.5])), chart.y.value(np.array([-0.5, 1.5]))])
    boxes, lines, leaves = [(0, whole)], [], []
    for index, box in boxes:
        node = tree.node(index)
        if (split := node.split) is None:
            leaves.append(box)
            continue
        if len(boxes) > MAX_NODES:
            return None
        column = preprocessor.sources[split.term][0]
        if split.threshold is None:
            code = fixed_values[split.term]
            boxes += [(node.children[i], box) for i, to in enumerate(split.branches) if code in to]
        elif column not in slice_.columns:
            boxes.append((node.children[int(fixed_values[split.term] > split.threshold)], box))
        else:
            axis = slice_.columns.index(column)
            at = np.clip(preprocessor.unscale(split.term, split.threshold), *box[axis])
            below, above, line = box.copy(), box.copy(), box.copy()
            below[axis, 1] = above[axis, 0] = line[axis] = at
            boxes += zip(node.children, (below, above), strict=True)
            lines.append(line)
    every = np.reshape(lines, (-1, 2, 2))
    if not lines or not leaves:
        return Splits(every, every)
    corners = np.array(leaves)
    predicted = context.model.predict_encoded(slice_.rows_at(*corners.mean(axis=2).T)).values
    return Splits(every, _shared_sides(corners, predicted))


def _shared_sides(boxes: Floats, predicted: Floats) -> Floats:
    """Return the segments along which two boxes with different predictions touch."""
    low = np.maximum(boxes[:, None, :, 0], boxes[None, :, :, 0])
    high = np.minimum(boxes[:, None, :, 1], boxes[None, :, :, 1])
    touch = (low <= high).all(axis=2) & (low < high).any(axis=2) & (predicted[:, None] < predicted)
    return np.stack([low[touch], high[touch]], axis=2)


def _line(ends: Floats) -> tuple[Floats, Floats]:
    return segments(*ends[:, 0].T), segments(*ends[:, 1].T)
