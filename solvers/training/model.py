"""A model at one step of a run: its preprocessing, its predictor and the run's status."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..common.data import Column, Floats, Ints
from ..common.errors import InputError
from ..core.capabilities import (
    HasDecisionFunction,
    HasImportances,
    HasUnscaledWeights,
    Incremental,
    Linear,
    PredictsValues,
    Weights,
)
from ..core.contract import Prediction, Predictor, Status
from ..core.privacy import Privacy
from ..core.settings import Settings
from ..preprocessing.input_arrays import encode_rows
from ..preprocessing.preprocessor import Preprocessor
from ..runtime.blas import single_threaded_blas
from .checks.findings import DataChecks, Findings
from .deferred import DeferredFloat


@dataclass(frozen=True, eq=False)
class Model:
    """A fitted model, as `fit` returns and `train` yields it. Further training never changes it.

    Attributes:
        status: "converged", "stalled", "max-steps", "early-stopped", "time-limit" or "diverged";
            "running" for a snapshot before the last.
        message: Why the run ended, and what to try.
        steps: The steps taken.
        objective: The value of what the solver minimises.
        warnings: Sentences about this fit and its rows.
        classes: The labels, sorted; empty for regression.
        terms: The names of the columns after encoding and expansion.
        intercept, coefficients: In the data's own units; None for a model with no weights.
        importances: Each term's fraction of a tree model's total gain; otherwise None.
        privacy: The `epsilon` and `delta` that dp-sgd has spent; None for any other optimizer.

    Example:
        >>> from fitscope.solvers import fit
        >>> model = fit([[0, 5], [1, 5], [2, 5]], [0, 0, 1], task="classification", model="tree")
        >>> model.terms, model.importances, model.predict([[3, 5]])
        (['x1', 'x2'], array([1., 0.]), array([1]))
    """

    settings: Settings
    preprocessor: Preprocessor
    predictor: Predictor
    target: Column
    trained_classes: Ints  # those that had training rows, which the predictor numbers from 0
    status: Status = "running"
    message: str = ""
    steps: int = 0
    objective: DeferredFloat = DeferredFloat()
    solver_warnings: tuple[str, ...] = ()
    labels: NDArray[Any] | None = None  # the classes as the caller gave them, if not as text
    checks: DataChecks | None = None
    privacy: Privacy | None = None

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        findings = self.checks.findings if self.checks else Findings()
        return (*findings.warnings, *findings.beyond(self.solver_warnings))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict a number, or one of `classes`, for each row.

        Args:
            X: Rows with the columns that the model was trained on. A frame's are matched by name.

        Example:
            >>> from fitscope.solvers import fit
            >>> fit([1, 2, 3], [2, 4, 6], task="regression").predict([5]).round(6)
            array([10.])
        """
        design = self._design(X)
        if hasattr(self.predictor, "predict_values") and self.settings.threshold == 0.5:
            with np.errstate(all="ignore"), single_threaded_blas:
                values = cast(PredictsValues, self.predictor).predict_values(design)
            values, classes = self.target.from_fitted(values), self.classes[self.trained_classes]
        else:
            values, classes = self.predict_design(design).values, self.classes
        return classes[values.astype(np.int64)] if self.target.categories else values

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give each class's probability, as rows by `classes`.

        Args:
            X: Rows with the columns that the model was trained on. A frame's are matched by name.

        Raises:
            ValueError: The model gives no probabilities.

        Example:
            >>> from fitscope.solvers import fit
            >>> model = fit([1, 2, 3, 4], list("abab"), task="classification")
            >>> model.predict_proba([2.5]).round(2)
            array([[0.5, 0.5]])
        """
        probabilities = self.predict_design(self._design(X)).probabilities
        if probabilities is None:
            name = self.settings.model_spec.name
            raise InputError(f"This {name} model gives no probabilities. Use predict.")
        return probabilities

    @np.errstate(all="ignore")
    @single_threaded_blas
    def decision_function(self, X: ArrayLike) -> Floats:
        """Give the scores from which a classifier chooses, as scikit-learn does.

        With two classes each row has one score, which is above 0 on the side of `classes[1]`.
        With more, the result is rows by `classes`.

        Args:
            X: Rows with the columns that the model was trained on. A frame's are matched by name.

        Raises:
            ValueError: The model has no such scores. A tree has none, nor has any regression.

        Example:
            >>> from fitscope.solvers import fit
            >>> model = fit([1, 2, 3, 4], list("abab"), task="classification")
            >>> model.decision_function([1, 4]).round(2)
            array([-1.36,  1.36])
        """
        n_classes, scores = len(self.target.categories), None
        design = self._design(X)
        if n_classes and isinstance(self.predictor, HasDecisionFunction):
            scores = self.predictor.decision_function(design)
        elif n_classes:
            scores = self.predictor.predict(design).scores
        if scores is None:
            instead = "predict_proba or predict" if n_classes else "predict"
            name = self.settings.model_spec.name
            raise InputError(f"This {name} model has no decision function. Use {instead}.")
        if len(self.trained_classes) == n_classes:
            return scores
        return expand_scores(scores, self.trained_classes, n_classes)

    @property
    def importances(self) -> Floats | None:
        """The fraction of a tree model's total gain that each of `terms` gave; else None."""
        return self.predictor.importances() if isinstance(self.predictor, HasImportances) else None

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
        """One for each of `terms`, in the data's own units; one row per class if over two."""
        if (weights := self.own_weights) is None:
            return None
        return weights.coefficients[0] if len(weights.intercepts) == 1 else weights.coefficients

    @cached_property
    def own_weights(self) -> Weights | None:
        predictor, shift, scale = self.predictor, self.preprocessor.shift, self.preprocessor.scale
        if isinstance(predictor, HasUnscaledWeights) and (exact := predictor.own_weights()):
            return exact
        weights = predictor.weights() if isinstance(predictor, Linear) else None
        if weights is None or shift is None or scale is None:
            return weights
        with np.errstate(all="ignore"):
            coefficients = weights.coefficients / scale
            return Weights(weights.intercepts - coefficients @ shift, coefficients)

    @property
    def as_fitted(self) -> "Model":
        """This model, predicting the logarithm of the target if that is what the solver fitted."""
        return replace(self, target=self.target.as_fitted) if self.target.fit_log else self

    def predict_encoded(self, X: Floats) -> Prediction:
        """Predict raw rows whose categories are already codes."""
        return self.predict_design(self.preprocessor.design(X))

    def predict_design(self, design: Floats, earlier: Prediction | None = None) -> Prediction:
        """Predict from a design. An ensemble extends `earlier`, a prediction of the same rows."""
        with np.errstate(all="ignore"), single_threaded_blas:
            if earlier and earlier.carry is not None and isinstance(self.predictor, Incremental):
                prediction = self.predictor.extend(design, earlier)
            else:
                prediction = self.predictor.predict(design)
        if self.target.fit_log:
            return replace(prediction, values=self.target.from_fitted(prediction.values))
        n_classes = len(self.target.categories)
        if len(self.trained_classes) < n_classes:
            prediction = expand_classes(prediction, self.trained_classes, n_classes)
        threshold = self.settings.threshold
        return (
            apply_threshold(prediction, threshold)
            if n_classes == 2 and threshold != 0.5
            else prediction
        )

    def _encode(self, X: ArrayLike, warn: Callable[[str], None]) -> tuple[Floats, bool]:
        """The raw rows with categories as codes, and whether no cell is missing."""
        return encode_rows(X, self.preprocessor.columns, warn, expects_names=True)

    def _design(self, X: ArrayLike) -> Floats:
        messages: list[str] = []
        rows, is_complete = self._encode(X, messages.append)
        messages += (unseen := self.preprocessor.unseen(rows))
        if self.status == "diverged":
            messages.append(f"These predictions mean nothing. {self.message}")
        for message in messages:
            warnings.warn(message, stacklevel=3)
        return self.preprocessor.design(rows, is_complete=is_complete and not unseen)

    def __repr__(self) -> str:
        return f"<Model {self.settings.model_spec.name}: {self.status} at step {self.steps}>"


def expand_classes(prediction: Prediction, trained: Ints, n_classes: int) -> Prediction:
    """Number the classes as the whole data does, giving those never trained on no probability."""
    probabilities = None
    if prediction.probabilities is not None:
        probabilities = np.zeros((len(prediction.values), n_classes))
        probabilities[:, trained] = prediction.probabilities
    values = trained[prediction.values.astype(np.int64)].astype(np.float64)
    return Prediction(values, probabilities, None, prediction.carry)


def expand_scores(scores: Floats, trained: Ints, n_classes: int) -> Floats:
    """Give each class of the whole data a column of scores: −∞ if it was never trained on."""
    every = np.full((len(scores), n_classes), -np.inf)
    every[:, trained] = np.c_[-scores, scores] if scores.ndim == 1 else scores
    return every


def apply_threshold(prediction: Prediction, threshold: float) -> Prediction:
    """Choose between two classes at a threshold. A bare score is read as log-odds."""
    if prediction.probabilities is not None:
        probability = prediction.probabilities[:, 1]
    elif prediction.scores is not None:
        probability = 0.5 + 0.5 * np.tanh(prediction.scores / 2)
    else:
        return prediction
    return replace(prediction, values=(probability >= threshold).astype(np.float64))
