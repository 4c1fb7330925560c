"""A warm start on the same rows also inherits their moments, which cost more than the solving.

They are kept beside the predictor, not in it, so that they are never pickled or saved.
"""

from weakref import WeakKeyDictionary, ref

from ..data import Floats
from .moments import Moments
from .objective import LinearObjective
from .predictors import LinearPredictor

_Loan = tuple[ref[Floats], ref[Floats], bool, Moments]
_LOANS: WeakKeyDictionary[LinearPredictor, _Loan] = WeakKeyDictionary()


def has_moments(objective: LinearObjective) -> bool:
    return "moments" in vars(objective)


def lend_moments(objective: LinearObjective, predictor: LinearPredictor) -> LinearPredictor:
    if has_moments(objective) and objective.row_weights is None:
        loan = ref(objective.X), ref(objective.y), objective.intercept, objective.moments
        _LOANS[predictor] = loan
    return predictor


def borrow_moments(objective: LinearObjective) -> LinearObjective:
    warm = objective.problem.warm
    if isinstance(warm, LinearPredictor) and warm in _LOANS and objective.row_weights is None:
        X, y, intercept, moments = _LOANS[warm]
        if X() is objective.X and y() is objective.y and intercept == objective.intercept:
            objective.moments = moments
    return objective
