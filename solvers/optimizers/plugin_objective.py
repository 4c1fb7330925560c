"""A plugin's `Objective` as an `EmpiricalRisk`, so that every optimizer can train it."""

from collections.abc import Sequence
from functools import cached_property
from inspect import signature
from typing import Any

import numpy as np

from ..common.data import Floats, Ints
from ..core.capabilities import Objective
from ..core.contract import Diagnosis, Predictor, Problem
from ..core.settings import Settings
from ..runtime.clock import solver_time
from ..runtime.pausing import checkpoint
from ..training.powers import distant_column, powers_cancel
from .conditioning import sample_of, uneven_scales
from .hessian import DenseHessian, Hessian
from .objective import EmpiricalRisk

OPERATIONS_PER_SECOND = 1e9
PROBE = 1e-4  # the fraction of θ by which it is moved to measure the curvature
MAX_CANCELLATION = 1e5
"""The Hessian cancels by the square of this, which is all that its differences can resolve."""


def objective_of(problem: Problem, settings: Settings) -> EmpiricalRisk:
    declare = settings.model_spec.objective
    assert declare, "an optimizer is offered only to a model with an objective"
    declared = declare(problem, settings)
    if isinstance(declared, EmpiricalRisk):
        return declared
    return PluginObjective(declared, problem, settings)


class PluginObjective(EmpiricalRisk):
    def __init__(self, declared: Objective, problem: Problem, settings: Settings) -> None:
        shape = (len(declared.names()),)
        l1, l2 = (np.broadcast_to(part, shape).astype(np.float64) for part in declared.penalties())
        super().__init__(problem, settings, l1, l2)
        self._declared: Any = declared
        self.takes_rows = "rows" in signature(declared.gradient).parameters
        self.knows_curvature = hasattr(declared, "lipschitz")
        self._pass_seconds: float | None = None

    def names(self) -> Sequence[str]:
        return list(self._declared.names())

    def value(self, theta: Floats) -> float:
        checkpoint()
        began = solver_time()
        with np.errstate(all="ignore"):
            value = float(self._declared.value(theta))
        self._pass_seconds = solver_time() - began
        return value

    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        checkpoint()
        batch = {} if rows is None else {"rows": rows}
        return np.array(self._declared.gradient(theta, **batch), np.float64)

    def predictor(self, theta: Floats) -> Predictor:
        predictor: Predictor = self._declared.predictor(theta)
        return predictor

    def starting_point(self) -> Floats:
        if hasattr(self._declared, "starting_point"):
            return np.array(self._declared.starting_point(), np.float64)
        return super().starting_point()

    def lipschitz(self, batch_size: int) -> float | None:
        return float(self._declared.lipschitz(batch_size)) if self.knows_curvature else None

    def hessian(self, theta: Floats, stride: int = 1) -> Hessian:
        if hasattr(self._declared, "hessian"):
            return DenseHessian(np.array(self._declared.hessian(theta), np.float64))
        return super().hessian(theta)

    def duality_gap(self, theta: Floats, value: float, gradient: Floats) -> float | None:
        if hasattr(self._declared, "duality_gap"):
            return float(self._declared.duality_gap(theta))
        return None

    def loss_scale(self) -> float:
        return self._loss_scale

    @cached_property
    @np.errstate(all="ignore")
    def _loss_scale(self) -> float:
        """The objective at the start, less the part that is due to the target's offset."""
        y = self.problem.y
        varying = 1.0 if self.problem.n_classes else float(y.var() / np.mean(y**2))
        return super().loss_scale() * (varying if varying > 0 else 1.0)

    @np.errstate(all="ignore")
    def loss_scale_at(self, theta: Floats) -> float:
        """How much the loss would rise if the predictions moved by the target's deviation.

        The objective at the start may say nothing of that: Poisson's is 1 in every unit of y.
        """
        if self.problem.n_classes or not self.properties.smooth:
            return self.loss_scale()
        step, design = PROBE * theta, self.problem.design
        before, after = (self.predictor(at).predict(design).values for at in (theta, theta + step))
        change = self.gradient(theta + step) - self.gradient(theta) - 2 * self.l2 * step
        scale = float(step @ change / 2 * self.problem.y.var() / np.mean((after - before) ** 2))
        if not 0 < scale < np.inf:
            return self.loss_scale()
        return min(scale, max(self.loss_scale(), abs(self.value(theta))))

    def lost_precision(self) -> Diagnosis | None:
        """A plugin's θ cannot be put in a better basis, since its meaning is not known."""
        if not self.settings.model_spec.scaled:
            return None
        sample = sample_of(self.problem.design)
        is_distant = np.abs(sample[0]) > MAX_CANCELLATION * sample.std(axis=0)
        if (distant := np.flatnonzero(is_distant & (np.ptp(sample, axis=0) > 0))).size:
            name = self.problem.terms[distant[0]].name
            message = f"The features need scaling: {name} lies far from zero."
            return Diagnosis(message, {"features.scale": "standard"})
        if self.settings.feature_config.scale != "none" and (self.has_l1 or self.has_l2):
            return None  # the penalty rules out the large weights that would cancel
        column = distant_column(self.problem, MAX_CANCELLATION)
        return powers_cancel(self.problem, column) if column else None

    def uneven_scaling(self) -> str | None:
        if not self.settings.model_spec.scaled:
            return None
        return uneven_scales(self.problem, self.settings, has_intercept=True)

    def pass_cost(self) -> float:
        """Nothing is known of a plugin's arithmetic, so its last pass is timed."""
        if self._pass_seconds is None:
            self.value(self.starting_point())
        return OPERATIONS_PER_SECOND * (self._pass_seconds or 0.0)

    def as_declared(self) -> Objective:
        declared: Objective = self._declared
        return declared
