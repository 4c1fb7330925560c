"""The mean images pane: what each class looks like on average."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

from ...plots.content import PaneContent
from ..context import ViewContext
from ..formatting import class_label
from .image_chart import ImageChart
from .pixels import pixel_range, without_images
from .tiles import draw_tiles

N_GROUPS = 5  # of a numeric target
FIRST_ITEM = 0
"""Begins its items. The Data view's other panes read that as the first column."""


def mean_images_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw the mean training image of each class, or of each range of a numeric target."""
    if context.prepared.source.image is None:
        return without_images(context, "Mean images", width, height)
    images, labels = context.cached("mean images", None, lambda: _means(context))
    tone = pixel_range(context).tone()
    chart = ImageChart(context.options.terminal, width, height)
    tiles = draw_tiles(chart, context, images, labels, tone, (FIRST_ITEM,), height)
    title = f"Mean image by {context.model.target.name}"
    content = chart.render(title, " · ".join(tiles.notes))
    return replace(content, items=tiles.items, moves=tiles.moves, targets=tiles.targets)


def _means(context: ViewContext) -> tuple[Floats, list[str]]:
    train, pixels = context.prepared.train, pixel_range(context)
    groups = train.y
    if not train.n_classes:
        edges = np.quantile(train.y, np.arange(1, N_GROUPS) / N_GROUPS)
        groups = np.searchsorted(edges, train.y).astype(np.float64)
    images, labels = [], []
    for group in np.unique(groups):
        rows = groups == group
        images.append(pixels.ink(train.X[rows]).mean(axis=0))
        ends = dict.fromkeys(number(end(train.y[rows]), 3) for end in (np.min, np.max))
        labels.append(
            class_label(int(group), train.target) if train.n_classes else " to ".join(ends)
        )
    return np.array(images), labels
