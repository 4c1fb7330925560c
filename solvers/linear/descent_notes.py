"""What gradient descent says of itself: its rule, why it diverged, why it fell short."""

import math

from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis
from .findings import needs_scaling
from .objective import RowObjective
from .plan import Plan, automatic_rate, limit_is_sharp, stable_limit

_RULES = {
    "plain": ("θ ← θ − η·g",),
    "momentum": ("v ← β·v − η·g", "θ ← θ + v"),
    "nesterov": ("v ← β·v − η·g,  with g measured at θ + β·v", "θ ← θ + v"),
    "adagrad": ("s ← s + g²", "θ ← θ − η·g / (√s + ε)"),
    "rmsprop": ("s ← ρ·s + (1 − ρ)·g²", "θ ← θ − η·g / (√s + ε)"),
    "adam": (
        "v ← β₁·v + (1 − β₁)·g,   s ← β₂·s + (1 − β₂)·g²",
        "θ ← θ − η·[v/(1 − β₁ᵗ)] / (√[s/(1 − β₂ᵗ)] + ε)",
    ),
}
_MEMORIES = {
    "momentum": "β = {beta:g}",
    "nesterov": "β = {beta:g}",
    "rmsprop": "ρ = {rho:g}",
    "adam": "β₁ = {beta:g}, β₂ = {rho:g}",
}
_SCHEDULES = {
    "constant": "η = {rate}, constant",
    "inverse": "η = {rate} / (1 + t/{decay}) after t updates",
    "exponential": "η = {rate} · 0.1^(t/{decay}) after t updates",
    "line-search": "η starts at {rate}; it doubles, then halves until J falls enough",
}


def rule_passage(objective: RowObjective, plan: Plan) -> ExplanationSection:
    rows = "every row" if plan.batches == 1 else count(plan.batch, "row")
    lines = [f"g = the gradient over {rows}" + (", + 2(α/m)·w for ridge" if objective.l2 else "")]
    lines += _RULES[plan.rule]
    if objective.l1:
        lines.append(f"Then each weight shrinks by η·{number(objective.l1)}, stopping at zero.")
    if plan.rule in _MEMORIES:
        lines.append(_MEMORIES[plan.rule].format(beta=plan.beta, rho=plan.rho))
    schedule = _SCHEDULES[plan.schedule]
    lines.append(schedule.format(rate=number(plan.rate), decay=number(plan.decay_steps)))
    if limit_is_sharp(objective, plan) and (limit := stable_limit(objective, plan)):
        formula = " = 2/λmax of the Hessian" if plan.rule == "plain" else ""
        lines.append(f"The stable limit of η is {number(limit)}{formula}.")
    lines.append("Some courses call the learning rate α.")
    return ExplanationSection("Update rule", tuple(lines))


def divergence(objective: RowObjective, plan: Plan, epochs: int) -> str:
    finding = rate_trouble(objective, plan)
    advice = " and ".join(
        f"{key} to {value if isinstance(value, str) else number(value)}"
        for key, value in finding.remedy.items()
    )
    return f"Diverged after {count(epochs, 'epoch')}: {finding.message[:-1]}; set {advice}."


def rate_trouble(objective: RowObjective, plan: Plan) -> Diagnosis:
    """For a rate that has proved too large."""
    limit = stable_limit(objective, plan)
    if limit is None or plan.rate <= limit:
        cause = f"η = {number(plan.rate)} is too large"
    else:
        digits = next((n for n in range(3, 12) if number(limit, n) != number(plan.rate, n)), 12)
        kind = "stable limit" if limit_is_sharp(objective, plan) else "safe rate"
        cause = f"η = {number(plan.rate, digits + 1)} is above the {kind} {number(limit, digits)}"
    if stretch := needs_scaling(objective):
        return Diagnosis(
            f"{cause}, and the features need scaling: {stretch}.",
            {"features.scale": "standard", "optimizer.learning_rate": "auto"},
        )
    return Diagnosis(f"{cause}.", {"optimizer.learning_rate": _better_rate(objective, plan)})


def slow_progress(
    objective: RowObjective, plan: Plan, reached: float, baseline: float
) -> Diagnosis | None:
    """Why a finished run is well short of the optimum, if its settings are to blame."""
    stretch = needs_scaling(objective)
    sound = automatic_rate(objective, plan.rule, plan.batch, plan.beta)
    chosen = not plan.automatic and plan.schedule != "line-search"
    timid, bold = chosen and plan.rate < sound / 20, chosen and plan.rate > 4 * sound
    if not (stretch or timid or bold):
        return None
    best = objective.optimum()
    lowest = 0.5 * baseline if best is None else objective.value(best)
    if not reached - lowest > 0.1 * lowest + 1e-4 * baseline:
        return None
    if stretch:
        remedy = {"features.scale": "standard", "optimizer.learning_rate": "auto"}
        return Diagnosis(f"The features need scaling: {stretch}.", remedy)
    fault = "far too small" if timid else "too large to settle"
    aim = "" if best is None else f", and the optimum is {number(lowest, 3)}"
    return Diagnosis(
        f"η = {number(plan.rate)} is {fault}: the objective is still {number(reached, 3)}{aim}.",
        {"optimizer.learning_rate": _better_rate(objective, plan)},
    )


def _better_rate(objective: RowObjective, plan: Plan) -> float | str:
    """A round number where one constant rate serves; otherwise auto, which also decays."""
    if plan.automatic or not limit_is_sharp(objective, plan) or not stable_limit(objective, plan):
        return "auto"
    rate = automatic_rate(objective, plan.rule, plan.batch, plan.beta)
    return round(rate, -math.floor(math.log10(rate)))
