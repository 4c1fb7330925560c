"""Gradient descent in the Explain view: its rule, and its last update with the real numbers."""

from ...common.data import Ints
from ...common.formatting import count, number
from ...core.capabilities import ExplanationSection
from ..explanation import step_table
from ..objective import EmpiricalRisk
from .curvature import Curvature
from .epoch import DescentConfig
from .learning_rate import limit_is_sharp, stable_limit
from .state import DescentState


def rule_section(curvature: Curvature, config: DescentConfig) -> ExplanationSection:
    objective, rule, schedule = curvature.objective, config.rule, config.schedule
    rows = "every row" if config.n_batches == 1 else count(config.batch_size, "row")
    lines = [f"g = the gradient over {rows}" + ", + 2(α/m)·w for ridge" * objective.has_l2]
    lines += [line.format(beta=rule.beta, rho=rule.rho) for line in rule.formula]
    if objective.has_l1:
        lines.append(
            f"Then each weight shrinks by η·{number(objective.l1.max())}, stopping at zero."
        )
    rate, decay_steps = number(schedule.rate), number(schedule.decay_steps)
    lines.append(schedule.formula.format(rate=rate, decay_steps=decay_steps))
    if limit_is_sharp(objective, config) and (limit := stable_limit(curvature, config)):
        formula = " = 2/λmax of the Hessian" if rule.is_plain else ""
        lines.append(f"The stable limit of η is {number(limit)}{formula}.")
    lines.append("Some courses call the learning rate α.")
    return ExplanationSection("Update rule", tuple(lines))


def step_section(
    objective: EmpiricalRisk,
    config: DescentConfig,
    state: DescentState,
    order: Ints,
    t: int,
    rate: float,
) -> ExplanationSection:
    """Explain update number t, counted from 0."""
    (epoch, batch), rows = divmod(t, config.n_batches), config.batch(order, t)
    heading = f"η = {number(rate)}, on all {objective.n_samples:,} rows"
    if config.n_batches > 1:
        which = f"training row {rows[0] + 1:,}" if len(rows) == 1 else f"{len(rows):,} rows"
        place = f"Its last update of {config.n_batches:,}"
        if config.by_update:
            place = f"Number {batch + 1:,} of {config.n_batches:,} in epoch {epoch + 1:,}"
        heading = f"{place}: η = {number(rate)}, on {which}"
        if len(rows) < config.batch_size:
            heading += f" (η × {len(rows)}/{config.batch_size})"
    title = f"Update {t + 1:,}" if config.by_update else f"Epoch {epoch + 1:,}"
    lines = step_table(objective, state.before, state.gradient, state.theta)
    return ExplanationSection(title, (heading, *lines))
