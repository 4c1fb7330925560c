"""AdaBoost (Freund and Schapire, 1997), for any number of classes: SAMME (Zhu et al., 2009)."""

import math
from collections.abc import Sequence

import numpy as np

from ..common.data import Floats, Ints
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..runtime.pausing import Work
from ..trees.samples import Samples
from .base import EnsembleStepper
from .config import AdaBoostConfig
from .explanation import AdaBoostRound, explain_adaboost, explain_adaboost_round
from .members import Estimator
from .predictor import AdaBoostPredictor
from .weak_learners import weak_learner

MIN_WEIGHT = float(np.finfo(np.float64).eps)
"""No row's fraction of the weight falls below this, so that every error and α stays finite."""
MAX_TOTAL_FLOOR = 1e-8
CHANCE_TOLERANCE = 1e-10


class AdaBoostStepper(EnsembleStepper):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        config = AdaBoostConfig.read(settings.model)
        super().__init__(problem, settings, config.members)
        samples = self._samples
        self._learning_rate, self._prior = config.learning_rate, samples.prior(problem.n_classes)
        self._learner = weak_learner(config.member_settings, problem, samples, self._trainer)
        self._weights: Floats = samples.weights / samples.weights.sum()
        self._min_weights = _weight_floor(samples)
        self._log_objective = 0.0
        self._last_round: AdaBoostRound | None = None

    def _set_up(self) -> Work[None]:
        yield from self._learner.set_up()

    def _add_member(self) -> Work[None]:
        n_classes = self._problem.n_classes
        member, predicted = yield from self._learner.fit_predict(self._weights, self.steps)
        is_wrong = predicted != self._samples.y
        error = float(np.sum(self._weights * is_wrong))
        if error == 0:
            self._end_with_perfect(member)
            return
        if error >= 1 - 1 / n_classes - CHANCE_TOLERANCE:
            self._end_at_chance(error)
            return

        alpha = self._learning_rate * (math.log((1 - error) / error) + math.log(n_classes - 1))
        # Scaling correct rows by exp(−α) equals scaling the others by exp(α), and cannot overflow.
        shrink = math.exp(-alpha)
        normaliser = error + (1 - error) * shrink
        self._weights *= np.array([shrink / normaliser, 1 / normaliser]).take(is_wrong)
        np.maximum(self._weights, self._min_weights, out=self._weights)
        self._weights /= self._weights.sum()

        self._log_objective += alpha / n_classes + math.log(normaliser)
        self._last_round = AdaBoostRound(member, int(np.count_nonzero(is_wrong)), error, alpha)
        self._append([member], alpha)

    def _end_with_perfect(self, member: Estimator) -> None:
        alpha = 1.0 + sum(self._estimator_weights)  # outvotes the others, as an infinite α would
        self._last_round, self._log_objective = AdaBoostRound(member, 0, 0.0, alpha), -math.inf
        self._append([member], alpha)
        message = f"Learner {self.steps:,} misclassifies no row, so nothing is left to boost."
        self.ending = Termination("converged", message)

    def _end_at_chance(self, error: float) -> None:
        after = f" after {count(self.steps, 'round')}" if self.steps else ""
        cause = f"No learner beats chance{after} (weighted error {number(error)})"
        self.ending = Termination("converged", f"{cause}; {self._learner.how_to_strengthen}.")

    def objective(self) -> float:
        with np.errstate(over="ignore"):
            return float(np.exp(self._log_objective))

    def snapshot(self) -> AdaBoostPredictor:
        members, alphas = tuple(self._estimators), np.array(self._estimator_weights)
        return AdaBoostPredictor(members, alphas, self._prior, self._problem.n_classes)

    def row_weights(self) -> Floats:
        return self._weights.copy()

    def boosting_weights(self, member: int, rows: Ints) -> Floats:
        """Each earlier member that misclassified a row multiplied its weight by exp(α)."""
        indices, y, exponents = rows.astype(np.uint32), self._samples.y[rows], np.zeros(len(rows))
        for earlier, alpha in zip(self._estimators[:member], self._estimator_weights, strict=False):
            exponents += alpha * (earlier.predict_rows(self._design, indices) != y)
        weights: Floats = self._samples.weights[rows] * np.exp(exponents - exponents.max())
        return weights / float(weights.mean() or 1)

    def diagnose(self) -> Diagnosis | None:
        return super().diagnose() or self._diagnose_boosting()

    def _diagnose_boosting(self) -> Diagnosis | None:
        if self.ending and self.ending.status == "converged" and not self.steps:
            return Diagnosis(self.ending.message, self._learner.stronger_settings())
        if self._learning_rate > 2 and self._log_objective > 0:
            rate = number(self._learning_rate)
            message = f"The learning rate {rate} overshoots: each learner undoes the last."
            return Diagnosis(message, {"model.learning_rate": 1.0})
        return None

    def warnings(self) -> Sequence[str]:
        diagnosis = self._diagnose_boosting() if self.steps else None
        return [*super().warnings(), *([diagnosis.message] if diagnosis else [])]

    def explain(self) -> Sequence[ExplanationSection]:
        sections = explain_adaboost(self._learner.trains_on)
        if last := self._last_round:
            rate, max_weight = self._learning_rate, float(self._weights.max())
            sections.append(
                explain_adaboost_round(self.steps, last, rate, max_weight, self._problem)
            )
        return sections


def _weight_floor(samples: Samples) -> Floats:
    """A row that counts twice has twice the floor, unless the counts are huge, as in a survey."""
    scale = min(1.0, MAX_TOTAL_FLOOR / (MIN_WEIGHT * samples.counts.sum()))
    floor: Floats = MIN_WEIGHT * scale * samples.counts * (samples.weights > 0)
    return floor
