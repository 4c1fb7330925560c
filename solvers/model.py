"""A model at one step of a run: preprocessing, predictor and how training stood."""

import math
import warnings
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import encode_rows
from .capabilities import ExactInOwnUnits, Incremental, Linear, Weights
from .contract import Prediction, Predictor, Status
from .data import Column, Floats, Ints
from .errors import InputError
from .preprocessing import Preprocessor
from .settings import Settings


@dataclass(frozen=True, eq=False)
class Model:
    """What `fit` returns and `train` yields."""

    settings: Settings
    preprocessor: Preprocessor
    predictor: Predictor
    target: Column
    trained_classes: Ints
    """The classes that had training rows. The predictor numbers these from 0."""
    status: Status = "running"
    message: str = ""
    steps: int = 0
    objective: float = math.nan
    warnings: tuple[str, ...] = ()
    labels: NDArray[Any] | None = None
    """The classes as the caller gave them, if not as the target's text."""

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The predicted number or class of each row."""
        values = self._predict_given(X).values
        return self.classes[values.astype(np.int64)] if self.target.categories else values

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Rows by `classes`."""
        probabilities = self._predict_given(X).probabilities
        if probabilities is None:
            name = self.settings.model["name"]
            raise InputError(f"This {name} model gives no probabilities. Use predict.")
        return probabilities

    @property
    def classes(self) -> NDArray[Any]:
        return np.array(self.target.categories) if self.labels is None else self.labels

    @property
    def terms(self) -> list[str]:
        return [term.name for term in self.preprocessor.terms]

    @property
    def intercept(self) -> float | Floats | None:
        """In the data's own units; one for each class if there are over two."""
        if (weights := self.own_weights) is None:
            return None
        return float(weights.intercepts[0]) if len(weights.intercepts) == 1 else weights.intercepts

    @property
    def coefficients(self) -> Floats | None:
        """One for each of `terms`, in the data's own units; a row a class if there are over two."""
        if (weights := self.own_weights) is None:
            return None
        return weights.coefficients[0] if len(weights.intercepts) == 1 else weights.coefficients

    @cached_property
    def own_weights(self) -> Weights | None:
        predictor, shift, spread = self.predictor, self.preprocessor.shift, self.preprocessor.spread
        if isinstance(predictor, ExactInOwnUnits) and (exact := predictor.own_weights()):
            return exact
        weights = predictor.weights() if isinstance(predictor, Linear) else None
        if weights is None or shift is None or spread is None:
            return weights
        with np.errstate(all="ignore"):
            coefficients = weights.coefficients / spread
            return Weights(weights.intercepts - coefficients @ shift, coefficients)

    def on_rows(self, X: Floats) -> Prediction:
        """Predict raw rows whose categories are already codes."""
        return self.on_design(self.preprocessor.design(X))

    def on_design(self, design: Floats, earlier: Prediction | None = None) -> Prediction:
        """`earlier`, from a former step of this run on the same rows, saves an ensemble work."""
        with np.errstate(all="ignore"):
            if earlier and earlier.carry is not None and isinstance(self.predictor, Incremental):
                prediction = self.predictor.extend(design, earlier)
            else:
                prediction = self.predictor.predict(design)
        classes = len(self.target.categories)
        if len(self.trained_classes) < classes:
            prediction = widen(prediction, self.trained_classes, classes)
        threshold = self.settings.model["threshold"]
        return cut(prediction, threshold) if classes == 2 and threshold != 0.5 else prediction

    def _predict_given(self, X: ArrayLike) -> Prediction:
        rows = encode_rows(X, self.preprocessor.columns)
        cautions = self.preprocessor.unseen(rows)
        if self.status == "diverged":
            cautions.append(f"These predictions mean nothing. {self.message}")
        for caution in cautions:
            warnings.warn(caution, stacklevel=3)
        return self.on_rows(rows)

    def __repr__(self) -> str:
        return f"<Model {self.settings.model['name']}: {self.status} at step {self.steps}>"


def widen(prediction: Prediction, trained: Ints, classes: int) -> Prediction:
    """Number the classes as the whole data does, giving those never trained on no probability."""
    probabilities = None
    if prediction.probabilities is not None:
        probabilities = np.zeros((len(prediction.values), classes))
        probabilities[:, trained] = prediction.probabilities
    values = trained[prediction.values.astype(np.int64)].astype(np.float64)
    return Prediction(values, probabilities, None, prediction.carry)


def cut(prediction: Prediction, threshold: float) -> Prediction:
    """Choose between two classes at a threshold. A bare score is read as log-odds."""
    if prediction.probabilities is not None:
        chance = prediction.probabilities[:, 1]
    elif prediction.scores is not None:
        chance = 0.5 + 0.5 * np.tanh(prediction.scores / 2)
    else:
        return prediction
    return replace(prediction, values=(chance >= threshold).astype(np.float64))
