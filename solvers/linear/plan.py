"""The settings of a gradient optimizer, with every "auto" worked out from the data."""

import math
from dataclasses import dataclass

from ..common.parameters import Section
from .objective import RowObjective
from .walker import too_large

ADAPTIVE_RATES = {"adagrad": 1.0, "rmsprop": 0.05, "adam": 0.3}
"""These rules move each weight by about η whatever the gradient, so η is a share of a weight."""
BOLDNESS = {
    "squared": (0.5, 0.5),
    "wave": (0.5, 0.5),
    "logistic": (4.0, 32.0),
    "softmax": (4.0, 32.0),
    "hinge": (4.0, 48.0),
}
"""Where a falling rate starts, in units of 1/L: for single rows, and for larger batches."""
MOST_BOLDNESS = {"constant": 1.0, "inverse": 4.0}
"""A rate that falls slowly, or not at all, could not make up for a bolder start."""


@dataclass(frozen=True)
class Plan:
    rule: str
    """plain, momentum, nesterov, adagrad, rmsprop or adam."""
    batch: int
    batches: int
    """Updates in an epoch."""
    beta: float
    """The share kept of the velocity, or of the mean gradient."""
    rho: float
    """The share kept of the mean squared gradient."""
    automatic: bool
    """The rate came from the data."""
    rate: float
    schedule: str
    decay_steps: float

    @property
    def adaptive(self) -> bool:
        return self.rule in ADAPTIVE_RATES


def make_plan(objective: RowObjective, optimizer: Section) -> Plan:
    name = optimizer["name"]
    rule = name if name in ("momentum", *ADAPTIVE_RATES) else "plain"
    rule = "nesterov" if optimizer.get("nesterov") else rule
    size = 1 if name == "sgd" else optimizer.get("batch_size", "all")
    batch = objective.rows if size == "all" else min(size, objective.rows)
    batches = math.ceil(objective.rows / batch)
    beta = optimizer.get("momentum", optimizer.get("beta1", 0.0))
    rho = optimizer.get("rho", optimizer.get("beta2", 0.0))

    rate, schedule = optimizer["learning_rate"], optimizer["schedule"]
    automatic = rate == "auto"
    if automatic:
        rate = automatic_rate(objective, rule, batch, beta)
    if schedule == "auto":
        schedule = _automatic_schedule(objective, name, batches) if automatic else "constant"
    decay_steps = optimizer["decay_steps"]
    if decay_steps == "auto" or optimizer["schedule"] == "auto":
        decay_steps = _automatic_decay(objective, schedule, batch, batches)
    return Plan(rule, batch, batches, beta, rho, automatic, rate, schedule, decay_steps)


def automatic_rate(objective: RowObjective, rule: str, batch: int, beta: float) -> float:
    loss = objective.loss.name
    if rule in ADAPTIVE_RATES:
        rate = ADAPTIVE_RATES[rule] * objective.weight_scale() * (2 if loss == "hinge" else 1)
    else:
        rate = 1 / (objective.curvature(batch) or 1.0)
        if batch < objective.rows:
            rate *= 1 - beta  # momentum adds up the noise of 1/(1 − β) batches
        if batch < objective.rows or loss == "hinge":
            single_rows, larger_batches = BOLDNESS[loss]
            boldness = single_rows if batch == 1 else larger_batches
            schedule = objective.settings.optimizer["schedule"]
            rate *= min(boldness, MOST_BOLDNESS.get(schedule, math.inf))
            if objective.l2:  # bounded slopes forgive a long step, but the ridge does not
                rate = min(rate, 0.5 / objective.l2)
    if not 0 < rate < math.inf:
        raise too_large()
    return float(rate)


def _automatic_schedule(objective: RowObjective, name: str, batches: int) -> str:
    """Noise, a corner, or steps that never shrink by themselves all call for a falling rate."""
    loss = objective.loss.name
    if name in ("rmsprop", "adam") or loss == "hinge":
        return "exponential"
    # Cross-entropy flattens as the fit improves, which takes a bold start or a search to exploit.
    flattens = loss in ("logistic", "softmax")
    if batches > 1:
        bold = flattens and name != "adagrad" and batches < objective.rows
        return "exponential" if bold else "inverse"
    return "line-search" if name == "batch-gd" and flattens else "constant"


def _automatic_decay(objective: RowObjective, schedule: str, batch: int, batches: int) -> float:
    """In updates. Many rows average the noise in fewer epochs, so there is a ceiling."""
    if schedule == "exponential":
        gentle = objective.loss.name not in ("squared", "wave")
        return float((2500 if gentle else 1000) if batches == 1 else min(300 * batches, 200_000))
    return float(1000 if batches == 1 else min((20 if batch == 1 else 60) * batches, 10_000))


def stable_limit(objective: RowObjective, plan: Plan) -> float | None:
    """The largest rate that the curvature bound vouches for. The adaptive rules have none."""
    curvature = 0.0 if plan.adaptive else objective.curvature(plan.batch)
    if not 0 < curvature < math.inf or objective.loss.name == "hinge":
        return None
    limit = 2 / curvature
    if plan.batches > 1:
        return limit * (1 - plan.beta)
    return limit * (1 + plan.beta) / (1 + 2 * plan.beta if plan.rule == "nesterov" else 1)


def limit_is_sharp(objective: RowObjective, plan: Plan) -> bool:
    """On a fixed bowl at a fixed rate, every rate above the limit diverges."""
    fixed = objective.loss.name == "squared" and plan.schedule == "constant"
    return fixed and plan.batches == 1 and not plan.adaptive
