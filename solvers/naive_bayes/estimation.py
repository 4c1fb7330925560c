"""Naive Bayes by maximum likelihood, with additive (Laplace) smoothing:

    minimise  −(1/m) Σᵢ [log p(yᵢ) + Σⱼ log p(xᵢⱼ | yᵢ)]

The sum separates, so each factor has a closed form: the prior is a class's fraction of the rows, a
numeric feature has its Gaussian in each class, and a categorical one has its frequencies there.
Word counts are in `counts.py`.
"""

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats
from ..core.contract import Problem
from ..evaluation.metrics import log_loss
from .config import NaiveBayesConfig
from .predictor import NaiveBayes
from .sufficient_statistics import SufficientStatistics

MIN_VARIANCE = 1e-290  # a smaller one has lost its digits
MAX_VARIANCE_RATIO = 1e11  # at which the default floor is 100 times the smaller variance
ROUNDING = 1e-14  # a feature that varies by this fraction of its mean is constant


def estimate(
    problem: Problem, statistics: SufficientStatistics, config: NaiveBayesConfig
) -> NaiveBayes:
    return NaiveBayes(
        class_priors=statistics.class_totals / statistics.class_totals.sum(),
        means=statistics.means,
        variances=statistics.variances + variance_floors(statistics, config),
        tables={j: _smoothed(counts, config.smoothing) for j, counts in statistics.counts.items()},
        n_features_used=statistics.means.shape[1],
        counted=statistics.counted,
        terms=problem.terms,
        class_names=problem.target.categories,
    )


def variance_floors(statistics: SufficientStatistics, config: NaiveBayesConfig) -> Floats:
    """Return what is added to each feature's variances, so that a constant has a density too."""
    floors = np.full(statistics.means.shape[1], shared_floor(statistics, config))
    if has_own_floors(statistics):
        own = np.maximum(config.var_smoothing * statistics.overall_variances, MIN_VARIANCE)
        return np.where(_varies(statistics), own, floors)
    return floors


def has_own_floors(statistics: SufficientStatistics) -> bool:
    """Tell whether units differ so much that a shared floor would erase some feature.

    Each floor then follows its feature's own variance, which gives the fit of standardised data.
    """
    variances = statistics.overall_variances
    is_tiny = variances < variances.max() / MAX_VARIANCE_RATIO
    return bool(is_tiny.any() and (is_tiny & _varies(statistics)).any())


def _varies(statistics: SufficientStatistics) -> NDArray[np.bool_]:
    variances, sizes = statistics.overall_variances, np.abs(statistics.means).max(axis=0)
    varies: NDArray[np.bool_] = (variances > MIN_VARIANCE) & (np.sqrt(variances) > ROUNDING * sizes)
    return varies


def shared_floor(statistics: SufficientStatistics, config: NaiveBayesConfig) -> float:
    """Return scikit-learn's floor: a fraction of the largest variance of any feature."""
    largest = float(statistics.overall_variances.max()) or 1.0
    return max(config.var_smoothing * largest, MIN_VARIANCE)


def _smoothed(counts: Floats, alpha: float) -> Floats:
    """Return p(category | class) = (count + α) / (the class's count + α · categories)."""
    smoothed = counts + alpha
    smoothed[smoothed.sum(axis=1) == 0] = 1  # a class without weight or smoothing is uniform
    table: Floats = smoothed / smoothed.sum(axis=1, keepdims=True)
    return table


def negative_log_likelihoods(statistics: SufficientStatistics, model: NaiveBayes) -> Floats:
    """Return the objective with the priors alone, with the first feature too, and so on."""
    variances = model.variances
    gaussian = (np.log(2 * np.pi) + np.log(variances) + statistics.variances / variances) / 2
    by_feature = (model.class_priors[:, None] * gaussian).sum(axis=0)
    for feature, counts in statistics.counts.items():
        by_feature[feature] = log_loss_of_counts(counts, model.tables[feature])
    if model.counted:
        by_feature[model.counted.features] = model.counted.mean_losses()
    of_priors = log_loss_of_counts(statistics.class_totals, model.class_priors)
    return np.concatenate([[of_priors], by_feature]).cumsum()


def log_loss_of_counts(counts: Floats, probabilities: Floats) -> float:
    """Take each cell as one row, which has the cell's probability and is weighted by its count."""
    return log_loss(np.zeros(counts.size), probabilities.reshape(-1, 1), counts.ravel())
