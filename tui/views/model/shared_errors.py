"""How many of a small ensemble's members misclassify each held-out row."""

from dataclasses import replace

import numpy as np

from fitscope.solvers.common.data import Data, Floats
from fitscope.solvers.core.capabilities import Ensemble, Staged

from ..context import ViewContext
from .bars import Bar, draw_bars
from .diagram import Diagram

MAX_MEMBERS = 9


def draw_shared_errors(
    diagram: Diagram,
    context: ViewContext,
    ensemble: Ensemble,
    data: Data,
    design: Floats,
    top: int,
) -> None:
    """Draw a bar for each number of wrong members, if they vote on classes and there is room."""
    n_members = len(ensemble.members())
    has_votes = bool(data.n_classes) and not isinstance(ensemble, Staged)
    if not has_votes or not 2 <= n_members <= min(MAX_MEMBERS, diagram.height - top - 2):
        return

    def is_wrong(index: int) -> Floats:
        member = replace(context.model, predictor=ensemble.member(index))
        wrong: Floats = 1.0 * (member.predict_design(design).values != data.y)
        return wrong

    known = context.cached("member errors", None, list[Floats])
    known += map(is_wrong, range(len(known), n_members))
    n_wrong = np.sum(known[:n_members], axis=0).astype(np.int64)
    counts = np.bincount(n_wrong, minlength=n_members + 1).tolist()
    bars = [Bar(f"{wrong} of {n_members}", f"{rows:,}", rows) for wrong, rows in enumerate(counts)]
    draw_bars(diagram, bars, 0, top, diagram.width, headings=("Members wrong", "rows"))
