"""fitscope's models as scikit-learn estimators. No other module imports scikit-learn."""

import re
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import issparse

from .api import Choice, fit_holding_out
from .common.data import Floats, Task
from .common.errors import InputError
from .common.parameters import Parameter
from .core.capabilities import HasDecisionFunction, HasImportances
from .core.contract import Prediction
from .core.registry import registry
from .core.resolution import DEFAULT_MODEL
from .core.settings import SECTIONS
from .core.specs import ModelSpec
from .preprocessing.preprocessor import MAX_CELLS, MAX_TERMS
from .training.model import Model

try:
    from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.utils.metaestimators import available_if
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        check_array,
        check_is_fitted,
        check_non_negative,
        column_or_1d,
        validate_data,
    )
except ImportError:
    raise ImportError(
        "fitscope's estimators need scikit-learn 1.6 or later, which is the extra sklearn. Run: "
        'pip install --upgrade scikit-learn, or in a clone of fitscope: pip install ".[sklearn]"',
        name="sklearn",
    ) from None

__all__ = ["FitscopeClassifier", "FitscopeRegressor"]

VALIDATION_FRACTION = Parameter(
    "validation_fraction", "float", 0.1, "Held out for early stopping.", positive=True, high=0.99
)
BLOCK_CELLS = 2**23
"""Sparse rows to predict are made dense this many cells at a time."""
PROBABILITY_ONLY = frozenset({"naive-bayes", "knn", "tree", "forest", "bagging", "voting"})
"""As in scikit-learn, these have no decision function.

`Model` gives naive Bayes and kNN one for two classes only. That cannot be known before a fit, which
is when CalibratedClassifierCV chooses the method that it calibrates.
"""
_UNFINISHED_MEMBER = re.compile(r"of the members, .*: (Not converged|Stalled|Out of time) after")


class _Estimator(BaseEstimator):  # type: ignore[misc]
    _task: ClassVar[Task]
    model_: Model

    def __init__(
        self,
        model: Choice = None,
        *,
        regularizer: Choice = None,
        optimizer: Choice = None,
        features: Choice = None,
        stop: Choice = None,
        validation_fraction: float = VALIDATION_FRACTION.default,
        seed: int = 0,
    ) -> None:
        self.model = model
        self.regularizer = regularizer
        self.optimizer = optimizer
        self.features = features
        self.stop = stop
        self.validation_fraction = validation_fraction
        self.seed = seed

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Give the constructor's arguments, and with `deep` each key of a section: `model__k`.

        Example:
            >>> FitscopeRegressor({"name": "knn", "k": 3}).get_params()["model__k"]
            3
        """
        params: dict[str, Any] = super().get_params(deep=False)
        return _flattened(params) if deep else params

    def set_params(self, **params: Any) -> Self:
        """Set whole arguments, and then single keys of a section. `fit` checks the keys.

        Example:
            >>> FitscopeRegressor("knn").set_params(model__k=3).model
            {'name': 'knn', 'k': 3}
        """
        keys = [name for name in params if "__" in name and name.split("__")[0] in SECTIONS]
        super().set_params(**{name: value for name, value in params.items() if name not in keys})
        for name in sorted(keys, key=lambda name: name.count("__")):
            section, *path = name.split("__")
            bare = "scale" if section == "features" else "name"
            setattr(self, section, _with_key(getattr(self, section), path, params[name], bare))
        return self

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train a new model, and keep it as `model_`.

        Args:
            X: Rows by columns: an array, nested lists, a data frame or a sparse matrix.
            y: The target of each row.
            sample_weight: A number from 0 up for each row. A weight of 2 counts as the row twice.

        Raises:
            ValueError: The input is bad, or the run diverged. One that only falls short of
                converging issues a `ConvergenceWarning`.

        Example:
            >>> FitscopeRegressor().fit([[0], [1], [2]], [1, 3, 5]).model_.status
            'converged'
        """
        self.__dict__.pop("model_", None)  # a failed fit must not leave the last model in place
        X = _checked(X, self, min_rows=2)
        validate_data(self, X, y, skip_check_array=True)
        # y is passed on as it came, since its own type says what its labels are.
        self._check_values(X, column_or_1d(y, warn=True))
        model = fit_holding_out(
            _dense(X) if issparse(X) else X,
            y,
            self._task,
            {section: getattr(self, section) for section in SECTIONS},
            VALIDATION_FRACTION.read(self.validation_fraction),
            self.seed,
            sample_weight,
        )
        if model.status == "diverged":
            raise InputError(model.message)
        for message in _convergence_warnings(model):
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        _ = model.objective  # until it is read, it may hold the training rows
        self.model_ = model
        return self

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Predict a number, or one of `classes_`, for each row.

        Args:
            X: Rows with the training columns, in the same order.

        Example:
            >>> FitscopeRegressor().fit([[0], [1]], [1, 3]).predict([[5]]).round(6)
            array([11.])
        """
        return self._apply(Model.predict, X)

    @property
    def coef_(self) -> Floats:
        """A linear model's coefficients in the data's own units, if each column has one term."""
        model = self._fitted
        if (weights := model.own_weights) is None:
            raise self._lacks("coef_")
        if len(model.terms) != self.n_features_in_:
            raise AttributeError(
                "There is no coef_, since categories or features.degree gave a column several "
                "terms. Read model_.coefficients, which has one for each of model_.terms."
            )
        return weights.coefficients[0] if self._task == "regression" else weights.coefficients

    @property
    def intercept_(self) -> float | Floats:
        """A linear model's intercept. A classifier has one for each row of its coefficients."""
        if (weights := self._fitted.own_weights) is None:
            raise self._lacks("intercept_")
        return float(weights.intercepts[0]) if self._task == "regression" else weights.intercepts

    @property
    def feature_importances_(self) -> Floats:
        """Each column's fraction of a tree model's gain. A product's factors divide it equally."""
        model, by_column = self._fitted, np.zeros(self.n_features_in_)
        if (by_term := model.importances) is None:
            has_only_trees = all(each.model_spec.name == "tree" for each in model.settings.members)
            if has_only_trees and isinstance(model.predictor, HasImportances):
                return by_column  # no tree has a split
            raise self._lacks("feature_importances_")
        for importance, factors in zip(by_term, model.preprocessor.factors, strict=True):
            for factor in factors:
                by_column[model.preprocessor.sources[factor][0]] += importance / len(factors)
        return by_column

    @property
    def n_iter_(self) -> int:
        """The steps that an iterative solver took."""
        if not self._fitted.settings.steps.iterative:
            raise self._lacks("n_iter_")
        return self.model_.steps

    def __sklearn_is_fitted__(self) -> bool:
        return "model_" in vars(self)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags

    @property
    def _fitted(self) -> Model:
        check_is_fitted(self)
        return self.model_

    @property
    def _spec(self) -> ModelSpec | None:
        """The fitted model's, or else the chosen one's. None if `fit` will refuse the choice."""
        if self.__sklearn_is_fitted__():
            return self.model_.settings.model_spec
        name = _as_table(self.model).get("name", DEFAULT_MODEL[self._task])
        return registry().models.get(str(name).strip().lower())

    def _check_values(self, X: Any, y: NDArray[Any]) -> None:
        """Refuse what scikit-learn's estimators of this kind refuse, and in their words."""

    def _lacks(self, attribute: str) -> AttributeError:
        name = self.model_.settings.model_spec.name
        return AttributeError(f"This {name} model has no {attribute}.")

    def _apply(self, method: Callable[[Model, Any], NDArray[Any]], X: Any) -> NDArray[Any]:
        model, X = self._fitted, _checked(X, self)
        validate_data(self, X, skip_check_array=True, reset=False)
        if not issparse(X):
            return method(model, X)
        return np.concatenate([method(model, rows) for rows in _dense_blocks(X)])


class FitscopeRegressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """A fitscope model of numbers, as a scikit-learn regressor.

    Args:
        model, regularizer, optimizer, features, stop, seed: As for `fitscope.solvers.fit`. A
            search can set a whole section, or one key such as `regularizer__alpha`.
        validation_fraction: The rows held out for early stopping, if `stop` has a patience.

    Attributes:
        model_: The fitscope `Model`.
        n_features_in_, feature_names_in_, coef_, intercept_, feature_importances_, n_iter_: As in
            scikit-learn, for the models that have them.

    Example:
        >>> ridge = FitscopeRegressor(regularizer={"name": "ridge", "alpha": 2})
        >>> ridge.fit([[0], [1], [2]], [1, 3, 5]).coef_.round(6)
        array([1.])
    """

    _task = "regression"


class FitscopeClassifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """A fitscope model of classes, as a scikit-learn classifier.

    Args:
        model, regularizer, optimizer, features, stop, seed: As for `fitscope.solvers.fit`. A
            search can set a whole section, or one key such as `model__k`.
        validation_fraction: The rows held out for early stopping, if `stop` has a patience. The
            classes keep their proportions.

    Attributes:
        model_: The fitscope `Model`.
        classes_, n_features_in_, feature_names_in_, coef_, intercept_, feature_importances_,
        n_iter_: As in scikit-learn, for the models that have them.

    Example:
        >>> from sklearn.model_selection import GridSearchCV
        >>> X, y = [[0], [1], [2], [3], [7], [8]], list("aaaabb")
        >>> search = GridSearchCV(FitscopeClassifier("knn"), {"model__k": [3, 1]}, cv=2)
        >>> search.fit(X, y).best_params_
        {'model__k': 1}
    """

    _task = "classification"

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, sorted."""
        return self._fitted.classes

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        # As for MultinomialNB, which is a poor model of anything but counts.
        tags.classifier_tags.poor_score = tags.input_tags.positive_only = self._needs_counts
        return tags

    @property
    def _needs_counts(self) -> bool:
        is_scaled = _as_table(self.features, "scale").get("scale", "none") != "none"
        return _as_table(self.model).get("distribution") == "multinomial" and not is_scaled

    def _check_values(self, X: Any, y: NDArray[Any]) -> None:
        if y.dtype.kind == "f" and np.isfinite(y).all():
            check_classification_targets(y)
        if self._needs_counts and (issparse(X) or (type(X) is np.ndarray and X.dtype.kind in "fi")):
            check_non_negative(X, "multinomial naive Bayes")

    # scikit-learn asks for these methods before a fit too, when only the declaration can answer.
    def _has_probabilities(self) -> bool:
        if self.__sklearn_is_fitted__():
            return _any_prediction(self.model_).probabilities is not None
        return self._spec is None or self._spec.loss != "hinge loss"

    def _has_scores(self) -> bool:
        if self._spec and self._spec.name in PROBABILITY_ONLY:
            return False
        if not self.__sklearn_is_fitted__():
            return True
        model = self.model_
        is_declared = isinstance(model.predictor, HasDecisionFunction)
        return is_declared or _any_prediction(model).scores is not None

    @available_if(_has_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: ArrayLike) -> Floats:
        """Give each class's probability, as rows by `classes_`. The SVMs lack this method.

        Args:
            X: Rows with the training columns, in the same order.

        Example:
            >>> FitscopeClassifier("tree").fit([[1], [2]], ["a", "b"]).predict_proba([[0]])
            array([[1., 0.]])
        """
        return self._apply(Model.predict_proba, X)

    @available_if(_has_scores)  # type: ignore[untyped-decorator]
    def decision_function(self, X: ArrayLike) -> Floats:
        """Give a signed score for each row with two classes, else rows by `classes_`.

        Args:
            X: Rows with the training columns, in the same order.

        Example:
            >>> logistic = FitscopeClassifier().fit([[1], [2], [3], [4]], list("abab"))
            >>> logistic.decision_function([[1], [4]]).round(2)
            array([-1.36,  1.36])
        """
        return self._apply(Model.decision_function, X)


def _as_table(choice: Any, bare: str = "name") -> Mapping[str, Any]:
    """A section's keys. `bare` is the key for which a bare name stands."""
    if isinstance(choice, Mapping):
        return choice
    return {} if choice is None else {bare: choice}


def _with_key(choice: Any, path: list[str], value: Any, bare: str = "name") -> Mapping[str, Any]:
    """The section with one key set. The caller's dictionary may be shared, so it is not changed."""
    table, (key, *rest) = _as_table(choice, bare), path
    if rest:
        value = _with_key(table.get(key), rest, value)
    return table if key in table and table[key] is value else {**table, key: value}


def _flattened(table: Mapping[str, Any]) -> dict[str, Any]:
    flat = dict(table)
    for name, value in table.items():
        if isinstance(value, Mapping):
            flat |= {f"{name}__{key}": item for key, item in _flattened(value).items()}
    return flat


def _checked(X: Any, estimator: _Estimator, min_rows: int = 1) -> Any:
    """Refuse the shapes that scikit-learn refuses. Cells keep their types for fitscope to read."""
    if hasattr(X, "columns"):
        return X
    converted = check_array(
        X,
        accept_sparse="csr",
        dtype=None,
        ensure_all_finite=False,
        ensure_min_samples=min_rows,
        estimator=estimator,
    )
    return X if isinstance(X, list | tuple | np.ma.MaskedArray) else converted


def _dense(X: Any) -> Any:
    n_rows, n_columns = X.shape
    if n_columns > MAX_TERMS or n_rows * n_columns > MAX_CELLS:
        raise InputError(
            f"The sparse X has {n_rows:,} rows and {n_columns:,} columns. fitscope trains on dense "
            f"rows, up to {MAX_TERMS:,} columns and {MAX_CELLS:,} cells. Keep fewer columns, with "
            "a vectorizer's max_features, an encoder's max_categories or TruncatedSVD."
        )
    return X.astype(np.float64, copy=False).toarray()


def _dense_blocks(X: Any) -> Iterator[Any]:
    block = 1 + BLOCK_CELLS // X.shape[1]
    return (X[start : start + block].toarray() for start in range(0, X.shape[0], block))


def _any_prediction(model: Model) -> Prediction:
    """The prediction of a typical row, which shows what kinds of output the model has."""
    return model.predict_encoded(model.preprocessor.fill[None])


def _convergence_warnings(model: Model) -> list[str]:
    """Why the run or an ensemble's member fell short. A tolerance of 0 asks for every step."""
    is_as_asked = model.status == "max-steps" and not model.settings.stopping.tolerance
    is_finished = is_as_asked or model.status in ("converged", "early-stopped")
    members = [text for text in model.solver_warnings if _UNFINISHED_MEMBER.search(text)]
    return members if is_finished else [model.message, *members]
