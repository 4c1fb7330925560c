"""Detect terms whose units make an objective ill-conditioned, or overflow it."""

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import number, times
from ..core.contract import Problem
from ..core.settings import Settings

MIN_MAGNITUDE = 1e-150
MAX_TARGET_OFFSET = 100  # mean absolute deviations from zero
SAMPLE_ROWS = 2000


def sample_of(rows: Floats) -> Floats:
    return rows[:: 1 + len(rows) // SAMPLE_ROWS]


def too_large() -> InputError:
    return InputError(
        "The values are too large for this optimizer: their squares overflow. "
        "Set features.scale to standard, or give the target in larger units."
    )


def refuse_tiny_values(problem: Problem) -> None:
    """Refuse values whose squares underflow, which an optimizer would take for a perfect fit."""
    sample = slice(None, None, 1 + len(problem.y) // 16)
    cells = np.abs(np.concatenate((problem.design[sample], problem.y[sample, None]), axis=1))
    sizes = np.maximum.reduce(cells)
    if np.count_nonzero(sizes[sizes < MIN_MAGNITUDE]):
        raise InputError(
            "The values are too small for this optimizer: their squares underflow. "
            "Set features.scale to standard, or give the target in smaller units."
        )


@np.errstate(all="ignore")
def target_offset(problem: Problem) -> float:
    """The median of a target that lies far from zero, compared with its variation; otherwise 0."""
    y = sample_of(problem.y)
    if problem.n_classes or not abs(y[0]) > MAX_TARGET_OFFSET * np.abs(y - y[0]).mean() / 10:
        return 0.0
    median = float(np.median(y))
    return median if abs(median) > MAX_TARGET_OFFSET * np.abs(y - median).mean() else 0.0


def uneven_scales(problem: Problem, settings: Settings, *, has_intercept: bool) -> str | None:
    """A clause that names an unscaled term which will slow gradient descent, if there is one."""
    if settings.feature_config.scale != "none":
        return None
    sample, terms = sample_of(problem.design), problem.terms
    deviation, size = sample.std(axis=0), np.sqrt(np.mean(sample**2, axis=0))
    varying = np.flatnonzero(np.ptp(sample, axis=0) > 0)
    if not len(varying):
        return None
    widest, narrowest = varying[deviation[varying].argmax()], varying[deviation[varying].argmin()]
    if (ratio := deviation[widest] / deviation[narrowest]) > 10:
        wide, narrow = terms[widest].name, terms[narrowest].name
        return f"{wide} varies {times(ratio)} as much as {narrow}"
    for term in varying if has_intercept else ():
        if not 0.1 < size[term] < 10 or size[term] > 5 * deviation[term]:
            name, mean = terms[term].name, number(sample[:, term].mean(), 2)
            return f"{name} has mean {mean} and deviation {number(deviation[term], 2)}"
    return None
