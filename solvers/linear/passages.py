"""The parts of an explanation that the optimizers share."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..common.data import Floats
from ..common.formatting import number
from ..core.capabilities import ExplanationSection, Objective
from .objective import RowObjective

MOST_ROWS = 8
NAME_WIDTH = 20

_PENALTIES = {
    "ridge": "(α/m)‖w‖²",
    "lasso": "2α‖w‖₁",
    "elastic-net": "r·2α‖w‖₁ + (1 − r)(α/m)‖w‖²",
}


def objective_passage(objective: Objective, theta: Floats) -> ExplanationSection:
    value = objective.value(theta)
    if not isinstance(objective, RowObjective):
        return ExplanationSection(
            "Objective", ("J(θ) = mean loss + penalty", f"Now J = {number(value, 6)}")
        )
    regularizer, loss = objective.settings.regularizer, objective.loss
    lines = [f"J(θ) = {loss.formula}"]
    facts, now = f"m = {objective.rows:,} rows", f"Now J = {number(value, 6)}"
    if formula := _PENALTIES.get(regularizer["name"]):
        penalty = objective.penalty(theta)
        lines.append(f"       + {formula},  w = θ without the intercept")
        facts += f", α = {number(regularizer['alpha'])}"
        facts += f", r = {number(regularizer['l1_ratio'])}" if "l1_ratio" in regularizer else ""
        now += f" = {number(value - penalty, 6)} loss + {number(penalty, 6)} penalty"
    lines += [f"∇loss = {loss.gradient_formula}", facts, now]
    if objective.outputs > 1 and loss.name == "hinge":
        lines.append("Each class has its own θ against the rest; J adds them up.")
    if objective.settings.features["scale"] != "none":
        lines.append("θ weighs the scaled terms; the model reports the data's own units.")
    if loss.name in ("logistic", "softmax"):
        lines.append("A course that sums the cross-entropy has m·J, and our η divided by m.")
    elif loss.name == "squared" and regularizer["name"] == "ridge":
        lines.append("A course that writes ½ Σ error² + (λ/2)‖w‖² has λ = α.")
    return ExplanationSection("Objective", tuple(lines))


def table(names: Sequence[str], columns: Mapping[str, Floats]) -> tuple[str, ...]:
    """A row for each of the first entries of θ, and up to four columns."""
    shown = [
        name if len(name) <= NAME_WIDTH else name[: NAME_WIDTH - 1] + "…"
        for name in names[:MOST_ROWS]
    ]
    width = max(map(len, shown))
    lines = [" " * width + "".join(f"{heading:>12}" for heading in columns)]
    for name, cells in zip(shown, np.column_stack(list(columns.values())), strict=False):
        lines.append(f"{name:<{width}}" + "".join(f"{number(cell, 5):>12}" for cell in cells))
    if len(names) > MOST_ROWS:
        lines.append(f"… and {len(names) - MOST_ROWS:,} more")
    return tuple(lines)


def step_table(
    objective: Objective, before: Floats, gradient: Floats, after: Floats
) -> tuple[str, ...]:
    columns = {"before": before, "gradient": gradient, "change": after - before, "after": after}
    return table(objective.names(), columns)
