"""The same model in scikit-learn, which has one class for numbers and another for categories."""

from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .tally import category_sizes


def equivalent(problem: Problem, settings: Settings) -> SklearnEquivalent:
    counted = len(category_sizes(problem))
    if counted == len(problem.terms):
        name, argument = "CategoricalNB", f"alpha={settings.model['smoothing']!r}"
    else:
        name, argument = "GaussianNB", f"var_smoothing={settings.model['var_smoothing']!r}"
    caveat = ""
    if 0 < counted < len(problem.terms):
        caveat = "scikit-learn cannot mix numbers and categories: it fits bells to category codes."
    return SklearnEquivalent(
        (f"from sklearn.naive_bayes import {name}",), f"{name}({argument})", caveat
    )
