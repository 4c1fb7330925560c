"""SMO in words, with the numbers of the run."""

from collections.abc import Sequence

from ..common.data import Ints
from ..common.formatting import count, number, superscript
from ..core.capabilities import ExplanationSection
from .machine import Machine, PairUpdate
from .similarity import Kernel
from .smo import FLAT


def method(kernel: Kernel, classes: int, box: float, epsilon: float) -> list[ExplanationSection]:
    if classes:
        objective = [
            "minimise  ½ Σᵢ Σⱼ βᵢβⱼ K(xᵢ, xⱼ) − Σ yᵢβᵢ   (the dual)",
            f"with yᵢ = ±1,  βᵢ = yᵢαᵢ,  0 ≤ αᵢ ≤ C = {number(box)},  Σ βᵢ = 0",
        ]
    else:
        objective = [
            "minimise  ½ Σᵢ Σⱼ βᵢβⱼ K(xᵢ, xⱼ) − Σ yᵢβᵢ + ε Σ |βᵢ|   (the dual)",
            f"with |βᵢ| ≤ C = {number(box)},  Σ βᵢ = 0,  ε = {number(epsilon)}",
        ]
    objective += ["h(z) = θ₀ + Σ βᵢ K(z, xᵢ), over the support vectors (βᵢ ≠ 0)", *_formula(kernel)]
    if classes > 2:
        objective.append(f"{classes * (classes - 1) // 2:,} machines, one a pair of classes, vote.")
    rule = (
        "rₜ = yₜ − Σᵢ βᵢ K(xₜ, xᵢ)" + ("" if classes else " ∓ ε, as βₜ is above or below 0"),
        "i: the largest r among multipliers that may rise",
        "j: of those that may fall, the largest (rᵢ − rⱼ)² / a",
        "a = K(xᵢ, xᵢ) + K(xⱼ, xⱼ) − 2 K(xᵢ, xⱼ)",
        "λ = (rᵢ − rⱼ) / a, cut short at a bound or at 0",
        "βᵢ ← βᵢ + λ,  βⱼ ← βⱼ − λ",
    )
    return [
        ExplanationSection("Objective", tuple(objective)),
        ExplanationSection("Update rule", rule),
    ]


def _formula(kernel: Kernel) -> list[str]:
    gamma = number(kernel.gamma)
    if kernel.name == "linear":
        return ["K(x, z) = ⟨x, z⟩"]
    if kernel.name == "poly":
        return [f"K(x, z) = ({number(kernel.coef0)} + {gamma}·⟨x, z⟩){superscript(kernel.degree)}"]
    width = number((2 * kernel.gamma) ** -0.5)
    return [
        f"K(x, z) = exp(−γ‖x − z‖²),  γ = {gamma}",
        f"As a bell of width σ: γ = 1/(2σ²), so σ = {width}",
    ]


def last_step(
    step: int, update: PairUpdate, rows: Ints, level: float, duel: Sequence[str]
) -> ExplanationSection:
    """`level` was taken off the target; `duel` names the negative and the positive class."""
    slope, curvature = update.gain - update.cost, max(update.curvature, FLAT)
    lines = [f"y = −1 is {duel[0]:.24}, y = +1 is {duel[1]:.24}"] if duel else []
    lines += [
        f"i = training row {rows[update.i] + 1:,}:  rᵢ = {number(update.gain + level)}",
        f"j = training row {rows[update.j] + 1:,}:  rⱼ = {number(update.cost + level)}",
        f"λ = (rᵢ − rⱼ) / a = {number(slope)} / {number(curvature)} = {number(slope / curvature)}",
    ]
    if update.step < slope / curvature:
        lines.append(f"A multiplier meets its limit first, so λ = {number(update.step)}")
    for name, before, after in zip(("βᵢ", "βⱼ"), update.before, update.after, strict=True):
        lines.append(f"{name}: {number(before)} → {number(after)}")
    drop = update.step * (slope - update.curvature * update.step / 2)
    lines.append(f"The dual fell by λ(rᵢ − rⱼ) − ½aλ² = {number(drop)}")
    return ExplanationSection(f"Pair update {step:,}", tuple(lines))


def standing(machines: Sequence[Machine], tolerance: float) -> ExplanationSection:
    violation = max(machine.violation for machine in machines)
    lines = [f"The largest rᵢ − rⱼ is {number(violation)}; it stops at {number(tolerance)}."]
    if len(machines) > 1:
        done = sum(machine.converged for machine in machines)
        lines.append(f"{done:,} of {len(machines):,} machines have converged.")
    if aside := sum(len(machine.multipliers()) - len(machine.active) for machine in machines):
        lines.append(f"Set aside until the end: {count(aside, 'settled multiplier')}.")
    return ExplanationSection("Optimality", tuple(lines))
