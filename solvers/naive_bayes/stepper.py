"""Train naive Bayes. The set-up estimates everything; each step multiplies in one more feature."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..common.data import Floats
from ..common.formatting import count
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..core.stepper import PausableStepper
from ..runtime.pausing import Work, in_background
from . import diagnostics, explanation
from .config import NaiveBayesConfig
from .estimation import estimate, log_loss_of_counts, negative_log_likelihoods
from .predictor import NaiveBayes
from .sufficient_statistics import (
    SufficientStatistics,
    category_sizes,
    collect_statistics,
    collection_operations,
)

TABLE_OPERATIONS = 50_000  # the fixed cost of one categorical feature's table, for pausing


@dataclass(frozen=True, eq=False)
class _Fit:
    statistics: SufficientStatistics
    model: NaiveBayes
    objectives: Floats
    """The objective at each step."""


class NaiveBayesStepper(PausableStepper):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__()
        self._problem, self._config = problem, NaiveBayesConfig.read(settings.model)
        self._fit: _Fit | None = None

    def _set_up(self) -> Work[None]:
        collect = partial(collect_statistics, self._problem, self._config)
        statistics = yield from in_background(collect, collection_operations(self._problem))
        yield
        diagnostics.require_counts(self._problem, statistics)
        diagnostics.require_variances(self._problem, statistics, self._config)
        operations = TABLE_OPERATIONS * len(statistics.counts)
        self._fit = yield from in_background(partial(self._fit_to, statistics), operations)

    def _fit_to(self, statistics: SufficientStatistics) -> _Fit:
        model = estimate(self._problem, statistics, self._config)
        return _Fit(statistics, model, negative_log_likelihoods(statistics, model))

    def _step(self) -> Work[None]:
        n_features = self._problem.design.shape[1]
        self.steps = min(self.target_step, n_features)
        if self.steps == n_features:
            message = f"Multiplied the priors by {count(self.steps, 'term')}."
            self.ending = Termination("converged", message)
        yield from ()

    def objective(self) -> float:
        if self._fit is None:
            priors = self.snapshot().class_priors
            return log_loss_of_counts(priors, priors)
        return float(self._fit.objectives[self.steps])

    def snapshot(self) -> NaiveBayes:
        if self._fit is None:
            return _priors_alone(self._problem)
        return replace(self._fit.model, n_features_used=self.steps)

    def explain(self) -> Sequence[ExplanationSection]:
        if self._fit is None:
            return [explanation.OBJECTIVE]
        return explanation.sections(
            self._problem, self._config, self._fit.statistics, self.snapshot()
        )

    def diagnose(self) -> Diagnosis | None:
        if self._fit is None:
            return None
        return diagnostics.diagnose(self._problem, self._config, self._fit.statistics)


def _priors_alone(problem: Problem) -> NaiveBayes:
    """Make the model of step 0 without a pass over the features, whose densities are unused."""
    totals = np.bincount(problem.y.astype(np.int64), problem.sample_weight, problem.n_classes)
    shape = problem.n_classes, problem.design.shape[1]
    uniform = {
        feature: np.full((problem.n_classes, size), 1 / size)
        for feature, size in category_sizes(problem).items()
    }
    return NaiveBayes(totals / totals.sum(), np.zeros(shape), np.ones(shape), uniform, 0)
