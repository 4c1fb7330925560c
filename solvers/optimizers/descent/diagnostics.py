"""Diagnostics of gradient descent: divergence, slow progress, and the setting to change."""

import math
from functools import cached_property

import numpy as np

from ...common.data import Floats
from ...common.formatting import count, number
from ...core.contract import Diagnosis
from ...training.powers import distant_column
from ..base import format_remedy
from ..optimum import is_quick_to_solve
from .convergence import lowest_value
from .curvature import Curvature
from .epoch import DescentConfig
from .learning_rate import automatic_rate, limit_is_sharp, stable_limit
from .schedules import LineSearch, Schedule

FULL_BATCH_ONLY = "This model's gradient takes no batch of rows, so every update used all of them."
MAX_CANCELLATION_PER_DEGREE = 10.0
OVERSHOOT = 9  # times the automatic rate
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
        if (value := objective.value(theta)) <= objective.value_at_zero() < math.inf:
            return False  # this spares a pass at the start
        is_steady = descends and not objective.properties.random
        return not value <= self._times_baseline(1.001 if is_steady else 10)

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
        advice = format_remedy(diagnosis)
        return f"Diverged after {count(steps, noun)}: {diagnosis.message[:-1]}; set {advice}."

    def rate_too_large(self, config: DescentConfig) -> Diagnosis:
        fault = self._objective.fault(self._origin)
        if fault and fault.remedy.keys() & {"optimizer.init_scale", "features.scale"}:
            return fault
        rate, limit = config.schedule.rate, stable_limit(self._curvature, config)
        if limit is None or rate <= limit:
            cause = f"η = {number(rate)} is too large"
        else:
            digits = next((n for n in range(3, 12) if number(limit, n) != number(rate, n)), 12)
            kind = "stable limit" if limit_is_sharp(self._objective, config) else "safe rate"
            cause = f"η = {number(rate, digits + 1)} is above the {kind} {number(limit, digits)}"
        if scaling := self._objective.uneven_scaling():
            return Diagnosis(f"{cause}, and the features need scaling: {scaling}.", RESCALE)
        if config.automatic:
            return Diagnosis(f"{cause}.", self._objective.exact_settings())
        return Diagnosis(f"{cause}.", {"optimizer.learning_rate": self._better_rate(config)})

    @np.errstate(all="ignore")
    def overshooting(
        self, config: DescentConfig, theta: Floats, fault: Diagnosis | None
    ) -> Diagnosis | None:
        """Blame a rate far above the automatic one for a loss that stays high, or for a fault."""
        objective, rate = self._objective, config.schedule.rate
        if config.automatic or isinstance(config.schedule, LineSearch):
            return None
        if fault and not all(key.startswith("model.") for key in fault.remedy):
            return None  # it lies in the start or in the data, which no rate changes
        if rate < OVERSHOOT * automatic_rate(self._curvature, config):
            return None
        cause, remedy = f"η = {number(rate)} is too high", {"optimizer.learning_rate": "auto"}
        if fault:
            return Diagnosis(f"{cause}. {fault.message}", remedy)
        if (value := objective.value(theta)) < 0.9 * (guessing := objective.null_loss()):
            return None
        return Diagnosis(
            f"{cause}: the steps overshoot, and the objective is {number(value, 3)}, where a "
            f"constant guess gives {number(guessing, 3)}.",
            remedy,
        )

    @np.errstate(all="ignore")
    def slow_progress(self, config: DescentConfig, theta: Floats) -> Diagnosis | None:
        """Why a run at its step limit is far from the optimum, if its settings are the cause."""
        objective = self._objective
        if not (objective.uneven_scaling() or self._fault_of_rate(config) or self.alike_powers):
            return None
        reached, scale = objective.value(theta), objective.loss_scale()
        if objective.properties.singular or not is_quick_to_solve(objective):
            return self.cause_of_stall(config, theta, None) if reached > 0.5 * scale else None
        lowest = lowest_value(objective, theta)
        is_short = reached - lowest > 0.1 * min(abs(lowest), scale) + 1e-4 * scale
        return self.cause_of_stall(config, theta, lowest) if is_short else None

    def cause_of_stall(
        self, config: DescentConfig, theta: Floats, lowest: float | None
    ) -> Diagnosis:
        """Why a run is short of the optimum, whose value is `lowest` if that is known."""
        objective = self._objective
        if scaling := objective.uneven_scaling():
            return Diagnosis(f"The features need scaling: {scaling}.", RESCALE)
        if lowest == -math.inf and (lost := objective.lost_precision()):
            return lost
        still = f"the objective is still {number(objective.value(theta), 3)}"
        if lowest is not None and math.isfinite(lowest):
            still += f", and the optimum is {number(lowest, 3)}"
        if fault := self._fault_of_rate(config):
            return Diagnosis(
                f"η = {number(config.schedule.rate)} is {fault}: {still}.",
                {"optimizer.learning_rate": self._better_rate(config)},
            )
        cause = self.alike_powers or "Gradient descent has slowed down too soon"
        return Diagnosis(f"{cause}: {still}.", objective.exact_settings())

    @cached_property
    def alike_powers(self) -> str | None:
        """A clause on a column whose powers are nearly collinear, which no scaling changes."""
        if self._objective.properties.singular:
            return None  # no exact optimizer would do better
        problem = self._objective.problem
        limit = MAX_CANCELLATION_PER_DEGREE ** min(problem.preprocessor.degree, 100)
        if column := distant_column(problem, limit):
            return f"The powers of {column} are nearly alike, since it lies far from zero"
        return None

    def _fault_of_rate(self, config: DescentConfig) -> str | None:
        if config.automatic or isinstance(config.schedule, LineSearch):
            return None
        # At the stable limit itself, descent neither converges nor diverges.
        limit = stable_limit(self._curvature, config)
        is_sharp = limit_is_sharp(self._objective, config)
        if limit and is_sharp and math.isclose(config.schedule.rate, limit, rel_tol=0.01):
            return "too large to settle"
        ratio = config.schedule.rate / automatic_rate(self._curvature, config)
        if ratio > 4 and not self._objective.properties.singular:  # that has `overshooting`
            return "too large to settle"
        return "far too small" if ratio < 1 / 20 else None

    def _better_rate(self, config: DescentConfig) -> float | str:
        """Suggest a round learning rate if a constant one will do, and otherwise auto."""
        is_sharp = limit_is_sharp(self._objective, config)
        if config.automatic or not (is_sharp and stable_limit(self._curvature, config)):
            return "auto"
        rate = automatic_rate(self._curvature, config)
        return round(rate, -math.floor(math.log10(rate)))

    def warnings(self, config: DescentConfig) -> list[str]:
        found = []
        if not self._objective.properties.smooth and self._objective.approximation_warning:
            found.append(self._objective.approximation_warning)
        if config.ignores_batch_size:
            found.append(FULL_BATCH_ONLY)
        return found
