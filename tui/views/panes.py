"""Every pane by name."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..plots.content import PaneContent
from ..plots.text import crop
from .context import ViewContext
from .data import data
from .fit.pane import fit
from .metrics.roc import precision_recall, residuals, roc
from .metrics.scores import metrics, scores
from .model.pane import model
from .training.explain import explain
from .training.loss import losses
from .training.surface import surface

PANES: dict[str, Callable[[ViewContext, int, int], PaneContent]] = {
    "fit": fit,
    "loss": losses,
    "scores": scores,
    "surface": surface,
    "model": model,
    "metrics": metrics,
    "roc": roc,
    "precision-recall": precision_recall,
    "residuals": residuals,
    "explain": explain,
    "data": data,
}


def draw(pane: str, scene: ViewContext, width: int, height: int) -> PaneContent:
    with np.errstate(all="ignore"):  # a diverged model is drawn as far as it can be
        picture = PANES[pane](scene, width, height)
    rows = picture.rows if picture.region else tuple(crop(row, width) for row in picture.rows)
    return replace(picture, title=scene.page(width).text(picture.title), rows=rows)
