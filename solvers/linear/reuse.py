"""What a warm start on the same rows inherits: their moments, and where the path was heading.

It is kept beside the predictor, not in it, so that it is never pickled or saved.
"""

from typing import NamedTuple
from weakref import WeakKeyDictionary, ref

import numpy as np

from ..common.data import Floats
from .moments import Moments
from .objective import LinearObjective
from .predictors import LinearPredictor

LONGEST_LEAP = 2.0  # times the last step along the path


class _Loan(NamedTuple):
    X: ref[Floats]
    y: ref[Floats]
    intercept: bool
    moments: Moments
    path: tuple[tuple[float, Floats], ...]
    """The L1 strength and θ of the last one or two fits."""


_LOANS: WeakKeyDictionary[LinearPredictor, _Loan] = WeakKeyDictionary()


def has_moments(objective: LinearObjective) -> bool:
    return "moments" in vars(objective)


def lend_moments(objective: LinearObjective, predictor: LinearPredictor) -> LinearPredictor:
    if has_moments(objective) and objective.row_weights is None:
        loan = _loan_for(objective)
        theta = objective.pack(predictor.intercepts, predictor.coefficients)
        path = (*(loan.path[-1:] if loan else ()), (objective.l1, theta))
        rows = ref(objective.X), ref(objective.y)
        _LOANS[predictor] = _Loan(*rows, objective.intercept, objective.moments, path)
    return predictor


def borrow_moments(objective: LinearObjective) -> LinearObjective:
    if loan := _loan_for(objective):
        objective.moments = loan.moments
    return objective


def further_along(objective: LinearObjective, theta: Floats) -> Floats:
    """The lasso's weights run straight in α until one joins or leaves, so follow their line."""
    loan = _loan_for(objective)
    if loan is None or len(loan.path) < 2:
        return theta
    (earlier_l1, earlier), (last_l1, last) = loan.path
    leap = (objective.l1 - last_l1) / (last_l1 - earlier_l1) if last_l1 != earlier_l1 else 0.0
    if not (0 < leap <= LONGEST_LEAP and np.array_equal(theta, last)):
        return theta
    ahead = last + leap * (last - earlier)
    return np.where(ahead * last > 0, ahead, 0.0)


def _loan_for(objective: LinearObjective) -> _Loan | None:
    warm = objective.problem.warm
    loan = _LOANS.get(warm) if isinstance(warm, LinearPredictor) else None
    if loan is None or objective.row_weights is not None or loan.intercept != objective.intercept:
        return None
    return loan if loan.X() is objective.X and loan.y() is objective.y else None
