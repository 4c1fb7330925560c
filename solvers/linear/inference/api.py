"""From a fitted model and its training rows to its coefficient table."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from ...common.data import Data
from ...common.errors import InputError, unknown
from ...common.formatting import count, name_list
from ...core.contract import Problem
from ...preprocessing.alignment import check_indexes
from ...preprocessing.categories import missing_code
from ...preprocessing.input_arrays import as_data
from ...preprocessing.preprocessor import Preprocessor
from ...runtime.blas import single_threaded_blas
from ...training.model import Model
from ...training.problem import without_absent_classes
from ..config import LinearConfig
from . import likelihood
from .table import CoefficientTable, Inference
from .terms import CentredTerms
from .validity import NoInferenceError, check_settings, check_size


def infer(
    model: Model, X: ArrayLike, y: ArrayLike, *, sample_weight: ArrayLike | None = None
) -> Inference:
    """Give the standard errors, p-values and 95% confidence intervals of a model's coefficients.

    Args:
        model: An unpenalised `linear` or two-class `logistic` model, fitted or loaded.
        X, y, sample_weight: The rows that it was trained on, which a model does not keep.

    Raises:
        ValueError: They would be invalid, as under a penalty or separation. The message says why.

    Example:
        >>> from fitscope.solvers import fit
        >>> x, y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]
        >>> table = infer(fit(x, y, task="regression"), x, y)
        >>> table.standard_errors.round(3), table.p_values.round(3)
        (array([0.938, 0.283]), array([0.101, 0.124]))
    """
    check_settings(model.settings, len(model.trained_classes))
    preprocessor, target = model.preprocessor, model.target
    train = _training_rows(model, X, y, sample_weight)
    base, weights = preprocessor.base(train.X), train.sample_weight
    design = preprocessor.rescale(preprocessor.expand(base))
    problem = Problem(design, target.to_fitted(train.y), target, base, preprocessor, weights)
    try:
        return infer_from_problem(model, without_absent_classes(problem)[0], train)
    except NoInferenceError as error:
        if error.cause != likelihood.SHORT:
            raise
        doubt = "Or these are not the rows that it was trained on."
        raise NoInferenceError(error.cause, f"{error.detail} {doubt}") from None


def _training_rows(
    model: Model, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None
) -> Data:
    """Read the rows as the model reads those to predict, so that it adds any derived columns."""
    check_indexes({"X": X, "y": y, "sample_weight": sample_weight}, warnings.warn)
    rows, _ = model._encode(X, warnings.warn)
    given, _ = as_data(rows, y, model.settings.task, sample_weight)
    target, values = model.target, given.y
    if target.fit_log and values.min() <= 0:
        raise InputError("The model fits the logarithm of y, so y must be above 0.")
    if target.categories:
        for label in set(given.target.categories) - set(target.categories):
            raise unknown("class", label, target.categories)
        codes = np.array([target.categories.index(label) for label in given.target.categories])
        values = codes[values.astype(np.int64)].astype(np.float64)
    return Data(given.X, values, model.preprocessor.columns, target, given.sample_weight)


@np.errstate(all="ignore")
@single_threaded_blas
def infer_from_problem(model: Model, problem: Problem, train: Data) -> Inference:
    """Do as `infer` does, for training rows that are already preprocessed."""
    check_settings(model.settings, len(model.trained_classes))
    check_size(*problem.design.shape)
    if model.status == "diverged":
        raise NoInferenceError("the run diverged", "Choose the optimizer auto.")
    terms = CentredTerms(problem, LinearConfig.read(model.settings.model).intercept)
    measure = likelihood.logistic if problem.n_classes else likelihood.least_squares
    covariance, freedom, deviation = measure(model, problem, terms)

    assert model.own_weights is not None
    names = ("intercept", *model.terms)
    estimates = np.append(model.own_weights.intercepts, model.own_weights.coefficients)
    errors = covariance.deviations(terms.to_raw) * (1 if math.isnan(deviation) else deviation)
    errors[0] = errors[0] if terms.has_intercept else np.nan
    reduced, dependent = None, covariance.dependent
    if len(dependent):
        # Of the equally good fits, this is the one in which the dependent terms have no weight.
        null = covariance.along_null(terms.to_raw)
        null[dependent] = (terms.to_raw @ covariance.null)[dependent]
        without = estimates - null @ np.linalg.solve(null[dependent], estimates[dependent])
        without[dependent] = errors[dependent] = np.nan
        reduced = CoefficientTable.of(without, errors, freedom)
        errors = np.where(null.any(axis=1), np.nan, errors)

    aliased = tuple(names[term] for term in dependent)
    return Inference(
        **vars(CoefficientTable.of(estimates, errors, freedom)),
        names=names,
        degrees_of_freedom=freedom,
        residual_sd=deviation,
        aliased=aliased,
        reduced=reduced,
        notes=_notes(model, train, deviation),
        _model=model,
        _terms=terms,
        _covariance=covariance,
    )


def _notes(model: Model, train: Data, deviation: float) -> tuple[str, ...]:
    notes = []
    if deviation == 0:
        notes.append("The fit is exact, so the standard errors are 0 and there are no p-values.")
    if model.target.fit_log:
        notes.append(f"The coefficients are for {model.target.as_fitted.name}.")
    if train.sample_weight is not None:
        notes.append("A weight of 2 counts as the row twice.")
    if filled := _filled_cells(model.preprocessor, train):
        cells, columns = count(sum(filled.values()), "missing value"), name_list(list(filled), 3)
        notes.append(f"Filled values count as observed: {cells} in {columns}.")
    return tuple(notes)


def _filled_cells(preprocessor: Preprocessor, train: Data) -> dict[str, int]:
    """Count the missing cells of each column in which missing is not a category."""
    counts = np.isnan(train.X).sum(axis=0).tolist()
    return {
        column.name: n_missing
        for index, (column, n_missing) in enumerate(zip(train.columns, counts, strict=True))
        if n_missing and missing_code(column) not in preprocessor.seen.get(index, ())
    }
