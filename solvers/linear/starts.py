"""Where a run starts, and several starts run side by side."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Linear, Objective
from ..core.contract import Diagnosis, Predictor, Stepper, Termination
from ..core.settings import Settings
from .objective import LinearObjective, RowObjective
from .walker import Walker
from .wave import WaveObjective, WavePredictor

TINY = 1e-150


def starting_point(objective: Objective, settings: Settings, index: int = 0) -> Floats:
    own = objective if isinstance(objective, RowObjective) else None
    size = own.size if own else len(objective.names())
    if own and index == 0:
        _refuse_if_tiny(own)
    init, given = settings.optimizer["init"], settings.optimizer["weights"]
    if index or init == "random":
        random = np.random.default_rng([settings.seed, index])
        return own.random_start(random) if own else random.standard_normal(size)
    if init == "given":
        return _given(objective, np.array(given, dtype=np.float64), size)
    if own and own.problem.warm is not None and (warm := _warm(own)) is not None:
        return warm
    return own.first_start() if own and init == "auto" else np.zeros(size)


def _refuse_if_tiny(objective: RowObjective) -> None:
    """Squares that underflow look like a perfect fit, on which an optimizer would stop at once."""
    stride = 1 + objective.rows // 16
    sizes = np.abs(np.column_stack((objective.X[::stride], objective.y[::stride]))).max(axis=0)
    if sizes.min() < TINY and sizes[sizes < TINY].any():
        raise InputError(
            "The values are too small for this optimizer: their squares underflow. "
            "Set features.scale to standard, or give the target in smaller units."
        )


def _given(objective: Objective, theta: Floats, size: int) -> Floats:
    if len(theta) != size:
        names = ", ".join(objective.names()[:6]) + (", …" if size > 6 else "")
        raise InputError(
            f"optimizer.weights must hold {size:,} numbers ({names}), not {len(theta):,}. "
            "Give one for each, or set optimizer.init to auto."
        )
    if not np.isfinite(objective.value(theta)):
        raise InputError("The objective overflows at optimizer.weights. Give smaller numbers.")
    return theta


def _warm(objective: RowObjective) -> Floats | None:
    warm = objective.problem.warm
    if isinstance(objective, WaveObjective) and isinstance(warm, WavePredictor):
        return np.array([warm.amplitude, warm.frequency])
    if isinstance(objective, LinearObjective) and isinstance(warm, Linear):
        weights = warm.weights()
        if weights and weights.coefficients.shape == (objective.outputs, objective.terms):
            return objective.pack(weights.intercepts, weights.coefficients)
    return None


def from_each_start(
    objective: Objective, settings: Settings, begin: Callable[[Floats, int], Walker[Any]]
) -> Stepper:
    """`begin` makes the optimizer for a starting point and its number."""
    indices = range(settings.optimizer["starts"])
    walkers = [begin(starting_point(objective, settings, index), index) for index in indices]
    return walkers[0] if len(walkers) == 1 else BestOfStarts(walkers)


class BestOfStarts:
    """Every start takes each step, and the one with the lowest objective speaks for all."""

    def __init__(self, walkers: Sequence[Walker[Any]]) -> None:
        self._walkers = walkers
        self._leader: Walker[Any] | None = None

    @property
    def _best(self) -> Walker[Any]:
        if self._leader is None:
            self._leader = min(self._walkers, key=_rank)
        return self._leader

    @property
    def steps(self) -> int:
        return max(walker.steps for walker in self._walkers)

    @property
    def ending(self) -> Termination | None:
        if not (all(walker.finished for walker in self._walkers) and self._best.ending):
            return None
        message = f"Best of {len(self._walkers):,} starts. {self._best.ending.message}"
        return replace(self._best.ending, message=message)

    def advance(self, steps: int) -> None:
        self._leader = None
        for walker in self._walkers:
            walker.advance(steps)

    def objective(self) -> float:
        return self._best.objective()

    def snapshot(self) -> Predictor:
        return self._best.snapshot()

    def landscape(self) -> Objective:
        return self._best.landscape()

    def position(self) -> Floats:
        return self._best.position()

    def warnings(self) -> Sequence[str]:
        return self._best.warnings()

    def diagnose(self) -> Diagnosis | None:
        if any(walker.finished for walker in self._walkers) and not all(
            walker.finished for walker in self._walkers
        ):
            return None  # another start may yet do better
        return self._best.diagnose()

    def explain(self) -> Sequence[ExplanationSection]:
        values = sorted(walker.objective() for walker in self._walkers)
        lines = (
            f"Start {self._walkers.index(self._best) + 1} of {len(values)} leads, and is shown.",
            "The lowest objectives: " + ", ".join(number(value, 3) for value in values[:5]),
        )
        return (*self._best.explain(), ExplanationSection("Starts", lines))


def _rank(walker: Walker[Any]) -> tuple[bool, float]:
    value = walker.objective()
    diverged = walker.ending is not None and walker.ending.status == "diverged"
    return diverged or bool(np.isnan(value)), value
