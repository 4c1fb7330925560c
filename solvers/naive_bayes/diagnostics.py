"""Diagnostics of naive Bayes, each with the setting that fixes it."""

import numpy as np

from ..common.data import Ints
from ..common.errors import InputError
from ..common.formatting import number, short_name
from ..core.contract import Diagnosis, Problem
from .config import NaiveBayesConfig
from .estimation import MIN_VARIANCE, variance_floors
from .sufficient_statistics import SufficientStatistics

DELIBERATE_VAR_SMOOTHING = 1e-6  # a larger floor is taken to be on purpose


def require_counts(problem: Problem, statistics: SufficientStatistics) -> None:
    """Refuse what a multinomial cannot count. Bernoulli takes any value, as in scikit-learn."""
    if not statistics.counted or statistics.counted.is_bernoulli:
        return
    if (feature := statistics.negative_feature) is not None:
        needs = "Multinomial naive Bayes needs counts"
        if (unscaled := _negative_before_scaling(problem, statistics.counted.features)) is None:
            raise InputError(
                f"{needs}, but scaling makes {short_name(problem.terms[feature].name)} negative. "
                "Set features.scale to none, or to shared if another model needs scaling."
            )
        raise InputError(
            f"{needs}, but {short_name(problem.terms[unscaled].name)} has negative values. "
            "Leave it out, or set model.distribution to gaussian."
        )
    if not np.isfinite(statistics.counted.occurrences.sum()):
        raise InputError("The counts are too large to add up. Set features.scale to shared.")


def _negative_before_scaling(problem: Problem, features: Ints) -> int | None:
    """Find the first of these features that is negative in the data's own units."""
    columns = features[features < problem.base.shape[1]]  # the rest are their products
    return next(map(int, columns[problem.base.min(axis=0)[columns] < 0]), None)


def require_variances(
    problem: Problem, statistics: SufficientStatistics, config: NaiveBayesConfig
) -> None:
    variances = statistics.variances + variance_floors(statistics, config)
    has_none = statistics.overall_variances.max() <= MIN_VARIANCE
    if not np.isfinite(variances).all() or (has_none and len(_underflowed(problem, statistics))):
        raise InputError(
            "The values are too large or too small to square, so they have no variance. "
            "Set features.scale to standard."
        )


def _underflowed(problem: Problem, statistics: SufficientStatistics) -> Ints:
    """List the numeric features that have no variance, although they are not constant."""
    has_none = (statistics.overall_variances <= MIN_VARIANCE) & statistics.is_gaussian
    ranges = np.ptp(problem.design[:, has_none], axis=0)
    features: Ints = np.flatnonzero(has_none)[(ranges > 0) & (ranges < 1e-140)]
    return features


def diagnose(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics
) -> Diagnosis | None:
    return (
        _too_small_to_square(problem, statistics)
        or _gaussian_words(problem, config)
        or _floor_too_high(problem, config, statistics)
        or _not_presence(problem, statistics)
        or _tiny_weights(problem, config, statistics)
    )


def _gaussian_words(problem: Problem, config: NaiveBayesConfig) -> Diagnosis | None:
    if config.distribution != "gaussian" or all(term.unit != "words" for term in problem.terms):
        return None
    return Diagnosis(
        "A word's count is nearly always 0, which a bell curve fits badly.",
        {"model.distribution": "auto"},
    )


def _not_presence(problem: Problem, statistics: SufficientStatistics) -> Diagnosis | None:
    """Detect Bernoulli features for which being above 0 does not mean being present."""
    if not (counted := statistics.counted) or not counted.is_bernoulli:
        return None
    asks = "Bernoulli naive Bayes asks only whether a value is above 0"
    gaussian = {"model.distribution": "gaussian"}
    if (counted.occurrences == counted.class_totals[:, None]).all():
        return Diagnosis(f"{asks}, and every value is.", gaussian)
    if (feature := statistics.negative_feature) is None:
        return None
    unscaled = _negative_before_scaling(problem, counted.features)
    name = short_name(problem.terms[feature if unscaled is None else unscaled].name)
    if unscaled is None:
        return Diagnosis(f"{asks}, and scaling moves the 0 of {name}.", {"features.scale": "none"})
    if len(np.unique(problem.design[:, unscaled])) <= 2:  # such as −1 and 1
        return None
    return Diagnosis(f"{asks}, so the negative values of {name} count as absent.", gaussian)


def _too_small_to_square(problem: Problem, statistics: SufficientStatistics) -> Diagnosis | None:
    if not len(features := _underflowed(problem, statistics)):
        return None
    return Diagnosis(
        f"The features need scaling: {problem.terms[features[0]].name} is too small to square, so "
        "it has no variance and no effect.",
        {"features.scale": "standard"},
    )


def _floor_too_high(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics
) -> Diagnosis | None:
    variances, floors = statistics.overall_variances, variance_floors(statistics, config)
    below = np.flatnonzero((variances > 0) & (variances < floors))
    if config.var_smoothing > DELIBERATE_VAR_SMOOTHING or not len(below):
        return None
    widest, narrow = problem.terms[variances.argmax()].name, problem.terms[below[0]].name
    return Diagnosis(
        f"The features need scaling: {widest} varies so much that the variance floor, "
        f"{number(floors[below[0]], 2)}, exceeds the variance of {narrow}.",
        {"features.scale": "standard"},
    )


def _tiny_weights(
    problem: Problem, config: NaiveBayesConfig, statistics: SufficientStatistics
) -> Diagnosis | None:
    """Weights are counts, so smoothing outweighs weights that add up to 1."""
    total = float(statistics.class_totals.sum())
    mean_weight = total / len(problem.y)
    if statistics.is_gaussian.all() or mean_weight > 0.1 or 10 * config.smoothing < total:
        return None
    if config.smoothing < 2 * mean_weight:
        return None
    return Diagnosis(
        f"The weights add up to only {number(total, 2)}, so a smoothing of "
        f"{number(config.smoothing)} outweighs the counts"
        f"{' of the categories' * (not statistics.counted)}.",
        {"model.smoothing": float(f"{mean_weight:.1g}")},
    )
