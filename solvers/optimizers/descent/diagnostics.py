"""Diagnostics of gradient descent: divergence, slow progress, and the setting to change."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np

from ...common.data import Floats
from ...common.errors import InputError
from ...common.formatting import count, number
from ...core.contract import Diagnosis
from ..newton import Newton
from .curvature import Curvature
from .epoch import DescentConfig
from .learning_rate import automatic_rate, limit_is_sharp, stable_limit
from .schedules import LineSearch, Schedule

MAX_NEWTON_OPERATIONS = 2e7  # of cells × weights
STALLED = (
    "The steps became tiny well short of the optimum. Set features.scale to standard and "
    "optimizer.learning_rate to auto, or choose the optimizer auto."
)
FULL_BATCH_ONLY = "This model's gradient takes no batch of rows, so every update used all of them."
RESCALE = {"features.scale": "standard", "optimizer.learning_rate": "auto"}


class DescentMonitor:
    def __init__(self, curvature: Curvature, origin: Floats) -> None:
        self._curvature, self._objective, self._origin = curvature, curvature.objective, origin
        self._checked_norm = 0.0

    @cached_property
    def _baseline(self) -> float:
        """A value that any stable run improves on: the objective at its start, or at θ = 0."""
        at_zero = self._objective.value_at_zero()
        if not self._origin.any():
            return at_zero
        at_origin = self._objective.value(self._origin)
        return max(at_origin, at_zero) if math.isfinite(at_zero) else at_origin

    def _times_baseline(self, factor: float) -> float:
        """Scale the baseline, allowing for a negative objective such as a log-likelihood."""
        return self._baseline + (factor - 1) * (abs(self._baseline) or 1.0)

    def must_diverge(self, config: DescentConfig) -> bool:
        if config.automatic or not limit_is_sharp(self._objective, config):
            return False
        return config.schedule.rate > (stable_limit(self._curvature, config) or math.inf)

    def ended_diverged(self, config: DescentConfig, theta: Floats, *, at_limit: bool) -> bool:
        """Whether a run that has reached its step limit, or has stopped moving, diverged."""
        objective = self._objective
        if config.automatic:
            return False
        if at_limit and self.must_diverge(config) and not objective.has_l1:
            return True
        descends = config.rule.is_plain and config.n_batches == 1 and objective.properties.smooth
        return not objective.value(theta) <= self._times_baseline(1.001 if descends else 10)

    def is_diverging(self, config: DescentConfig, theta: Floats, norm: float) -> bool:
        """Test for divergence. That costs a pass, so it is done only when ‖θ‖ has doubled."""
        if norm < 2 * self._checked_norm or config.automatic or config.rule.relative_rate:
            return False
        objective, loss = self._objective, self._objective.properties
        self._checked_norm = norm
        may_recover = type(config.schedule) is not Schedule or loss.bounded_gradient
        limit = self._times_baseline(1e12 if may_recover else 1e4)
        return not (objective.approximate_value(theta) <= limit or objective.value(theta) <= limit)

    def divergence(self, config: DescentConfig, steps: int) -> str:
        diagnosis, noun = self.rate_too_large(config), self._objective.settings.steps.noun
        advice = " and ".join(
            f"{key} to {value if isinstance(value, str) else number(value)}"
            for key, value in diagnosis.remedy.items()
        )
        return f"Diverged after {count(steps, noun)}: {diagnosis.message[:-1]}; set {advice}."

    def rate_too_large(self, config: DescentConfig) -> Diagnosis:
        rate, limit = config.schedule.rate, stable_limit(self._curvature, config)
        if limit is None or rate <= limit:
            cause = f"η = {number(rate)} is too large"
        else:
            digits = next((n for n in range(3, 12) if number(limit, n) != number(rate, n)), 12)
            kind = "stable limit" if limit_is_sharp(self._objective, config) else "safe rate"
            cause = f"η = {number(rate, digits + 1)} is above the {kind} {number(limit, digits)}"
        if scaling := self._objective.uneven_scaling():
            return Diagnosis(f"{cause}, and the features need scaling: {scaling}.", RESCALE)
        return Diagnosis(f"{cause}.", {"optimizer.learning_rate": self._better_rate(config)})

    @np.errstate(all="ignore")
    def slow_progress(
        self, config: DescentConfig, theta: Floats, converged: bool
    ) -> Diagnosis | None:
        """Why a finished run is well short of the optimum, if its settings are the cause."""
        objective, rate = self._objective, config.schedule.rate
        scaling = objective.uneven_scaling()
        is_given = not (config.automatic or isinstance(config.schedule, LineSearch))
        reference_rate = automatic_rate(self._curvature, config) if is_given else rate
        is_reasonable = reference_rate / 20 <= rate <= 4 * reference_rate
        if not scaling and is_reasonable and (objective.knows_curvature or not converged):
            return None
        if (comparison := self._shortfall(theta)) is None:
            return None
        if scaling:
            return Diagnosis(f"The features need scaling: {scaling}.", RESCALE)
        still = f"the objective is still {number(objective.value(theta), 3)}{comparison}"
        if is_reasonable:  # it rests on a measured curvature, which may not hold along the way
            return Diagnosis(f"Gradient descent has stalled: {still}.", {"optimizer.name": "auto"})
        cause = "far too small" if rate < reference_rate else "too large to settle"
        return Diagnosis(
            f"η = {number(rate)} is {cause}: {still}.",
            {"optimizer.learning_rate": self._better_rate(config)},
        )

    def _shortfall(self, theta: Floats) -> str | None:
        """None if θ is near the optimum. Otherwise a clause on how low the objective could be."""
        objective, baseline = self._objective, self._baseline
        reached = objective.value(theta)
        if objective.as_declared() is not objective:  # a plugin's, which may be negative
            lowest = self._lowest_found(theta)
            is_short = reached - lowest > 1e-3 * abs(baseline - lowest)
            return f", and it can reach {number(lowest, 3)}" if is_short else None
        best = objective.optimum()
        lowest = 0.5 * baseline if best is None else objective.value(best)
        if not reached - lowest > 0.1 * lowest + 1e-4 * baseline:
            return None
        return "" if best is None else f", and the optimum is {number(lowest, 3)}"

    def _lowest_found(self, theta: Floats) -> float:
        """Estimate the minimum by a few Newton steps, or on a large problem by the pilot run."""
        objective = self._objective
        if objective.size * objective.problem.design.size > MAX_NEWTON_OPERATIONS:
            return objective.value(self._curvature.pilot[1])
        newton = Newton(objective, theta.copy())
        with suppress(InputError):  # the Hessian overflows
            newton.advance(3)
        return newton.objective()

    def _better_rate(self, config: DescentConfig) -> float | str:
        """Suggest a round learning rate if a constant one will do, and otherwise auto."""
        is_sharp = limit_is_sharp(self._objective, config)
        if config.automatic or not (is_sharp and stable_limit(self._curvature, config)):
            return "auto"
        rate = automatic_rate(self._curvature, config)
        return round(rate, -math.floor(math.log10(rate)))

    def warnings(self, config: DescentConfig, *, stalled: bool) -> list[str]:
        found = []
        if not self._objective.properties.smooth:
            found.append(self._objective.approximation_warning)
        elif stalled:
            found.append(STALLED)
        if config.ignores_batch_size:
            found.append(FULL_BATCH_ONLY)
        return found
