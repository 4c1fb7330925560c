"""The out-of-bag error: each row is predicted by the members whose samples left it out."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, kernel_ready, take_weights
from ..core.contract import Prediction, Problem
from ..evaluation.metrics import error_name, loss
from ..trees.kernels.structs import Indices
from .kernels import VOTE, accumulate, count_items
from .members import Estimator
from .resampling import Bootstrap, Resampler


class BaggedMember(NamedTuple):
    member: Estimator
    left_out: Indices
    predicted: Floats
    """Its prediction for each unit that was left out."""


class OutOfBag:
    """The running votes, or sums, for each of the resampler's units."""

    def __init__(self, problem: Problem, resampler: Resampler) -> None:
        self.n_units, self.loss_name = resampler.n_units, error_name(problem.n_classes)
        self._design, self._resampler = kernel_ready(problem.design), resampler
        self._n_classes, self._y = problem.n_classes, resampler.per_unit(problem.y)
        is_weighted = problem.sample_weight is not None
        self._weights = resampler.per_unit(resampler.unit_weights) if is_weighted else None
        self._totals = np.zeros((self.n_units, max(problem.n_classes, 1)))
        self._times_left_out = np.zeros(self.n_units)
        self._error: float | None = None

    def predict(self, member: Estimator, sample: Bootstrap) -> BaggedMember:
        """Predict what the member's sample left out. This changes nothing, unlike `add`."""
        rows, n_rows = self._resampler.rows_of(sample.left_out), len(self._design)
        if len(rows) > n_rows:  # units of one row share its prediction
            predicted = member.predict_rows(self._design, np.arange(n_rows, dtype=np.uint32))[rows]
        else:
            predicted = member.predict_rows(self._design, rows)
        return BaggedMember(member, sample.left_out, predicted)

    def add(self, bagged: BaggedMember) -> None:
        column = VOTE if self._n_classes else 0
        accumulate(bagged.predicted, bagged.left_out, 1.0, column, self._totals)
        count_items(bagged.left_out, self._times_left_out)
        self._error = None

    def error(self) -> float | None:
        """The ensemble's error, or None while no row has been left out."""
        if self._error is None and len(units := np.flatnonzero(self._times_left_out)):
            if self._n_classes:
                predicted = self._totals.argmax(axis=1)[units]
            else:
                predicted = self._totals[units, 0] / self._times_left_out[units]
            self._error = self.error_on(units, predicted)
        return self._error

    def error_of_prior(self, prior: Floats) -> float:
        return self.error_on(slice(None), np.array([prior.argmax()]) if self._n_classes else prior)

    def error_on(self, units: NDArray[Any] | slice, predicted: NDArray[Any]) -> float:
        weights = take_weights(self._weights, units)
        return loss(self.loss_name, self._y[units], Prediction(predicted), weights)
