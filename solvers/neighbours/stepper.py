"""Train k nearest neighbours. There is nothing to minimise, so each step adds one neighbour.

The loss curves then show the error for every k up to the chosen one.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem, Termination
from ..core.settings import Settings
from ..core.stepper import PausableStepper
from ..runtime.pausing import Work, in_background, is_long
from . import explanation, leave_one_out
from .config import KnnConfig
from .distance import operations_per_feature
from .index import Index
from .kd_tree import FEW_FEATURES
from .leave_one_out import MAX_SAMPLE_ROWS, LeaveOneOut
from .predictor import NearestNeighbours
from .voting import Targets

MAX_ROWS, MAX_ROWS_OF_FEW_FEATURES = 200_000, 2_000_000
# The work, for pausing, of building the index for one row or cell, and of keeping one neighbour.
ROW_OPERATIONS, CELL_OPERATIONS, NEIGHBOUR_OPERATIONS = 600, 40, 400


class KnnStepper(PausableStepper):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__()
        _require_within_limits(problem)
        self._problem, self._config = problem, KnnConfig.read(settings.model)
        weights = _copy(problem.sample_weight), _copy(problem.frequency)
        self._targets = Targets(problem.y.copy(), problem.n_classes, *weights)
        self._k = min(self._config.k, self._targets.total_places)
        self._model = NearestNeighbours(problem.design, self._targets, self._config)

    def _set_up(self) -> Work[None]:
        design, k, p = self._problem.design, self._k, self._config.power
        cell_operations = CELL_OPERATIONS * operations_per_feature(p)
        operations = ROW_OPERATIONS * len(design) + cell_operations * design.size
        build = partial(Index.build, design, k, p, copy=not self._problem.owns_design)
        index = yield from in_background(build, operations)
        yield
        self._left_out = LeaveOneOut(index, self._targets, k)
        self._model = replace(self._model, points=index.training.points, index=index)

    def _step(self) -> Work[None]:
        # A caller that takes a step at a time reads each objective, which has no way to pause.
        if not self.steps and self.target_step <= self._k:
            each = self._left_out.index.query_operations + NEIGHBOUR_OPERATIONS * self._k
            if is_long(operations := MAX_SAMPLE_ROWS * int(each)):
                yield from in_background(self._left_out.search, operations)
        self.steps = min(self.target_step, self._k)
        if self.steps == self._k:
            stored, used = count(len(self._problem.y), "row"), count(self.steps, "neighbour")
            self.ending = Termination("converged", f"Stored {stored}; each prediction asks {used}.")

    def snapshot(self) -> NearestNeighbours:
        return replace(self._model, k=self.steps)

    def objective(self) -> float:
        """Return the leave-one-out error rate, or MSE."""
        return self.deferred_objective()()

    def deferred_objective(self) -> Callable[[], float]:
        if self._has_other_rows():
            return partial(self._left_out.error, self.steps, self._config.by_distance)
        return partial(leave_one_out.error, self._targets, self._targets.vote_of_all())

    def _has_other_rows(self) -> bool:
        return self.steps > 0 and self._targets.total_places > 1

    def explain(self) -> Sequence[ExplanationSection]:
        model = self.snapshot()
        if not self._has_other_rows():
            return [explanation.method(model)]
        worked = explanation.first_row(model, self._problem, *self._left_out.nearest(self.steps))
        return [explanation.method(model), worked]

    def warnings(self) -> Sequence[str]:
        k, frequency = self._config.k, self._targets.frequency
        if k > self._k:
            return [f"k = {k:,} exceeds the {self._k:,} training rows; all are used."]
        if frequency is not None and frequency.min() >= k > 1:
            return [
                f"Every row counts as at least {number(frequency.min())} rows, so the nearest "
                f"alone fills all k = {k:,} places. Raise model.k, or scale the weights down."
            ]
        return []


def _copy(weights: Floats | None) -> Floats | None:
    return None if weights is None else weights.copy()


def _require_within_limits(problem: Problem) -> None:
    n_samples, n_features = problem.design.shape
    if n_samples > (MAX_ROWS_OF_FEW_FEATURES if n_features <= FEW_FEATURES else MAX_ROWS):
        raise InputError(
            f"Nearest neighbours takes at most {MAX_ROWS:,} rows, or {MAX_ROWS_OF_FEW_FEATURES:,} "
            f"with up to {FEW_FEATURES} terms, since a prediction may look at every row, and there "
            f"are {n_samples:,}. Use fewer rows, or choose the model forest."
        )
