"""Every pane of a run, by name."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..plots.content import PaneContent
from ..plots.text import crop
from .context import ViewContext
from .data.columns import data_pane
from .data.histogram import histogram_pane
from .data.relation import relation_pane
from .data.rows import rows_pane
from .images.drawing import drawing_pane
from .images.gallery import gallery_pane, shows_gallery
from .images.means import mean_images_pane
from .images.weights import weight_images_pane
from .metrics.loss_function import loss_function_pane
from .metrics.residuals import residuals_pane
from .metrics.roc import precision_recall_pane, roc_pane
from .metrics.scores import metrics_pane, scores_pane
from .model.pane import model_pane
from .model.selection import fit_with_selection
from .network.neuron import neuron_pane
from .network.pane import network_pane
from .network.reader import network_of
from .side_by_side import COMPARABLE, MAX_STRETCH, side_by_side
from .training.explain import explain_pane
from .training.gradients import gradients_pane
from .training.hidden_space import hidden_space_pane
from .training.loss import loss_pane
from .training.norms import norms_pane
from .training.profile import profile_pane
from .training.surface import surface_pane


def _fit_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    return (gallery_pane if shows_gallery(context) else fit_with_selection)(context, width, height)


def _model_pane(context: ViewContext, width: int, height: int) -> PaneContent:
    if network := network_of(context):
        return network_pane(network, width, height)
    return model_pane(context, width, height)


PANES: dict[str, Callable[[ViewContext, int, int], PaneContent]] = {
    "fit": _fit_pane,
    "loss": loss_pane,
    "scores": scores_pane,
    "surface": surface_pane,
    "profile": profile_pane,
    "norms": norms_pane,
    "model": _model_pane,
    "neuron": neuron_pane,
    "gradients": gradients_pane,
    "hidden": hidden_space_pane,
    "weight-images": weight_images_pane,
    "drawing": drawing_pane,
    "metrics": metrics_pane,
    "roc": roc_pane,
    "precision-recall": precision_recall_pane,
    "residuals": residuals_pane,
    "loss-function": loss_function_pane,
    "explain": explain_pane,
    "data": data_pane,
    "histogram": histogram_pane,
    "relation": relation_pane,
    "rows": rows_pane,
    "mean-images": mean_images_pane,
}
STUDY_PANES = ("study", "study-fits", "study-table")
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
            content = side_by_side(PANES[pane], context, width, height, max_stretch=stretch)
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
