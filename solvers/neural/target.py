"""The loss of a network's outputs, and the unit in which its last layer predicts a target."""

import math
from typing import NamedTuple, Self

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..core.contract import Problem

MAX_EXPONENT = 60  # the square of a gradient is the fourth power of the unit
MAX_OFFSET = 10  # units from zero


class TargetScale(NamedTuple):
    """ŷ = offset + unit · (the last layer's output).

    A network starts with outputs near 1 and takes steps to match, so it would never reach a price
    of 300,000. This changes only the scale of θ, and not the objective or its minima.
    """

    offset: float = 0.0
    unit: float = 1.0
    """The power of ten that is nearest to the target's deviation."""
    remaining_mean: float = 0.0
    """The mean output that is left for the last bias to supply."""

    @classmethod
    @np.errstate(all="ignore")
    def of(cls, problem: Problem) -> Self:
        if problem.n_classes:
            return cls()
        y, weights = problem.y, problem.sample_weight
        mean = float(np.average(y, weights=weights))
        largest = float(np.abs(y - mean).max()) if np.ptp(y) else 0.0
        if not largest:
            return cls(float(y[0]))
        deviation = largest * math.sqrt(np.average(((y - mean) / largest) ** 2, weights=weights))
        if not 10.0**-MAX_EXPONENT < deviation < 10.0**MAX_EXPONENT:
            size, units = ("large", "larger") if deviation > 1 else ("small", "smaller")
            raise InputError(
                f"The values of {problem.target.name} are too {size} for a network. "
                f"Give them in {units} units."
            )
        unit = 10.0 ** round(math.log10(deviation))
        return cls(mean, unit) if abs(mean) > MAX_OFFSET * unit else cls(0.0, unit, mean / unit)


def constant_loss(problem: Problem) -> float:
    """The loss of the best constant prediction: the target's variance, or its entropy."""
    y, weights = problem.y, problem.sample_weight
    if not problem.n_classes:
        return float(np.average((y - np.average(y, weights=weights)) ** 2, weights=weights))
    totals = np.bincount(y.astype(np.int64), weights)
    frequencies = totals[totals > 0] / totals.sum()
    return float(-frequencies @ np.log(frequencies))


def row_losses(scores: Floats, y: Floats, n_classes: int) -> Floats:
    """The squared error or the cross-entropy of each row, from the last layer's weighted sums."""
    if not n_classes:
        return np.asarray((scores[:, 0] - y) ** 2)
    if n_classes == 2:
        return np.asarray(np.logaddexp(0, scores[:, 0] * (1 - 2 * y)))
    shifted = scores - scores.max(axis=1, keepdims=True)
    of_own_class = shifted[np.arange(len(y)), y.astype(np.int64)]
    return np.asarray(np.log(np.exp(shifted).sum(axis=1)) - of_own_class)
