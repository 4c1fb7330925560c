"""Diagnostics of naive Bayes, each with the setting that fixes it."""

import numpy as np

from ..common.errors import InputError
from ..common.formatting import number
from ..core.contract import Diagnosis, Problem
from .config import NaiveBayesConfig
from .estimation import MIN_VARIANCE, variance_floor
from .sufficient_statistics import SufficientStatistics

DELIBERATE_VAR_SMOOTHING = 1e-6  # a larger floor is taken to be on purpose


def require_variances(
    problem: Problem, statistics: SufficientStatistics, config: NaiveBayesConfig
) -> None:
    variances = statistics.variances + variance_floor(statistics, config)
    if not np.isfinite(variances).all() or _underflows(problem, statistics):
        raise InputError(
            "The values are too large or too small to square, so they have no variance. "
            "Set features.scale to standard."
        )


def _underflows(problem: Problem, statistics: SufficientStatistics) -> bool:
    """Tell whether no feature has a variance, although some numeric one is not constant."""
    is_numeric = np.ones(problem.design.shape[1], bool)
    is_numeric[list(statistics.counts)] = False
    if statistics.overall_variances.max() > MIN_VARIANCE or not is_numeric.any():
        return False
    ranges = np.ptp(problem.design, axis=0)[is_numeric]
    return bool(((ranges > 0) & (ranges < 1e-140)).any())


def diagnose(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics
) -> Diagnosis | None:
    return _floor_too_high(problem, config, statistics) or _tiny_weights(
        problem, config, statistics
    )


def _floor_too_high(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics
) -> Diagnosis | None:
    variances, floor = statistics.overall_variances, variance_floor(statistics, config)
    below = np.flatnonzero((variances > 0) & (variances < floor))
    if config.var_smoothing > DELIBERATE_VAR_SMOOTHING or not len(below):
        return None
    widest, narrow = problem.terms[variances.argmax()].name, problem.terms[below[0]].name
    return Diagnosis(
        f"The features need scaling: {widest} varies so much that the variance floor, "
        f"{number(floor, 2)}, exceeds the variance of {narrow}.",
        {"features.scale": "standard"},
    )


def _tiny_weights(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics
) -> Diagnosis | None:
    """Weights are counts, so smoothing outweighs weights that add up to 1."""
    total = float(statistics.class_totals.sum())
    mean_weight = total / len(problem.y)
    if not statistics.counts or mean_weight > 0.1 or 10 * config.smoothing < total:
        return None
    if config.smoothing < 2 * mean_weight:
        return None
    return Diagnosis(
        f"The weights add up to only {number(total, 2)}, so a smoothing of "
        f"{number(config.smoothing)} outweighs the counts of the categories.",
        {"model.smoothing": float(f"{mean_weight:.1g}")},
    )
