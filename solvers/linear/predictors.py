"""Fitted linear models."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.data import Floats
from ..core.array_reader import ArrayReader
from ..core.capabilities import Weights
from ..core.contract import Prediction
from ..core.settings import Settings
from ..evaluation.losses import sigmoid, softmax


@dataclass(frozen=True, eq=False)
class LinearPredictor:
    """ŷ = θᵀx. The classifiers turn the same scores into classes."""

    intercepts: Floats
    coefficients: Floats
    """Outputs by terms."""
    own: Weights | None = None
    """The same weights in the data's own units, if they were solved for in those."""

    def scores(self, design: Floats) -> Floats:
        """Outputs by rows."""
        scores = self.coefficients @ design.T
        scores += self.intercepts[:, None]
        return scores

    def predict(self, design: Floats) -> Prediction:
        return Prediction(self.scores(design)[0])

    def weights(self) -> Weights:
        return Weights(self.intercepts, self.coefficients)

    def own_weights(self) -> Weights | None:
        return self.own

    def summary(self) -> Mapping[str, Any]:
        return {"nonzero_weights": int(np.count_nonzero(self.coefficients))}

    def arrays(self) -> Mapping[str, Floats]:
        arrays = {"intercepts": self.intercepts, "coefficients": self.coefficients}
        if self.own:
            arrays["own_intercepts"] = self.own.intercepts
            arrays["own_coefficients"] = self.own.coefficients
        return arrays


class LogisticPredictor(LinearPredictor):
    def predict(self, design: Floats) -> Prediction:
        scores = self.scores(design)
        if len(scores) > 1:
            return Prediction(scores.argmax(axis=0).astype(np.float64), softmax(scores).T.copy())
        chances = np.column_stack([sigmoid(-scores[0]), sigmoid(scores[0])])
        return Prediction((chances[:, 1] >= 0.5).astype(np.float64), chances, scores[0])


class HingePredictor(LinearPredictor):
    def predict(self, design: Floats) -> Prediction:
        scores = self.scores(design)
        if len(scores) > 1:
            return Prediction(scores.argmax(axis=0).astype(np.float64))
        return Prediction((scores[0] > 0).astype(np.float64), scores=scores[0])

    def margin(self) -> float:
        return 1.0


PREDICTORS = {
    "linear": LinearPredictor,
    "logistic": LogisticPredictor,
    "linear-svm": HingePredictor,
}


def restore(stored: ArrayReader, settings: Settings) -> LinearPredictor:
    outputs = stored.n_classes if stored.n_classes > 2 else 1

    def read(prefix: str) -> tuple[Floats, Floats]:
        return (
            stored.floats(prefix + "intercepts", (outputs,)),
            stored.floats(prefix + "coefficients", (outputs, len(stored.terms))),
        )

    own = Weights(*read("own_")) if "own_intercepts" in stored else None
    return PREDICTORS[settings.model["name"]](*read(""), own)
