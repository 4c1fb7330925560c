"""Naive Bayes by maximum likelihood, with additive (Laplace) smoothing:

    minimise  −(1/m) Σᵢ [log p(yᵢ) + Σⱼ log p(xᵢⱼ | yᵢ)]

The sum separates, so each factor has a closed form: the prior is a class's fraction of the rows, a
numeric feature has its Gaussian in each class, and a categorical one has its frequencies there.
"""

import numpy as np

from ..common.data import Floats
from ..evaluation.metrics import log_loss
from .config import NaiveBayesConfig
from .predictor import NaiveBayes
from .sufficient_statistics import SufficientStatistics

MIN_VARIANCE = 1e-290  # a smaller one has lost its digits


def estimate(statistics: SufficientStatistics, config: NaiveBayesConfig) -> NaiveBayes:
    return NaiveBayes(
        class_priors=statistics.class_totals / statistics.class_totals.sum(),
        means=statistics.means,
        variances=statistics.variances + variance_floor(statistics, config),
        tables={j: _smoothed(counts, config.smoothing) for j, counts in statistics.counts.items()},
        n_features_used=statistics.means.shape[1],
    )


def variance_floor(statistics: SufficientStatistics, config: NaiveBayesConfig) -> float:
    """Return what is added to every variance, so that a constant feature has a density too."""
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
    return np.cumsum([log_loss_of_counts(statistics.class_totals, model.class_priors), *by_feature])


def log_loss_of_counts(counts: Floats, probabilities: Floats) -> float:
    """Take each cell as one row, which has the cell's probability and is weighted by its count."""
    return log_loss(np.zeros(counts.size), probabilities.reshape(-1, 1), counts.ravel())
