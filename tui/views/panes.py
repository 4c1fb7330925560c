"""Every pane of a run, by name."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..plots.content import PaneContent
from ..plots.text import crop
from .context import ViewContext
from .data import data_pane
from .fit.pane import fit_pane
from .metrics.residuals import residuals_pane
from .metrics.roc import precision_recall_pane, roc_pane
from .metrics.scores import metrics_pane, scores_pane
from .model.pane import model_pane
from .training.explain import explain_pane
from .training.loss import loss_pane
from .training.surface import surface_pane

PANES: dict[str, Callable[[ViewContext, int, int], PaneContent]] = {
    "fit": fit_pane,
    "loss": loss_pane,
    "scores": scores_pane,
    "surface": surface_pane,
    "model": model_pane,
    "metrics": metrics_pane,
    "roc": roc_pane,
    "precision-recall": precision_recall_pane,
    "residuals": residuals_pane,
    "explain": explain_pane,
    "data": data_pane,
}
SCORED_PANES = frozenset({"scores", "metrics", "roc", "precision-recall"})
"""The panes that use `ViewContext.result`."""


def draw(pane: str, context: ViewContext, width: int, height: int) -> PaneContent:
    """Draw one of `PANES` in so many columns and rows. A pane of text may have more rows."""
    with np.errstate(all="ignore"):  # a diverged model is drawn as far as it can be
        content = PANES[pane](context, width, height)
    rows = content.rows if content.region else tuple(crop(row, width) for row in content.rows)
    return replace(content, title=context.text_layout(width).text(content.title), rows=rows)
