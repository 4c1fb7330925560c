"""The same model in scikit-learn, which has a class for each kind of feature."""

import numpy as np

from ..common.data import Ints
from ..core.contract import Problem
from ..core.settings import Settings
from ..core.specs import SklearnEquivalent
from .config import NaiveBayesConfig
from .counts import MIN_SMOOTHING, CountLikelihood
from .estimation import has_own_floors, shared_floor
from .sufficient_statistics import SufficientStatistics, collect_statistics

MIN_ABSENCE = 1e-13  # the least 1 − θ that survives rounding
_MIXED_IMPORTS = (
    "from scipy.special import softmax",
    "from sklearn.base import BaseEstimator, ClassifierMixin, clone",
)
_MIXED = """\
class MixedNB(ClassifierMixin, BaseEstimator):
    # Multiplies naive Bayes models of different columns, with the priors counted once.
    def __init__(self, parts):
        self.parts = parts

    def fit(self, X, y, sample_weight=None):
        self.fitted_ = [(clone(nb).fit(X[:, j], y, sample_weight), j) for nb, j in self.parts]
        self.classes_ = self.fitted_[0][0].classes_
        return self

    def predict_proba(self, X):
        joint = sum(nb.predict_joint_log_proba(X[:, j]) for nb, j in self.fitted_)
        priors = self.fitted_[0][0].class_log_prior_
        return softmax(joint - (len(self.parts) - 1) * np.nan_to_num(priors, neginf=0), axis=1)

    def predict(self, X):
        return self.classes_[self.predict_proba(X).argmax(axis=1)]"""


def to_sklearn(problem: Problem, settings: Settings) -> SklearnEquivalent:
    config = NaiveBayesConfig.read(settings.model)
    statistics = collect_statistics(problem, config)
    numbers, categories = np.flatnonzero(statistics.is_gaussian), sorted(statistics.counts)
    caveat = ""
    if has_own_floors(statistics):
        caveat = "scikit-learn's variance floor erases the columns in small units."
        if statistics.counted is None:
            caveat += " With features.scale set to standard, both give this fit."
    if len(numbers) and categories and statistics.counted is None:
        numbers, categories = np.arange(len(problem.terms)), []
        caveat = "scikit-learn cannot mix numbers and categories: it fits Gaussians to the codes."

    parts: list[tuple[str, str, Ints]] = []
    if counted := statistics.counted:
        name = "BernoulliNB" if counted.is_bernoulli else "MultinomialNB"
        alpha = _alpha(counted)
        parts.append((name, f"alpha={alpha!r}", counted.features))
        if alpha > max(config.smoothing, MIN_SMOOTHING):
            caveat = "scikit-learn needs a little smoothing for a feature in every row of a class."
    if len(numbers):
        floor = _var_smoothing(problem, numbers, statistics, config)
        parts.append(("GaussianNB", f"var_smoothing={floor!r}", numbers))
    if categories:
        # An ensemble's sample may lack a category.
        n_values = [statistics.counts[term].shape[1] for term in categories]
        arguments = f"alpha={config.smoothing!r}, min_categories={n_values}"
        parts.append(("CategoricalNB", arguments, np.array(categories)))

    imports = tuple(f"from sklearn.naive_bayes import {name}" for name, _, _ in parts)
    if len(parts) == 1:
        return SklearnEquivalent(imports, f"{parts[0][0]}({parts[0][1]})", caveat)
    pairs = ", ".join(f"({name}({keys}), {_ranges(columns)})" for name, keys, columns in parts)
    return SklearnEquivalent((*_MIXED_IMPORTS, *imports), f"MixedNB([{pairs}])", caveat, (_MIXED,))


def _alpha(counted: CountLikelihood) -> float:
    """Keep scikit-learn from taking log 0, which gives NaN. It finds 1 − θ from a rounded θ."""
    if counted.is_bernoulli and counted.log_absent.min() < np.log(MIN_ABSENCE):
        return max(counted.smoothing, float(f"{MIN_ABSENCE * counted.class_totals.max():.1g}"))
    return max(counted.smoothing, MIN_SMOOTHING)


def _ranges(columns: Ints) -> str:
    """Write increasing column numbers as runs, such as np.r_[0:2, 5:2005]."""
    runs = np.split(columns, np.flatnonzero(np.diff(columns) > 1) + 1)
    return f"np.r_[{', '.join(f'{run[0]}:{run[-1] + 1}' for run in runs)}]"


def _var_smoothing(
    problem: Problem, columns: Ints, statistics: SufficientStatistics, config: NaiveBayesConfig
) -> float:
    """Give the same floor in scikit-learn, whose largest variance ignores the weights."""
    if problem.sample_weight is None or not (largest := problem.design.var(axis=0)[columns].max()):
        return config.var_smoothing
    return shared_floor(statistics, config) / float(largest)
