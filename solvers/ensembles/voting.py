"""Voting: different models are each trained on every row, and their predictions are combined."""

from collections.abc import Sequence

import numpy as np

from ..common.errors import InputError
from ..core.capabilities import ExplanationSection
from ..core.contract import Prediction, Problem
from ..core.settings import Settings
from ..evaluation.metrics import error_name, loss
from ..runtime.pausing import Work, in_background
from .base import EnsembleStepper
from .config import VotingConfig
from .explanation import explain_voters, explain_voting
from .members import label
from .predictor import VotingPredictor, add_vote
from .resampling import Resampler
from .training import prediction_operations

MAX_SCORED_ROWS = 2000
"""Some voters predict slowly, so the training error is measured on at most this many rows."""


class VotingStepper(EnsembleStepper):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._config = VotingConfig.read(settings.model)
        super().__init__(problem, settings, len(self._config.voters))
        if problem.sample_weight is not None:
            require_weighted_voters(self._config.voters)
        self._is_soft = self._config.is_soft(problem.n_classes)
        self._prior = self._samples.prior(problem.n_classes)
        self._scored = Resampler(problem, self._samples).evenly_spaced(MAX_SCORED_ROWS)
        self._totals = np.zeros((len(self._scored.y), len(self._prior)))
        self._voter_errors: list[float] = []
        self._without_probabilities: list[str] = []

    def _add_member(self) -> Work[None]:
        config, index, design = self._config, self.steps, self._scored.design
        voter = yield from self._trainer.train(config.voters[index], self._problem, index)
        operations = prediction_operations(self._problem, len(design))
        prediction = yield from in_background(lambda: voter.predict(design), operations)

        weight = config.weights[index] if config.weights else 1.0
        add_vote(prediction, weight, self._problem.n_classes, self._is_soft, self._totals)
        self._voter_errors.append(self._error(prediction))
        if self._is_soft and prediction.probabilities is None:
            self._without_probabilities.append(label(voter))
        self._append([voter], weight)

    def _error(self, prediction: Prediction) -> float:
        scored = self._scored
        return loss(error_name(scored.n_classes), scored.y, prediction, scored.sample_weight)

    def objective(self) -> float:
        return self._error(self.snapshot().from_totals(self._totals))

    def snapshot(self) -> VotingPredictor:
        voters, weights = tuple(self._estimators), np.array(self._estimator_weights)
        return VotingPredictor(voters, weights, self._prior, self._problem.n_classes, self._is_soft)

    def warnings(self) -> Sequence[str]:
        certain = "gives no probabilities, so its vote counts as certain."
        return [*super().warnings(), *(f"{name} {certain}" for name in self._without_probabilities)]

    def explain(self) -> Sequence[ExplanationSection]:
        sections = explain_voting(self._problem.n_classes, self._is_soft)
        if self.steps:
            voters, name = self.snapshot().members(), error_name(self._problem.n_classes)
            sections.append(explain_voters(voters, name, self._voter_errors, self.objective()))
        return sections


def require_weighted_voters(voters: Sequence[Settings]) -> None:
    for voter in voters:
        if not voter.model_spec.weighted:
            raise InputError(
                f"The voter {voter.model_spec.name} takes no sample or class weights. "
                "Leave the weights out, or remove it from model.voters."
            )
