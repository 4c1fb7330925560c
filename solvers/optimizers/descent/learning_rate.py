"""The learning rate and the schedule that "auto" stands for, and the limit of a stable rate."""

import math

from ..conditioning import too_large
from ..objective import EmpiricalRisk
from .config import RateConfig
from .curvature import Curvature
from .epoch import DescentConfig
from .schedules import SCHEDULES, Exponential, Inverse, LineSearch, Schedule
from .update_rules import UpdateRule


def choose_schedule(
    objective: EmpiricalRisk, rule: UpdateRule, batch_size: int, n_batches: int
) -> Schedule:
    """Choose the schedule. Its rate is NaN if that is left to the slower `automatic_rate`."""
    given = RateConfig.read(objective.settings.optimizer)
    rate = math.nan if given.learning_rate == "auto" else given.learning_rate
    if given.schedule != "auto":
        kind = SCHEDULES[given.schedule]
    elif given.learning_rate == "auto":
        kind = _automatic_kind(objective, rule, batch_size, n_batches)
    else:
        kind = Schedule
    if given.decay_steps != "auto" and given.schedule != "auto":
        return kind(rate, given.decay_steps)
    return kind(rate, _automatic_decay(objective, kind, batch_size, n_batches))


def _automatic_kind(
    objective: EmpiricalRisk, rule: UpdateRule, batch_size: int, n_batches: int
) -> type[Schedule]:
    """Choose a schedule. Noise, a non-smooth loss and some adaptive rules all need decay."""
    loss = objective.properties
    # Where the curvature varies much, or is unknown, a search does better than any fixed rate.
    varies = loss.flattens or loss.linear_tails or not objective.knows_curvature
    if n_batches == 1 and rule.is_plain and loss.smooth and varies and not loss.random:
        return LineSearch
    if rule.needs_decay or loss.needs_decay:
        return Exponential
    if n_batches == 1:
        return Schedule
    # A loss that flattens as the fit improves takes a large first rate to exploit.
    return Exponential if loss.flattens and not rule.relative_rate and batch_size > 1 else Inverse


def _automatic_decay(
    objective: EmpiricalRisk, kind: type[Schedule], batch_size: int, n_batches: int
) -> float:
    """Choose `decay_steps`, with a cap, since many rows average the noise in fewer epochs."""
    if kind is Exponential and objective.properties.estimated and not objective.properties.singular:
        steps = objective.settings.steps  # the run is short, and should end at a hundredth
        return steps.limit * (1 if steps.noun == "update" else n_batches) / 2
    if kind is Exponential:
        full_batch = 2500 if objective.properties.bounded_gradient else 1000
        return float(full_batch if n_batches == 1 else min(300 * n_batches, 200_000))
    epochs = 20 if batch_size == 1 else 60
    return float(1000 if n_batches == 1 else min(epochs * n_batches, 10_000))


def automatic_rate(curvature: Curvature, config: DescentConfig) -> float:
    objective, rule, loss = curvature.objective, config.rule, curvature.objective.properties
    if rule.relative_rate:
        relative = rule.singular_rate if loss.singular else rule.relative_rate
        rate = relative * curvature.weight_scale() * (1 if loss.smooth else 2)
    else:
        rate = 1 / (curvature.lipschitz(config.batch_size) or 1.0)
        if config.n_batches > 1:
            rate *= 1 - rule.beta  # momentum adds up the noise of 1/(1 − β) batches
        if config.n_batches > 1 or loss.needs_decay:
            rate *= _multiplier(objective, config)
            if objective.has_l2:  # the gradient of the ridge is unbounded, so it limits the rate
                rate = min(rate, 0.5 / objective.l2.max())
    if not 0 < rate < math.inf:
        raise too_large()
    return float(rate)


def _multiplier(objective: EmpiricalRisk, config: DescentConfig) -> float:
    loss = objective.properties
    for_single_rows, for_batches = loss.rate_multipliers
    multiplier = for_single_rows if config.batch_size == 1 else for_batches
    if config.n_batches == 1 and loss.flattens and not loss.estimated:
        multiplier = min(multiplier, 1)  # it decays slowly, and would circle a corner until it had
    is_given = RateConfig.read(objective.settings.optimizer).schedule != "auto"
    return min(multiplier, config.schedule.max_multiplier) if is_given else multiplier


def stable_limit(curvature: Curvature, config: DescentConfig) -> float | None:
    """The largest rate that a bound on the curvature shows to be safe, if there is such a bound."""
    objective, rule = curvature.objective, config.rule
    if rule.relative_rate or objective.properties.needs_decay or not objective.knows_curvature:
        return None
    if not 0 < (lipschitz := curvature.lipschitz(config.batch_size)) < math.inf:
        return None
    return 2 / lipschitz * (1 - rule.beta) if config.n_batches > 1 else rule.stable_limit(lipschitz)


def limit_is_sharp(objective: EmpiricalRisk, config: DescentConfig) -> bool:
    """On a fixed quadratic at a fixed rate, every rate above the limit diverges."""
    fixed = objective.properties.quadratic and type(config.schedule) is Schedule
    return fixed and config.n_batches == 1 and not config.rule.relative_rate
