"""How sure a model is of each row's label, from whatever its predictions offer."""

import numpy as np

from ..common.data import Floats
from ..core.capabilities import HasDecisionFunction
from ..core.contract import Prediction
from ..runtime.blas import single_threaded_blas
from ..training.model import Model, expand_scores

MIN_PROBABILITY = 1e-300
MAX_LOG_ODDS = 36.0  # beyond it, a probability rounds to 0 or 1


@np.errstate(all="ignore")
@single_threaded_blas
def class_scores(model: Model, X: Floats) -> tuple[Prediction, Floats]:
    """The prediction, and rows by classes: log probabilities, else scores, else 1 for its class."""
    design, n_classes = model.preprocessor.design(X), len(model.target.categories)
    prediction = model.predict_design(design)
    if prediction.probabilities is not None:
        return prediction, np.log(np.maximum(prediction.probabilities, MIN_PROBABILITY))
    if prediction.scores is not None:
        return prediction, np.outer(prediction.scores, [-0.5, 0.5])
    if isinstance(model.predictor, HasDecisionFunction):
        scores = model.predictor.decision_function(design)
        return prediction, expand_scores(scores, model.trained_classes, n_classes)
    return prediction, 1.0 * (prediction.values[:, None] == np.arange(n_classes))


def own_and_others(scores: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Each row's score for its own class, and all of its scores with −∞ in place of that one."""
    is_own = y[:, None] == np.arange(scores.shape[1])
    return scores[is_own], np.where(is_own, -np.inf, scores)


@np.errstate(all="ignore")
def log_odds(model: Model, X: Floats, y: Floats) -> Floats:
    """log(p / (1 − p)), where p is the probability of the row's own class."""
    own, others = own_and_others(class_scores(model, X)[1], y)
    odds: Floats = np.clip(own - np.logaddexp.reduce(others, axis=1), -MAX_LOG_ODDS, MAX_LOG_ODDS)
    return odds


@np.errstate(all="ignore")
def row_losses(model: Model, X: Floats, y: Floats) -> Floats:
    """Each row's cross-entropy, or its squared error."""
    if model.target.categories:
        return np.asarray(np.logaddexp(0, -log_odds(model, X, y)))
    return np.asarray((model.as_fitted.predict_encoded(X).values - model.target.to_fitted(y)) ** 2)
