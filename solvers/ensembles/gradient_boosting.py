"""Gradient boosting (Friedman, 2001), with trees fitted to a Newton step on the loss.

The second-order splits and leaves are those of LogitBoost (Friedman, Hastie and Tibshirani, 2000).
"""

from collections.abc import Sequence

import numpy as np

from ..common.formatting import number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from ..runtime.pausing import Work, in_background
from ..trees.builder import TreeBuilder
from ..trees.builder_pool import BuilderPool
from ..trees.predictor import Tree
from ..trees.samples import check_limits
from ..trees.tree_setup import set_up_trees, split_params
from .base import EnsembleStepper
from .boosting_losses import LogLoss, Scores, SquaredError
from .config import GradientBoostingConfig
from .explanation import explain_boosting_round, explain_gradient_boosting
from .predictor import BoostedTrees

DIVERGENCE_FACTOR = 1e6  # times the initial loss
SAFE_RATE = 0.1
MAX_STABLE_RATE = 2.0
"""Above this a step overshoots by more than it gains, and the loss may swing up and down."""


class GradientBoostingStepper(EnsembleStepper):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        check_limits(problem)
        self._config = GradientBoostingConfig.read(settings.model)
        super().__init__(problem, settings, self._config.members)
        samples, n_classes = self._samples, problem.n_classes
        self._loss = LogLoss(samples, n_classes) if n_classes else SquaredError(samples)
        self._learning_rate = self._config.learning_rate

    def _set_up(self) -> Work[None]:
        loss, tree = self._loss, self._config.tree
        params = split_params(tree, n_classes=0, min_weight=loss.min_leaf_weight)
        setup = yield from set_up_trees(self._problem, tree, params, fits_residuals=True)
        self._builders = BuilderPool(setup)
        self._operations = len(loss.initial_scores) * setup.operations_per_tree
        self._scores = yield from in_background(
            lambda: Scores(loss.initial(), loss), self._operations
        )

    def _add_member(self) -> Work[None]:
        trees, scores = yield from in_background(self._boost, self._operations)
        self._previous_scores, self._scores = self._scores, scores
        self._append(trees, self._learning_rate)
        may_diverge = self._learning_rate > MAX_STABLE_RATE
        if may_diverge and self.objective() > DIVERGENCE_FACTOR * self._loss.initial_loss:
            self.ending = self._final_status()

    def _boost(self) -> tuple[list[Tree], Scores]:
        """One round: fit a tree to each output's gradient, and add it to the scores."""
        loss, rate, scores = self._loss, self._learning_rate, self._scores.values.copy()
        gradient = loss.gradient(scores)

        def fit_tree(builder: TreeBuilder, k: int) -> Tree:
            targets, weights = loss.newton_targets(gradient[k])
            builder.set_targets(targets, weights, self._samples.counts)
            tree = builder.build()
            loss.limit_step(tree.nodes["value"], rate)
            builder.add_fitted_values(tree, rate, scores[k])
            return tree

        return self._builders.map(fit_tree, range(len(scores))), Scores(scores, loss)

    def _final_status(self) -> Termination:
        if diagnosis := self.diagnose():
            return Termination("diverged", f"{diagnosis.message} Lower model.learning_rate.")
        return super()._final_status()

    def objective(self) -> float:
        return self._scores.mean_loss if self.steps else self._loss.initial_loss

    def snapshot(self) -> BoostedTrees:
        trees, rates = tuple(self._estimators), np.array(self._estimator_weights)
        return BoostedTrees(trees, rates, self._loss.initial_scores, self._problem.n_classes)

    def diagnose(self) -> Diagnosis | None:
        if not self.steps or self._learning_rate <= SAFE_RATE:
            return None
        loss, initial_loss = self.objective(), self._loss.initial_loss
        if self._learning_rate > MAX_STABLE_RATE:
            loss = max(loss, self._previous_scores.mean_loss)
        if not loss > 1.001 * initial_loss:
            return None
        return Diagnosis(
            f"The learning rate {number(self._learning_rate)} overshoots: the training loss rose "
            f"from {number(initial_loss)} to {number(loss)}.",
            {"model.learning_rate": SAFE_RATE},
        )

    def explain(self) -> Sequence[ExplanationSection]:
        loss, rate = self._loss, self._learning_rate
        sections = explain_gradient_boosting(loss, rate)
        if self.steps:
            tree = self._estimators[-len(loss.initial_scores)]
            assert isinstance(tree, Tree)
            change = self._previous_scores.mean_loss, self.objective()
            sections.append(
                explain_boosting_round(self.steps, tree, loss, rate, change, self._problem)
            )
        return sections
