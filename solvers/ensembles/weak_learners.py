"""The ways in which AdaBoost fits its base model to weighted rows."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from ..common.data import Floats
from ..core.contract import Problem
from ..core.settings import Settings
from ..runtime.pausing import Work, in_background
from ..trees.builder import TreeBuilder
from ..trees.config import TreeConfig
from ..trees.samples import Samples, check_limits
from ..trees.tree_setup import set_up_trees, split_params
from .config import is_boosted_by_resampling, plain_tree_config
from .members import Estimator
from .resampling import Resampler
from .training import MemberTrainer, prediction_operations

Fit = tuple[Estimator, Floats]
"""A member, and the class that it predicts for each training row."""


class WeakLearner(ABC):
    trains_on = "the weighted rows"
    how_to_strengthen = "choose a stronger model.base"

    def __init__(self, problem: Problem) -> None:
        self._problem, self._total_weight = problem, problem.total_weight

    def set_up(self) -> Work[None]:
        yield from ()

    @abstractmethod
    def fit_predict(self, weights: Floats, index: int) -> Work[Fit]:
        """Train the member with this index on weights that add up to 1."""

    def stronger_settings(self) -> Mapping[str, int]:
        return {}


class TreeLearner(WeakLearner):
    """Sorts the features once, for all the rounds."""

    how_to_strengthen = "raise model.max_depth"

    def __init__(self, config: TreeConfig, problem: Problem, samples: Samples) -> None:
        super().__init__(problem)
        check_limits(problem)
        self._config, self._samples = config, samples

    def set_up(self) -> Work[None]:
        params = split_params(self._config, self._problem.n_classes)
        self._builder = TreeBuilder((yield from set_up_trees(self._problem, self._config, params)))

    def fit_predict(self, weights: Floats, index: int) -> Work[Fit]:
        builder, samples = self._builder, self._samples

        def fit() -> Fit:
            builder.set_targets(samples.y, weights * self._total_weight, samples.counts)
            tree, predicted = builder.build(), np.zeros(len(weights))
            builder.add_fitted_values(tree, 1.0, predicted)
            return tree, predicted

        return in_background(fit, builder.setup.operations_per_tree)

    def stronger_settings(self) -> Mapping[str, int]:
        depth = self._config.max_depth
        return {"model.max_depth": depth + 1} if isinstance(depth, int) else {}


class ReweightingLearner(WeakLearner):
    """Gives the weights to the base, scaled to the total that its penalty expects."""

    def __init__(self, base: Settings, problem: Problem, trainer: MemberTrainer) -> None:
        super().__init__(problem)
        self._base, self._trainer = base, trainer

    def fit_predict(self, weights: Floats, index: int) -> Work[Fit]:
        problem = yield from self._weighted_problem(weights, index)
        member = yield from self._trainer.train(self._base, problem, index)
        operations = prediction_operations(problem, len(design := self._problem.design))
        prediction = yield from in_background(lambda: member.predict(design), operations)
        return member, prediction.values

    def _weighted_problem(self, weights: Floats, index: int) -> Work[Problem]:
        yield
        return self._problem.reweighted(weights * self._total_weight)


class ResamplingLearner(ReweightingLearner):
    """Draws the rows for the base, with the weights as their probabilities."""

    trains_on = "rows drawn by weight"

    def __init__(
        self, base: Settings, problem: Problem, samples: Samples, trainer: MemberTrainer
    ) -> None:
        super().__init__(base, problem, trainer)
        self._resampler = Resampler(problem, samples)

    def _weighted_problem(self, weights: Floats, index: int) -> Work[Problem]:
        resampler, with_weights = self._resampler, self._base.model_spec.weighted
        random = np.random.default_rng([self._trainer.seed, index])
        return in_background(
            lambda: resampler.problem_drawn_by(weights, random, with_weights=with_weights),
            resampler.operations_per_problem,
        )


def weak_learner(
    base: Settings, problem: Problem, samples: Samples, trainer: MemberTrainer
) -> WeakLearner:
    if config := plain_tree_config(base):
        return TreeLearner(config, problem, samples)
    if is_boosted_by_resampling(base):
        return ResamplingLearner(base, problem, samples, trainer)
    return ReweightingLearner(base, problem, trainer)
