"""Two ways to copy a model from its answers (Tramèr et al., 2016)."""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...common.data import Data, Floats
from ...core.capabilities import Linear
from ...core.contract import Prediction
from ...linear.predictor import LinearPredictor, LogisticPredictor
from ...runtime.blas import single_threaded_blas
from ...runtime.pausing import Work
from ...studies.trial import fit_model
from ...training.model import Model
from ..confidence import MIN_PROBABILITY, class_scores
from ..victim import attacker_settings, reseeded


@np.errstate(all="ignore")
def linear_answers(model: Model, X: Floats) -> Floats:
    """Rows by outputs: the prediction, the log odds, or each class's score less the mean of them.

    All of these are linear in a linear model's terms. They are NaN where a probability is 0.
    """
    if not model.target.categories:
        return model.as_fitted.predict_encoded(X).values[:, None]
    scores = class_scores(model, X)[1][:, model.trained_classes]
    scores[scores == math.log(MIN_PROBABILITY)] = np.nan
    return np.diff(scores) if scores.shape[1] == 2 else scores - scores.mean(axis=1)[:, None]


def is_usable(model: Model, queries: Floats) -> NDArray[np.bool_]:
    """Whether each query's answer gives an equation."""
    return np.asarray(np.isfinite(linear_answers(model, queries)).all(axis=1))


def answers_linearly(model: Model, X: Floats) -> bool:
    """Whether the answers are the model's own weighted sums. A plugin's may have another link."""
    weights = model.predictor.weights() if isinstance(model.predictor, Linear) else None
    if weights is None:
        return False
    sums = model.preprocessor.design(X) @ weights.coefficients.T + weights.intercepts
    sums -= sums.mean(axis=1, keepdims=True) * (sums.shape[1] > 1)
    return not (np.abs(linear_answers(model, X) - sums) > 1e-4 * np.abs(sums).max()).any()


@single_threaded_blas
def solve_equations(victim: Model, queries: Floats) -> Model:
    """Each answer is one linear equation in the weights, so d + 1 of them give all of d terms."""
    if not len(usable := queries[is_usable(victim, queries)]):
        return _constant(victim, victim.predict_encoded(queries[:1]).values[0])
    terms, answers = victim.preprocessor.design(usable), linear_answers(victim, usable)
    differences = terms - terms[0]
    sizes = np.abs(differences).max(axis=0)
    sizes[sizes == 0] = 1  # columns of one size keep small ones from being lost in rounding
    weights = np.linalg.lstsq(differences / sizes, answers - answers[0])[0].T / sizes
    predictor = LogisticPredictor if victim.target.categories else LinearPredictor
    return replace(victim, predictor=predictor(answers[0] - weights @ terms[0], weights))


def retrain(victim: Model, answered: Data) -> Work[Model]:
    """Train the same kind of model on the queries, with the victim's predictions as targets."""
    if answered.y.min() == answered.y.max():
        return _constant(victim, answered.y[0])
    return (yield from fit_model(reseeded(attacker_settings(victim.settings), 1), answered))


@dataclass(frozen=True)
class _Constant:
    value: float

    def predict(self, design: Floats) -> Prediction:
        return Prediction(np.full(len(design), self.value))


def _constant(victim: Model, value: float) -> Model:
    every_class = np.arange(len(victim.target.categories))
    fitted = victim.target.to_fitted(np.array(value))
    return replace(victim, predictor=_Constant(float(fitted)), trained_classes=every_class)
