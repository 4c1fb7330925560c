"""Make the stepper of a gradient optimizer from its settings."""

import math
from dataclasses import replace
from functools import partial

from ...core.contract import Problem, Stepper
from ...core.settings import Settings
from ..multistart import from_each_start
from ..objective import EmpiricalRisk
from ..plugin_objective import objective_of
from .backtracking import BacktrackingGradientDescent, SafeguardedGradientDescent
from .config import METHODS, DescentMethod, StepConfig
from .curvature import Curvature
from .epoch import DescentConfig
from .gradient_descent import GradientDescent
from .learning_rate import automatic_rate, choose_schedule
from .schedules import LineSearch


def start(method: DescentMethod, problem: Problem, settings: Settings) -> Stepper:
    objective = objective_of(problem, settings)
    config, curvature = configure(method, objective, objective.n_samples), Curvature(objective)
    kind = GradientDescent
    if isinstance(config.schedule, LineSearch):
        kind = BacktrackingGradientDescent
    elif config.automatic and not objective.knows_curvature and not is_bounded(objective, config):
        kind = SafeguardedGradientDescent
    return from_each_start(objective, partial(kind, curvature, config))


def is_bounded(objective: EmpiricalRisk, config: DescentConfig) -> bool:
    """An adaptive rule's steps are no longer than its rate, which then needs no safeguard."""
    return bool(config.rule.relative_rate and objective.weight_scale())


def resolved_descent_config(objective: EmpiricalRisk) -> DescentConfig | None:
    """The settings with the automatic rate worked out; None for another kind of optimizer."""
    if (method := METHODS.get(objective.settings.optimizer_spec.name)) is None:
        return None
    config = configure(method, objective, objective.n_samples)
    if config.automatic:
        return config.with_rate(automatic_rate(Curvature(objective), config))
    return config


def configure(method: DescentMethod, objective: EmpiricalRisk, n_samples: int) -> DescentConfig:
    """The settings for epochs of so many rows. An automatic rate is left as NaN."""
    settings = objective.settings
    rule, batches = method.rule(settings), method.batches(settings)
    rule = replace(rule, epsilon=rule.epsilon * objective.unit)
    wanted = n_samples if batches.batch_size == "all" else min(batches.batch_size, n_samples)
    batch_size = wanted if objective.takes_rows else n_samples
    n_batches = math.ceil(n_samples / batch_size)
    schedule = choose_schedule(objective, rule, batch_size, n_batches)
    return DescentConfig(
        rule,
        schedule,
        automatic=math.isnan(schedule.rate),
        batch_size=batch_size,
        n_batches=n_batches,
        sampling=batches.sampling if n_batches > 1 else "in-order",
        by_update=StepConfig.read(settings.optimizer).by_update,
        ignores_batch_size=batch_size != wanted,
    )
