"""The panes of the Model view, and their places."""

from fitscope.solvers.core.capabilities import (
    Ensemble,
    Generative,
    HasNeighbours,
    HasSupportVectors,
    HasTree,
)

from ..context import ViewContext
from ..fit.feature_slice import feature_slice_of
from ..tiling import (
    BORDER_COLUMNS,
    BORDER_ROWS,
    MIN_MAIN_HEIGHT,
    MIN_PLOT_HEIGHT,
    MIN_PLOT_WIDTH,
    Box,
    above,
    around_main,
    beside,
)
from .telling_terms import ranking_of
from .weights import rows_needed

LIST_WIDTH = 40
MIN_WIDTH_FOR_TWO = LIST_WIDTH + MIN_PLOT_WIDTH
MIN_WIDTH_FOR_TWO_WIDE = 110
DESCRIPTION_ROWS = 7


def model_panes(context: ViewContext) -> tuple[str, ...]:
    """Name the view's panes, with the main one first. Neighbours follow the cursor on the fit."""
    if isinstance(context.model.predictor, HasNeighbours):
        return "fit", "model", "loss"
    if context.prepared.source.image and context.model.own_weights:
        return "weight-images", "fit", "model", "loss"
    return "model", "fit", "loss"


def arrange_model(context: ViewContext, width: int, height: int) -> list[Box]:
    """Put the fit next to the model's parts, each with as much room as it can use."""
    predictor, (first, second, *_) = context.model.predictor, model_panes(context)
    alone = [Box(first, 0, 0, width, height)]
    if first == "weight-images":
        return around_main([first, second], width, height)
    if ranking_of(context):  # a fit along two of many counts would show little
        return alone
    if width < MIN_WIDTH_FOR_TWO:
        can_stack = height >= 2 * MIN_PLOT_HEIGHT
        return above(first, [second], width, height, height // 2) if can_stack else alone
    if isinstance(predictor, HasNeighbours):
        split = width - max(LIST_WIDTH - 2, width * 3 // 8)
        return beside(first, _with_loss(second, height), width, height, split)
    if isinstance(predictor, HasTree):
        if not _fit_shows_regions(context):
            return alone
        split = width * 3 // 5 if width >= MIN_WIDTH_FOR_TWO_WIDE else width // 2 + 2
        split = min(split, width - MIN_PLOT_WIDTH)
        return beside("model", _with_loss("fit", height), width, height, split)
    if isinstance(predictor, Generative):
        return around_main(["model", "fit"], width, height)
    if isinstance(predictor, Ensemble | HasSupportVectors):
        return _beside_list(width, height)
    return _arrange_weights(context, width, height)


def _with_loss(pane: str, height: int) -> list[str]:
    """Put the loss under a pane only if that pane stays large."""
    return [pane, "loss"] if height >= 2 * MIN_MAIN_HEIGHT + 4 else [pane]


def _beside_list(width: int, height: int) -> list[Box]:
    return beside(
        "model", _with_loss("fit", height), width, height, max(LIST_WIDTH, width * 2 // 5)
    )


def _arrange_weights(context: ViewContext, width: int, height: int) -> list[Box]:
    """A few weights take a strip above the fit, and many take the whole width."""
    weights = context.model.own_weights

    def needed(columns: int) -> int:
        # The notes come and go while the weights change, so the panes are sized only once.
        def measure() -> int:
            inner = columns - BORDER_COLUMNS
            return rows_needed(context, weights, inner) if weights else DESCRIPTION_ROWS

        return BORDER_ROWS + context.cached(("weight rows", columns), weights is None, measure)

    if (strip := needed(width)) <= min(height - MIN_PLOT_HEIGHT, height // 2):
        others = ["fit", "loss"] if width >= 4 * (height - strip) + 60 else ["fit"]
        return above("model", others, width, height, strip)
    if needed(LIST_WIDTH) <= height:
        return _beside_list(width, height)
    if width < MIN_WIDTH_FOR_TWO_WIDE:
        return [Box("model", 0, 0, width, height)]
    return beside("model", ["fit", "loss"], width, height, width * 3 // 5)


def _fit_shows_regions(context: ViewContext) -> bool:
    """Return whether the fit has a numeric feature on an axis, or axes that were asked for."""
    slice_ = feature_slice_of(context)
    is_numeric = (not slice_.data.columns[column].categories for column in slice_.columns)
    return bool(context.options.axes) or any(is_numeric)
