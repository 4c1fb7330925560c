"""Fitted linear models."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats
from ..core.capabilities import Weights
from ..core.contract import Prediction
from ..evaluation.losses import sigmoid, softmax
from ..runtime.products import product
from .centred_powers import CentredPowers

PARALLEL_THRESHOLD = 4_000_000  # multiplications; fewer take less time than waking an idle thread


class CentredPolynomial(NamedTuple):
    powers: CentredPowers
    weights: Weights


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    """ŷ = θᵀx. The classifiers turn the same scores into classes."""

    intercepts: Floats
    coefficients: Floats
    """Outputs by terms."""
    unscaled: Weights | None = None
    """The same weights in the data's own units, if they were solved for in those."""
    centred: CentredPolynomial | None = None
    """The same polynomial in centred columns, which predicts where the raw terms would cancel."""

    def scores(self, design: Floats) -> Floats:
        """Outputs by rows."""
        terms, weights = design, self.weights()
        if self.centred:
            terms, weights = self.centred.powers.expand(design), self.centred.weights
        is_large = len(terms) * weights.coefficients.size > PARALLEL_THRESHOLD
        scores: Floats = (product if is_large else np.matmul)(weights.coefficients, terms.T)
        scores += weights.intercepts[:, None]
        return scores

    def predict(self, design: Floats) -> Prediction:
        return Prediction(self.scores(design)[0])

    def differentiate(self, design: Floats) -> tuple[Floats, Callable[[Floats], Floats]]:
        return self.scores(design).T, lambda by_score: by_score @ self.coefficients

    def weights(self) -> Weights:
        return Weights(self.intercepts, self.coefficients)

    def own_weights(self) -> Weights | None:
        return self.unscaled

    def summary(self) -> Mapping[str, Any]:
        return {"nonzero_weights": int(np.count_nonzero(self.coefficients))}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "intercepts": self.intercepts,
            "coefficients": self.coefficients,
        }
        if self.unscaled:
            arrays["own_intercepts"] = self.unscaled.intercepts
            arrays["own_coefficients"] = self.unscaled.coefficients
        if self.centred:
            powers, weights = self.centred
            arrays |= {"centres": powers.centres, "units": powers.units}
            arrays |= {"parents": powers.parents, "lasts": powers.lasts}
            arrays["through_origin"] = np.array([powers.through_origin], np.int64)
            arrays["centred_intercepts"] = weights.intercepts
            arrays["centred_coefficients"] = weights.coefficients
        return arrays


class LinearClassifier(LinearPredictor):
    def decision_function(self, design: Floats) -> Floats:
        scores = self.scores(design)
        return scores[0] if len(scores) == 1 else scores.T.copy()

    def predict_values(self, design: Floats) -> Floats:
        return self._classes(self.scores(design))

    def _classes(self, scores: Floats) -> Floats:
        classes = _highest(scores) if len(scores) > 1 else self._is_second_class(scores[0])
        return np.asarray(classes, np.float64)

    def _is_second_class(self, scores: Floats) -> NDArray[np.bool_]:
        return scores > 0


class LogisticPredictor(LinearClassifier):
    def predict(self, design: Floats) -> Prediction:
        scores = self.scores(design)
        if len(scores) > 1:
            return Prediction(self._classes(scores), softmax(scores).T.copy())
        probabilities = np.column_stack([sigmoid(-scores[0]), sigmoid(scores[0])])
        return Prediction(self._classes(scores), probabilities, scores[0])

    def _is_second_class(self, scores: Floats) -> NDArray[np.bool_]:
        return sigmoid(scores) >= 0.5


class HingePredictor(LinearClassifier):
    def predict(self, design: Floats) -> Prediction:
        scores = self.scores(design)
        return Prediction(self._classes(scores), scores=scores[0] if len(scores) == 1 else None)

    def margin(self) -> float:
        return 1.0


def _highest(scores: Floats) -> NDArray[Any]:
    """scores.argmax(axis=0), which NumPy would find one row at a time, from a transposed copy."""
    last = len(scores) - 1
    from_last = np.arange(last, -1, -1, dtype=np.min_scalar_type(last))[:, None]
    is_highest = ~(scores < scores.max(axis=0))  # if a score is NaN, all are
    return np.asarray(last - (is_highest * from_last).max(axis=0))
