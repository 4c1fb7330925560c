"""Trouble that lies in the objective, whichever optimizer walks it."""

import numpy as np

from ..common.data import Floats
from ..common.formatting import number
from ..core.capabilities import Objective
from ..core.contract import Diagnosis
from .objective import LinearObjective
from .wave import WaveObjective

SEPARABLE = (
    "The classes are separable, so larger weights always lower the loss and they would grow "
    "without end; a ridge penalty gives them a finite optimum."
)


def separable(objective: Objective, theta: Floats) -> Diagnosis | None:
    if not (isinstance(objective, LinearObjective) and objective.separates(theta)):
        return None
    return Diagnosis(
        "The classes are separable, so with no penalty the weights grow without end.",
        {"regularizer.name": "ridge", "regularizer.alpha": 0.1},
    )


def local_minimum(objective: Objective, theta: Floats) -> Diagnosis | None:
    """For a run that has ended in another valley than the deepest."""
    if not isinstance(objective, WaveObjective):
        return None
    best = objective.optimum()
    here, lowest, flat = (objective.value(point) for point in (theta, best, np.zeros(2)))
    if objective.same_valley(theta, best) or not here - lowest > 0.1 * (flat - lowest):
        return None
    place = "on a plateau" if abs(here - flat) < 1e-3 * flat else "in a local minimum"
    starts = objective.settings.optimizer.get("starts")
    return Diagnosis(
        f"Stuck {place}: the loss is {number(here, 3)} here, but {number(lowest, 3)} at "
        f"frequency {number(best[1], 3)}.",
        {"optimizer.starts": min(max(20, 5 * starts), 1000)} if starts else {},
    )


def needs_scaling(objective: Objective) -> str | None:
    """A clause on how the unscaled terms stretch the bowl, if they do."""
    if not isinstance(objective, LinearObjective) or objective.settings.features["scale"] != "none":
        return None
    sample = objective.X[:: 1 + objective.rows // 2000]
    spread, size = sample.std(axis=0), np.sqrt(np.mean(sample**2, axis=0))
    varying = np.flatnonzero(np.ptp(sample, axis=0) > 0)
    if not len(varying):
        return None
    terms = objective.problem.terms
    widest, narrowest = varying[spread[varying].argmax()], varying[spread[varying].argmin()]
    if (ratio := spread[widest] / spread[narrowest]) > 10:
        wide, narrow = terms[widest].name, terms[narrowest].name
        return f"{wide} varies {number(ratio, 2)} times as much as {narrow}"
    if objective.intercept:
        for term in varying:
            if not 0.1 < size[term] < 10 or size[term] > 5 * spread[term]:
                mean, deviation = number(sample[:, term].mean(), 2), number(spread[term], 2)
                return f"{terms[term].name} has mean {mean} and deviation {deviation}"
    return None
