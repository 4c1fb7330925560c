"""The Explain view of nearest neighbours: its rule, and one prediction with its numbers."""

import math

import numpy as np

from ..common.data import Floats
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem
from .index import Neighbours
from .predictor import NearestNeighbours

MAX_NEIGHBOURS_SHOWN = 7
_DISTANCES = {
    1.0: "Σⱼ |xⱼ − zⱼ|   (Manhattan)",
    2.0: "√Σⱼ (xⱼ − zⱼ)²   (Euclidean)",
    math.inf: "maxⱼ |xⱼ − zⱼ|   (the largest difference)",
}


def method(model: NearestNeighbours) -> ExplanationSection:
    p, targets = model.config.power, model.targets
    minkowski = f"(Σⱼ |xⱼ − zⱼ|^p)^(1/p),  p = {number(p)}   (Minkowski)"
    answer = "the most frequent class" if targets.n_classes else "the mean target"
    weighted = ", each counting 1/d" if model.config.by_distance else ""
    lines = [
        f"d(x, z) = {_DISTANCES.get(p, minkowski)}",
        f"h(z) = {answer} of the k = {model.k:,} training rows nearest to z{weighted}",
    ]
    if targets.frequency is not None:
        lines.append("A row of weight w fills max(w, 1) of the k places.")
    if targets.sample_weight is not None:
        lines.append("Each row's vote is in proportion to its weight.")
    lines.append("Nothing is minimised: each step adds one neighbour.")
    return ExplanationSection("Rule", tuple(lines))


def first_row(
    model: NearestNeighbours, problem: Problem, neighbours: Neighbours, filled: Floats
) -> ExplanationSection:
    """Work through the first query, which is training row 1 with itself left out."""
    assert model.index, "a model with neighbours has an index"
    names, targets, voters = problem.target.categories, model.targets, np.flatnonzero(filled[0])
    distances, rows = neighbours.distances[0, voters], neighbours.rows[0, voters]
    filled = filled[0, voters]

    def target(value: float) -> str:
        return f"{names[int(value)]:.24}" if names else number(value)

    lines = []
    for distance, row, places in zip(distances, rows[:MAX_NEIGHBOURS_SHOWN], filled, strict=False):
        line = f"row {row + 1:,} at d = {number(float(distance) * model.index.training.unit)}:  "
        weight = f", weight {number(places * targets.vote_per_place[row], 3)}"
        lines.append(line + target(targets.y[row]) + weight * (targets.sample_weight is not None))
    if len(rows) > MAX_NEIGHBOURS_SHOWN:
        lines.append(f"and {len(rows) - MAX_NEIGHBOURS_SHOWN:,} more")
    own = Neighbours(distances[None], rows[None])
    answers = targets.vote(own, filled[None], model.config.by_distance)[0]
    predicted = target(float(answers.argmax()) if names else answers[0])
    fraction = f", with {answers.max():.0%} of the vote" if names else ""
    lines.append(f"They predict {predicted}{fraction}; the target is {target(targets.y[0])}.")
    return ExplanationSection(f"Training row 1 and {count(len(rows), 'neighbour')}", tuple(lines))
