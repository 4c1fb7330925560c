"""The Explain view of SMO: the dual, the update rule, and the last step with its numbers."""

from collections.abc import Sequence

from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from .config import SvmConfig
from .dual_problem import class_pairs, target_centre
from .kernel_function import Kernel
from .smo import TAU
from .solution import Solution


def method(problem: Problem, config: SvmConfig, kernel: Kernel | None) -> list[ExplanationSection]:
    """State the dual and the update rule. `kernel` is None until its γ is known."""
    n_classes, is_weighted = problem.n_classes, problem.sample_weight is not None
    bound = f"C·wᵢ = {number(config.C)}·wᵢ" if is_weighted else f"C = {number(config.C)}"
    if n_classes:
        objective = [
            "minimise  ½ Σᵢ Σⱼ βᵢβⱼ K(xᵢ, xⱼ) − Σ yᵢβᵢ   (the dual)",
            f"with yᵢ = ±1,  βᵢ = yᵢαᵢ,  0 ≤ αᵢ ≤ {bound},  Σ βᵢ = 0",
        ]
    else:
        objective = [
            "minimise  ½ Σᵢ Σⱼ βᵢβⱼ K(xᵢ, xⱼ) − Σ yᵢβᵢ + ε Σ |βᵢ|   (the dual)",
            f"with |βᵢ| ≤ {bound},  Σ βᵢ = 0,  ε = {number(config.epsilon)}",
        ]
    if is_weighted:
        objective.append("wᵢ is the weight of row i")
    objective.append("h(z) = θ₀ + Σ βᵢ K(z, xᵢ), over the support vectors (βᵢ ≠ 0)")
    if kernel:
        objective += kernel.formula()
    if n_classes > 2:
        objective.append(f"{len(class_pairs(n_classes)):,} machines vote, one per pair of classes.")
    rule = (
        "rₜ = yₜ − Σᵢ βᵢ K(xₜ, xᵢ)"
        + (", the negative gradient" if n_classes else " ∓ ε, as βₜ is above or below 0"),
        "i: the largest r among multipliers that may increase",
        "j: of those that may decrease, the largest (rᵢ − rⱼ)² / a",
        "a = K(xᵢ, xᵢ) + K(xⱼ, xⱼ) − 2 K(xᵢ, xⱼ)",
        "λ = (rᵢ − rⱼ) / a, clipped at a bound or at 0",
        "βᵢ ← βᵢ + λ,  βⱼ ← βⱼ − λ",
    )
    return [
        ExplanationSection("Objective", tuple(objective)),
        ExplanationSection("Update rule", rule),
    ]


def last_step(problem: Problem, solutions: Sequence[Solution], step: int) -> ExplanationSection:
    """Work through the pair update of a machine that took this step."""
    solution = next(each for each in solutions if each.steps.max() == step)
    machine = solution.dual.machines[solution.steps.argmax()]
    update, lines = solution.last_update, []
    if names := problem.target.categories:
        negative, positive = class_pairs(problem.n_classes)[machine]
        lines.append(f"y = −1 is {names[negative]:.24}, y = +1 is {names[positive]:.24}")
    (row_i, row_j), (r_i, r_j), centre = update.rows, update.r, target_centre(problem)
    b, a = r_i - r_j, max(update.curvature, TAU)
    lines += [
        f"i = training row {row_i + 1:,}:  rᵢ = {number(r_i + centre)}",
        f"j = training row {row_j + 1:,}:  rⱼ = {number(r_j + centre)}",
        f"λ = (rᵢ − rⱼ) / a = {number(b)} / {number(a)} = {number(b / a)}",
    ]
    if update.step_size < b / a:
        lines.append(f"A multiplier reaches its limit first, so λ = {number(update.step_size)}")
    for name, before, after in zip(("βᵢ", "βⱼ"), update.before, update.after, strict=True):
        lines.append(f"{name}: {number(before)} → {number(after)}")
    lines.append(f"The dual decreased by λ(rᵢ − rⱼ) − ½aλ² = {number(update.decrease)}")
    return ExplanationSection(f"Pair update {step:,}", tuple(lines))


def optimality(solutions: Sequence[Solution], tolerance: float) -> ExplanationSection:
    violation = max(solution.violation for solution in solutions)
    lines = [f"The largest rᵢ − rⱼ is {number(violation)}; it stops at {number(tolerance)}."]
    if (n_machines := sum(len(solution.steps) for solution in solutions)) > 1:
        n_converged = n_machines - sum(solution.n_unfinished for solution in solutions)
        lines.append(f"{n_converged:,} of {n_machines:,} machines have converged.")
    if n_fixed := sum(solution.n_fixed for solution in solutions):
        lines.append(f"Shrinking and chunking hold {count(n_fixed, 'multiplier')} fixed for now.")
    return ExplanationSection("Optimality", tuple(lines))
