"""The same model in scikit-learn, which has one class for numbers and another for categories."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .config import NaiveBayesConfig
from .estimation import has_own_floors, shared_floor
from .sufficient_statistics import category_sizes, collect_statistics


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config, sizes = NaiveBayesConfig.read(settings.model), category_sizes(problem)
    if (n_categorical := len(sizes)) == len(problem.terms):
        # An ensemble's sample may lack a category.
        n_values = [sizes[term] for term in range(n_categorical)]
        name, argument = "CategoricalNB", f"alpha={config.smoothing!r}, min_categories={n_values}"
    else:
        name, argument = "GaussianNB", f"var_smoothing={_var_smoothing(problem, config)!r}"
    caveat = ""
    if 0 < n_categorical < len(problem.terms):
        caveat = "scikit-learn cannot mix numbers and categories: it fits Gaussians to the codes."
    elif has_own_floors(collect_statistics(problem)):
        caveat = (
            "scikit-learn's variance floor erases the columns in small units. "
            "With features.scale set to standard, both give this fit."
        )
    return SklearnEquivalent(
        (f"from sklearn.naive_bayes import {name}",), f"{name}({argument})", caveat
    )


def _var_smoothing(problem: Problem, config: NaiveBayesConfig) -> float:
    """Give the same floor in scikit-learn, whose largest variance ignores the weights."""
    if problem.sample_weight is None or not (largest := problem.design.var(axis=0).max()):
        return config.var_smoothing
    return shared_floor(collect_statistics(problem), config) / float(largest)
