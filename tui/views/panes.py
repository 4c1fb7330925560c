"""Every pane of a run, by name."""

import math
from collections.abc import Callable
from dataclasses import replace
from pkgutil import resolve_name

import numpy as np

from ..plots.content import PaneContent
from ..plots.text import crop
from .context import ViewContext
from .images.gallery import gallery_pane, shows_gallery
from .model.pane import model_pane
from .model.selection import fit_with_selection
from .network.reader import network_of
from .side_by_side import COMPARABLE, MAX_STRETCH, side_by_side
from .training.loss import loss_pane


def _lazy(reference: str) -> Callable[..., PaneContent]:
    """A pane that is imported when it is first drawn, since a report needs only a few."""
    return lambda *arguments: resolve_name(f"{__package__}.{reference}")(*arguments)


def _fit_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return (gallery_pane if shows_gallery(context) else fit_with_selection)(context, width, height)


def _model_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    if network := network_of(context):
        return _lazy("network.pane:network_pane")(network, width, height)
    return model_pane(context, width, height)


PANES: dict[str, Callable[[ViewContext, int, int], PaneContent]] = {
    "fit": _fit_pane,
    "attack": _lazy("evasion.pane:attack_pane"),
    "loss": loss_pane,
    "scores": _lazy("metrics.scores:scores_pane"),
    "surface": _lazy("training.surface:surface_pane"),
    "profile": _lazy("training.profile:profile_pane"),
    "norms": _lazy("training.norms:norms_pane"),
    "model": _model_pane,
    "neuron": _lazy("network.neuron:neuron_pane"),
    "gradients": _lazy("training.gradients:gradients_pane"),
    "hidden": _lazy("training.hidden_space:hidden_space_pane"),
    "weight-images": _lazy("images.weights:weight_images_pane"),
    "drawing": _lazy("images.drawing:drawing_pane"),
    "metrics": _lazy("metrics.scores:metrics_pane"),
    "roc": _lazy("metrics.roc:roc_pane"),
    "precision-recall": _lazy("metrics.roc:precision_recall_pane"),
    "residuals": _lazy("metrics.residuals:residuals_pane"),
    "loss-function": _lazy("metrics.loss_function:loss_function_pane"),
    "explain": _lazy("training.explain:explain_pane"),
    "data": _lazy("data.columns:data_pane"),
    "histogram": _lazy("data.histogram:histogram_pane"),
    "relation": _lazy("data.relation:relation_pane"),
    "rows": _lazy("data.rows:rows_pane"),
    "mean-images": _lazy("images.means:mean_images_pane"),
}
STUDY_PANES = ("study", "study-fits", "study-attack", "study-table")
"""The panes that draw a study, and not a run."""
SCORED_PANES = frozenset(
    {"fit", "scores", "metrics", "roc", "precision-recall", "residuals", "loss-function"}
)
"""The panes that use `ViewContext.result`."""


def draw(pane: str, context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw one of `PANES` in so many columns and rows. A pane of text may have more rows."""
    with np.errstate(all="ignore"):  # a diverged model is drawn as far as it can be
        if context.compared and pane in COMPARABLE:
            # How far gradients differ in size is what their comparison shows.
            stretch = math.inf if pane == "gradients" else MAX_STRETCH
            content = side_by_side(
                PANES[pane], context, width, height, max_stretch=stretch, name=pane
            )
        else:
            content = PANES[pane](context, width, height)
    rows = content.rows if content.region else tuple(crop(row, width) for row in content.rows)
    text = context.text_layout(width).text
    return replace(
        content,
        title=text(content.title),
        caption=text(content.caption),
        hint=text(content.hint),
        rows=rows,
    )
