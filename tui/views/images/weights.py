"""The weight images pane: a linear model's weights, or a first layer's, where their pixels lie."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import count, number
from fitscope.solvers.core.capabilities import HasLayers, Linear

from ...plots.content import Item, PaneContent
from ...plots.text_layout import notice
from ..context import ViewContext
from ..formatting import class_label
from .image_chart import ImageChart
from .pixels import as_image, pixel_range, without_images
from .tiles import draw_tiles

TITLE = "Weight images"
SATURATED = 0.995  # the quantile of the weights' sizes that gets the full colour
FAR_PAST = 2
LEGEND_CELLS = 17


def weight_images_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw an image for each class or unit, all on one scale. Items are the network diagram's."""
    if context.prepared.source.image is None:
        return without_images(context, TITLE, width, height)
    weights = input_weights(context)
    if problem := _problem(context, weights):
        return notice(TITLE, problem, context.text_layout(width), height)
    assert weights is not None
    images = np.array([as_image(context, each) for each in weights])
    limit, is_clipped = _colour_limit(images, pixel_range(context).varies)
    is_network = isinstance(context.model.predictor, HasLayers)
    layer: Item = (1,) if is_network else ()
    title, labels = _names(context, len(images))

    chart = ImageChart(context.options.terminal, width, height)
    tiles = draw_tiles(chart, context, images / limit, labels, "signed", layer, height - 1)
    _draw_legend(chart, context, limit, height - 1)
    n_others = weights.shape[1] - images[0].size
    notes = [
        *tiles.notes,
        *["every weight is 0"] * (not images.any()),
        *["rarely lit pixels are clipped"] * is_clipped,
        *[f"{count(n_others, 'other term')} not drawn"] * (n_others > 0),
    ]
    content = chart.render(title, " · ".join(notes))
    return replace(content, items=tiles.items, moves=tiles.moves, targets=tiles.targets)


def has_weight_images(context: ViewContext) -> bool:
    return bool(context.prepared.source.image) and not _problem(context, input_weights(context))


def _colour_limit(images: Floats, varies: NDArray[np.bool_]) -> tuple[float, bool]:
    """Return the weight that gets the full colour, and whether the other pixels' go far past it.

    Without a penalty, a pixel that is lit in a few rows gets a huge weight, which decides little.
    """
    sizes = np.abs(images)
    counted = sizes[:, varies] if sizes[:, varies].any() else sizes
    limit = float(np.quantile(counted[counted > 0], SATURATED)) if counted.any() else 1.0
    return limit, bool(sizes[:, ~varies].max(initial=0) > FAR_PAST * limit)


def input_weights(context: ViewContext) -> Floats | None:
    """Return classes or units by inputs."""
    predictor = context.model.predictor
    if isinstance(predictor, HasLayers):
        return predictor.layers()[0].weights.T
    weights = predictor.weights() if isinstance(predictor, Linear) else None
    return weights.coefficients if weights else None


def _problem(context: ViewContext, weights: Floats | None) -> str:
    if weights is None:
        return (
            f"This {context.model.settings.model_spec.name} model has no weight for each pixel. "
            "Choose logistic, linear, linear-svm, svm with a linear kernel, or mlp."
        )
    if not np.isfinite(weights).all():
        return "The run diverged, so its weights are not numbers. Lower the learning rate."
    if as_image(context, weights[0]) is None:
        return "No input of this model is a plain pixel. Remove model.inputs."
    return ""


def _names(context: ViewContext, n_images: int) -> tuple[str, list[str]]:
    """Return the title, and a label for each image."""
    model, target = context.model, context.model.target
    if isinstance(model.predictor, HasLayers) and len(model.predictor.layers()) > 1:
        labels = [f"unit {unit}" for unit in range(1, n_images + 1)]
        return f"The weights of the first layer's {count(n_images, 'unit')}", labels
    if not target.categories:
        return "The weight of each pixel", [target.name]
    names = [class_label(int(code), target) for code in model.trained_classes]
    if n_images == 1:
        return f"The weight of each pixel, for {names[-1]} against {names[0]}", [names[-1]]
    return "The weight of each pixel, for each class", names


def _draw_legend(chart: ImageChart, context: ViewContext, limit: float, row: int) -> None:
    low, high = f"-{number(limit, 2)}", f"+{number(limit, 2)}"
    if chart.width >= 60:
        low, high = f"a pixel lowers the sum  {low}", f"{high}  raises it"
    left = max((chart.width - len(low) - len(high) - LEGEND_CELLS - 2) // 2, 0)
    chart.text(left, row, low, context.palette.muted)
    ramp = np.linspace(-1, 1, LEGEND_CELLS)[None]
    chart.image(left + len(low) + 1, row, ramp, (2, LEGEND_CELLS), "signed")
    chart.text(left + len(low) + LEGEND_CELLS + 2, row, high, context.palette.muted)
