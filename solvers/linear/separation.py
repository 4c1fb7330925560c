"""Separation: classes that a hyperplane divides, so that cross-entropy has no minimum.

It is complete if every row is on its own side, and quasi-complete if some are and the rest lie on
the hyperplane (Albert and Anderson, 1984).
"""

import numpy as np

from ..common.data import Floats, Ints
from ..core.contract import Problem
from .design import Design

MIN_GROWTH = 0.005
"""At a minimum, Newton's last step moves no margin. Under separation each step adds about 1 to
margins of 20 or so."""


def margins(design: Design, scores: Floats) -> Floats:
    """How far each row's own class scores above each class: classes by rows."""
    if design.n_outputs == 1:
        return scores * (2 * design.y - 1)
    own = (scores * design.targets).sum(axis=0)
    return np.where(design.targets == 1, np.nan, own - scores)


def is_complete(design: Design, scores: Floats) -> bool:
    correct = np.nanmin(margins(design, scores), axis=0) > 0
    return not design.weighted(1.0 - correct).any()


def is_quasi_complete(design: Design, theta: Floats, step: Floats) -> bool:
    """Whether a Newton step that no longer lowers the loss still raises some rows' margins."""
    now, growth = (margins(design, design.apply(point)) for point in (theta, step))
    return bool(np.any((now > 10) & (growth > 0.2) & (growth > MIN_GROWTH * now)))


def growing_terms(problem: Problem, growth: Floats) -> Ints:
    """The terms whose weights grow. `growth` is Newton's last step, as outputs by terms."""
    effects = np.abs(growth).max(axis=0) * np.ptp(problem.design, axis=0)
    return np.flatnonzero(effects >= 0.05 * effects.max())


def warning(problem: Problem, growth: Floats) -> str:
    """Name the columns of the `growing_terms`."""
    growing, factors = growing_terms(problem, growth), problem.preprocessor.factors
    names = [problem.terms[j].name for j in sorted({j for term in growing for j in factors[term]})]
    listed = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
    return (
        f"Some rows are separable from another class by {listed} (quasi-separation), so the "
        "weights would grow without end and their sizes mean nothing; a ridge penalty gives them "
        "a finite optimum."
    )
