"""The coefficient table, and the confidence band that goes with it."""

import warnings
from dataclasses import dataclass, field
from typing import Self, cast

import numpy as np
from numpy.typing import ArrayLike

from ...common.data import Floats
from ...evaluation.losses import sigmoid
from ...runtime.blas import single_threaded_blas
from ...training.model import Model
from ..predictor import LinearPredictor
from .covariance import Covariance
from .distributions import critical_value, two_sided_p
from .terms import CentredTerms

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class CoefficientTable:
    """The intercept first, then each term, in the data's own units. NaN is undefined."""

    estimates: Floats
    standard_errors: Floats
    p_values: Floats
    intervals: Floats

    @classmethod
    def of(cls, estimates: Floats, errors: Floats, degrees_of_freedom: float) -> Self:
        statistics = estimates / np.where(errors > 0, errors, np.nan)
        p_values = np.array([two_sided_p(t, degrees_of_freedom) for t in statistics.tolist()])
        return cls(estimates, errors, p_values, _intervals(estimates, errors, degrees_of_freedom))


@dataclass(frozen=True, eq=False)
class Inference(CoefficientTable):
    """What `infer` returns. Each array has the intercept first, then each of the model's terms.

    Attributes:
        names: "intercept", and the terms.
        estimates: The model's intercept and coefficients, in the data's own units.
        standard_errors: NaN for an intercept that the model lacks, and for collinear terms.
        p_values: Two-sided, for the hypothesis that the coefficient is 0.
        intervals: A row with the two ends of each 95% confidence interval.
        degrees_of_freedom: Of Student's t; infinite for logistic regression, which uses Wald's z.
        residual_sd: The residual standard deviation; NaN for logistic regression.
        aliased: The terms that are linear combinations of earlier ones.
        reduced: If there are any, the same four arrays for the fit without them, as R gives it.
        notes: Sentences on how to read the figures.

    Example:
        >>> from fitscope.solvers import fit
        >>> from fitscope.solvers.linear.inference import infer
        >>> x, y = [1, 2, 3, 4, 5], [2, 4, 5, 4, 5]
        >>> infer(fit(x, y, task="regression"), x, y).confidence_band([3]).round(2)
        array([[2.73, 5.27]])
    """

    names: tuple[str, ...]
    degrees_of_freedom: float
    residual_sd: float
    aliased: tuple[str, ...]
    reduced: CoefficientTable | None
    notes: tuple[str, ...]
    _model: Model = field(repr=False)
    _terms: CentredTerms = field(repr=False)
    _covariance: Covariance = field(repr=False)

    def confidence_band(self, X: ArrayLike) -> Floats:
        """Give the pointwise 95% interval of the fitted mean or probability at each row.

        Args:
            X: Rows with the columns that the model was trained on.

        Returns:
            A row with the two ends of each interval; NaN where collinear terms leave it undefined.
        """
        rows, _ = self._model._encode(X, warnings.warn)
        return self.band_of_encoded(rows)

    @np.errstate(all="ignore")
    @single_threaded_blas
    def band_of_encoded(self, X: Floats) -> Floats:
        """`confidence_band` for raw rows whose categories are already codes."""
        model, covariance = self._model, self._covariance
        design = model.preprocessor.design(X)
        columns = self._terms.expand(design)
        errors = np.where(covariance.is_estimable(columns), covariance.deviations(columns), np.nan)
        scores = cast(LinearPredictor, model.predictor).scores(design)[0]
        if model.target.categories:
            return sigmoid(_intervals(scores, errors, self.degrees_of_freedom))
        ends = _intervals(scores, self.residual_sd * errors, self.degrees_of_freedom)
        return model.target.from_fitted(ends)


def _intervals(centres: Floats, errors: Floats, degrees_of_freedom: float) -> Floats:
    half_widths = critical_value(1 - LEVEL, degrees_of_freedom) * errors
    return np.column_stack([centres - half_widths, centres + half_widths])
