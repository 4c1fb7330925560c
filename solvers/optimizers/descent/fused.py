"""The update rules, the schedules and the proximal step again, compiled for fused epochs.

A model's fused epoch calls `look_ahead`, works out the batch's gradient, and calls `apply_update`.
The arithmetic is in the precision of the state's arrays, which `real` converts to.
"""

import math
from typing import NamedTuple

import numpy as np

from ...common.data import Floats
from ...runtime.compiled import kernel
from . import schedules, update_rules
from .epoch import DescentConfig
from .state import DescentState

PLAIN, MOMENTUM, NESTEROV, ADAGRAD, RMSPROP, ADAM = range(6)
CONSTANT, INVERSE, EXPONENTIAL = range(3)

RULE_CODES = {
    update_rules.Plain: PLAIN,
    update_rules.Momentum: MOMENTUM,
    update_rules.Nesterov: NESTEROV,
    update_rules.AdaGrad: ADAGRAD,
    update_rules.RMSProp: RMSPROP,
    update_rules.Adam: ADAM,
}
SCHEDULE_CODES = {
    schedules.Schedule: CONSTANT,
    schedules.Inverse: INVERSE,
    schedules.Exponential: EXPONENTIAL,
}


class FusedConfig(NamedTuple):
    """A `DescentConfig` and the penalty, in the types that a kernel can take."""

    rule: int
    beta: float
    rho: float
    epsilon: float
    schedule: int
    rate: float
    decay_steps: float
    batch_size: int
    n_batches: int
    has_l1: bool
    has_l2: bool
    l1: Floats
    l2: Floats


def fused_config(config: DescentConfig, l1: Floats, l2: Floats) -> FusedConfig | None:
    """Convert the settings, or return None if the rule or the schedule has no kernel."""
    rule, schedule = config.rule, config.schedule
    if type(rule) not in RULE_CODES or type(schedule) not in SCHEDULE_CODES:
        return None
    return FusedConfig(
        RULE_CODES[type(rule)],
        rule.beta,
        rule.rho,
        rule.epsilon,
        SCHEDULE_CODES[type(schedule)],
        schedule.rate,
        schedule.decay_steps,
        config.batch_size,
        config.n_batches,
        bool(np.count_nonzero(l1)),
        bool(np.count_nonzero(l2)),
        l1,
        l2,
    )


@kernel(allocates=False)
def distance_and_norm(theta: Floats, start: Floats) -> tuple[float, float]:
    """‖θ − start‖ and ‖θ‖. On a small table NumPy would take longer than the epoch."""
    moved = norm = 0.0
    for j in range(len(theta)):
        moved += (theta[j] - start[j]) * (theta[j] - start[j])
        norm += theta[j] * theta[j]
    return math.sqrt(moved), math.sqrt(norm)


@kernel(inner=True)
def rate_at(schedule: int, rate: float, decay_steps: float, t: int) -> float:
    if schedule == INVERSE:
        return rate / (1 + t / decay_steps)
    if schedule == EXPONENTIAL:
        return rate * math.exp(-math.log(10.0) * t / decay_steps)
    return rate


@kernel(inline=True)
def look_ahead(config: FusedConfig, state: DescentState, point: Floats) -> None:
    """Write to `point` where the gradient is to be measured."""
    beta = config.beta if config.rule == NESTEROV else 0.0
    for j in range(len(point)):
        point[j] = state.theta[j] + beta * (state.theta[j] - state.before[j])


@kernel(inline=True)
def apply_update(
    config: FusedConfig, state: DescentState, point: Floats, t: int, n_rows: int
) -> None:
    """Add the ridge to `state.gradient`, which holds the loss's, and update θ."""
    rate = rate_at(config.schedule, config.rate, config.decay_steps, t)
    rate *= n_rows / config.batch_size
    if config.has_l2:
        for j in range(len(point)):
            state.gradient[j] += (config.l2[j] + config.l2[j]) * point[j]
    if config.rule == ADAM:
        _adam(config, state, rate, t + 1)
    elif config.rule == RMSPROP:
        _adaptive(config, state, rate, config.rho, 1 - config.rho)
    elif config.rule == ADAGRAD:
        _adaptive(config, state, rate, 1.0, 1.0)
    else:
        _momentum(config, state, rate)


@kernel(inline=True)
def _momentum(config: FusedConfig, state: DescentState, rate: float) -> None:
    """Plain descent is the case β = 0."""
    real = state.theta.dtype.type
    beta, rate = real(config.beta), real(rate)
    for j in range(len(state.theta)):
        v = state.theta[j] - state.before[j]
        _move(config, state, j, beta * v - rate * state.gradient[j], rate)


@kernel(inner=True)
def _adaptive(
    config: FusedConfig, state: DescentState, rate: float, kept: float, added: float
) -> None:
    real = state.theta.dtype.type
    rate, epsilon = real(rate), real(config.epsilon)
    kept, added = real(kept), real(added)
    for j in range(len(state.theta)):
        g = state.gradient[j]
        s = state.squares[j] = kept * state.squares[j] + added * g * g
        own_rate = rate / (math.sqrt(s) + epsilon)
        _move(config, state, j, -own_rate * g, own_rate)


@kernel(inner=True)
def _adam(config: FusedConfig, state: DescentState, rate: float, t: int) -> None:
    real = state.theta.dtype.type
    rate, epsilon = real(rate), real(config.epsilon)
    beta, rho = real(config.beta), real(config.rho)
    of_mean, of_square = real(1 - config.beta), real(1 - config.rho)
    mean_correction = real(1 / (1 - config.beta ** float(t)))
    square_correction = real(1 / (1 - config.rho ** float(t)))
    for j in range(len(state.theta)):
        g = state.gradient[j]
        v = state.mean[j] = beta * state.mean[j] + of_mean * g
        s = state.squares[j] = rho * state.squares[j] + of_square * g * g
        own_rate = rate / (math.sqrt(s * square_correction) + epsilon)
        _move(config, state, j, -own_rate * (v * mean_correction), own_rate)


@kernel(inner=True)
def _move(config: FusedConfig, state: DescentState, j: int, change: float, rate: float) -> None:
    state.before[j] = state.theta[j]
    if config.has_l1:
        state.unshrunk[j] += change
        state.cumulative_l1[j] += rate * config.l1[j]
        left = abs(state.unshrunk[j]) - state.cumulative_l1[j]
        state.theta[j] = 0.0 if left <= 0 else math.copysign(left, state.unshrunk[j])
    else:
        state.theta[j] += change
