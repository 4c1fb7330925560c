"""Bagging (Breiman, 1996): train each member on its own bootstrap sample, and let them vote."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from ..core.settings import Settings
from ..runtime.compiled.random import new_state
from ..runtime.pausing import Work, in_background
from .base import EnsembleStepper
from .explanation import explain_bagged_member, explain_bagging
from .out_of_bag import BaggedMember, OutOfBag
from .predictor import VotingPredictor
from .resampling import Bootstrap, Resampler
from .training import prediction_operations


class BaggingBase(EnsembleStepper):
    """The vote and its out-of-bag error. A subclass defines how a member is trained."""

    def __init__(self, problem: Problem, settings: Settings, n_members: int) -> None:
        super().__init__(problem, settings, n_members)
        self._prior = self._samples.prior(problem.n_classes)
        self._resampler = Resampler(problem, self._samples)
        self._out_of_bag = OutOfBag(problem, self._resampler)
        self._max_features = problem.design.shape[1]
        self._last: BaggedMember | None = None

    @abstractmethod
    def _next_member(self) -> Work[BaggedMember]:
        """Draw a bootstrap sample, train on it, and predict the rows that it left out."""

    def _add_member(self) -> Work[None]:
        self._last = yield from self._next_member()
        self._out_of_bag.add(self._last)
        self._append([self._last.member], 1.0)

    def _sample(self, index: int) -> Bootstrap:
        """A sample depends only on the seed and the member's index, so it can be drawn again."""
        return self._resampler.bootstrap(new_state(self._settings.seed, index))

    def bootstrap_counts(self, member: int) -> Floats:
        return self._sample(member).copies

    def objective(self) -> float:
        error = self._out_of_bag.error()
        return self._out_of_bag.error_of_prior(self._prior) if error is None else error

    def snapshot(self) -> VotingPredictor:
        members, weights = tuple(self._estimators), np.array(self._estimator_weights)
        n_classes, error = self._problem.n_classes, self._out_of_bag.error()
        return VotingPredictor(members, weights, self._prior, n_classes, out_of_bag_error=error)

    def explain(self) -> Sequence[ExplanationSection]:
        sections = explain_bagging(self._problem, self._resampler.n_units, self._max_features)
        if self._last:
            sections.append(explain_bagged_member(self.steps, self._last, self._out_of_bag))
        return sections


class BaggingStepper(BaggingBase):
    """Bagging of any model. Trees have a quicker way, in `forest.py`."""

    def __init__(
        self, problem: Problem, settings: Settings, n_members: int, base: Settings
    ) -> None:
        super().__init__(problem, settings, n_members)
        self._base = base

    def _next_member(self) -> Work[BaggedMember]:
        resampler, index = self._resampler, self.steps
        sample, problem = yield from in_background(
            lambda: self._draw(index), resampler.operations_per_problem
        )
        member = yield from self._trainer.train(self._base, problem, index)
        return (
            yield from in_background(
                lambda: self._out_of_bag.predict(member, sample),
                prediction_operations(problem, len(sample.left_out)),
            )
        )

    def _draw(self, index: int) -> tuple[Bootstrap, Problem]:
        sample, with_weights = self._sample(index), self._base.model_spec.weighted
        return sample, self._resampler.problem_of(sample, with_weights=with_weights)

    def _sample(self, index: int) -> Bootstrap:
        """A base that takes no weights is given rows that were drawn in proportion to theirs."""
        resampler = self._resampler
        if self._base.model_spec.weighted or np.ptp(resampler.unit_weights) == 0:
            return super()._sample(index)
        return resampler.weighted_bootstrap(np.random.default_rng([self._settings.seed, index]))
