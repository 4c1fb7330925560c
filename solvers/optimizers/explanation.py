"""The parts of an explanation that the optimizers share."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..common.data import Floats
from ..common.formatting import number, short_name
from ..core.capabilities import ExplanationSection
from .objective import EmpiricalRisk

MAX_ROWS = 8
NAME_WIDTH = 20


def objective_section(objective: EmpiricalRisk, theta: Floats) -> ExplanationSection:
    value, regularizer = objective.value(theta), objective.settings.regularizer
    lines = [f"J(θ) = {objective.formula}"]
    facts, now = _rows_counted(objective), f"Now J = {number(value, 6)}"
    if formula := objective.settings.regularizer_spec.formula:
        penalty = objective.penalty(theta)
        unpenalised = "biases" if objective.properties.singular else "intercept"
        lines.append(f"       + {formula},  w = θ without the {unpenalised}")
        facts += f", α = {number(regularizer['alpha'])}"
        facts += f", r = {number(regularizer['l1_ratio'])}" if "l1_ratio" in regularizer else ""
        now += f" = {number(value - penalty, 6)} loss + {number(penalty, 6)} penalty"
    elif parts := objective.breakdown(theta):
        now += f" = {parts}"
    if objective.gradient_formula:
        lines.append(f"∇loss = {objective.gradient_formula}")
    lines += [facts, now]
    if objective.settings.feature_config.scale != "none" and not objective.properties.singular:
        lines.append("θ weighs the scaled terms; the model reports the data's own units.")
    return ExplanationSection("Objective", (*lines, *objective.notes()))


def _rows_counted(objective: EmpiricalRisk) -> str:
    if objective.problem.sample_weight is None:
        return f"m = {objective.n_samples:,} rows"
    total = number(objective.problem.total_weight, 6)
    return f"Σ counts each of the {objective.n_samples:,} rows by its weight; m = {total}"


def table(
    names: Sequence[str], columns: Mapping[str, Floats], *, spread: bool = False
) -> tuple[str, ...]:
    """A row for each of the first entries of θ, or of some `spread` over it; up to four columns."""
    n_rows = MAX_ROWS + (len(names) == MAX_ROWS + 1)  # "and 1 more" would take that row's place
    n_rows = min(n_rows, len(names))
    entries = np.linspace(0, (len(names) if spread else n_rows) - 1, n_rows).round().astype(int)
    shown = [short_name(names[entry], NAME_WIDTH) for entry in entries]
    width = max(map(len, shown))
    lines = [" " * width + "".join(f"{heading:>12}" for heading in columns)]
    for name, *cells in zip(shown, *(each[entries] for each in columns.values()), strict=True):
        lines.append(f"{name:<{width}}" + "".join(f"{number(cell, 5):>12}" for cell in cells))
    if len(names) > n_rows:
        lines.append(f"… and {len(names) - n_rows:,} more")
    return tuple(lines)


def step_table(
    objective: EmpiricalRisk, before: Floats, gradient: Floats, after: Floats
) -> tuple[str, ...]:
    columns = {"before": before, "gradient": gradient, "change": after - before, "after": after}
    return table(objective.names(), columns, spread=objective.properties.singular)
