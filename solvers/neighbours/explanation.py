"""Nearest neighbours in words, with the numbers of the run."""

import math

from ..common.data import Floats, Ints
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from .predictor import Neighbours

SHOWN = 7
_DISTANCES = {
    1.0: "Σⱼ |xⱼ − zⱼ|   (Manhattan)",
    2.0: "√Σⱼ (xⱼ − zⱼ)²   (Euclidean)",
    math.inf: "maxⱼ |xⱼ − zⱼ|   (the largest difference)",
}


def method(fit: Neighbours) -> list[ExplanationSection]:
    minkowski = f"(Σⱼ |xⱼ − zⱼ|^p)^(1/p),  p = {number(fit.p)}   (Minkowski)"
    answer = "the commonest class" if fit.classes else "the mean target"
    weighted = ", each counting 1/d" if fit.by_distance else ""
    rule = (
        f"d(x, z) = {_DISTANCES.get(fit.p, minkowski)}",
        f"h(z) = {answer} of the k = {fit.k:,} training rows nearest to z{weighted}",
        "Nothing is minimised: each step asks one neighbour more.",
    )
    return [ExplanationSection("Rule", rule)]


def first_row(
    fit: Neighbours, problem: Problem, distances: Floats, rows: Ints
) -> ExplanationSection:
    """`distances` and `rows` are one query's neighbours, nearest first."""
    names = problem.target.categories

    def target(value: float) -> str:
        return f"{names[int(value)]:.24}" if names else number(value)

    lines = [
        f"row {row + 1:,} at d = {number(float(distance) * fit.index.unit)}:  {target(fit.y[row])}"
        for distance, row in zip(distances[0, :SHOWN], rows[0, :SHOWN], strict=True)
    ]
    if rows.size > SHOWN:
        lines.append(f"and {rows.size - SHOWN:,} more")
    answers = fit.poll(distances, rows)[0]
    verdict = target(float(answers.argmax()) if names else answers[0])
    share = f", with {answers.max():.0%} of the vote" if names else ""
    lines.append(f"They say {verdict}{share}; the truth is {target(fit.y[0])}.")
    return ExplanationSection(f"Training row 1 asks {count(rows.size, 'neighbour')}", tuple(lines))
