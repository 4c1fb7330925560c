"""The training rows as a tree sees them: each has a target, a weight and a count."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats, kernel_ready
from ..common.errors import InputError
from ..core.contract import Problem
from ..training.ranges import MAX_TARGET
from .kernels.structs import UNLIMITED

MAX_CATEGORIES = 65_535
MAX_ROWS_TIMES_CLASSES = 100_000_000
COUNT_BITS = 44  # leaves room in a float64 for a bootstrap's copies


@dataclass(frozen=True, eq=False)
class Samples:
    y: Floats
    weights: Floats
    """Each row's weight in the impurity."""
    counts: Floats
    """How many rows each row is for `min_leaf`: its frequency, but at least 1."""

    @classmethod
    def of(cls, problem: Problem) -> Self:
        ones, weights, frequency = np.ones(len(problem.y)), problem.sample_weight, problem.frequency
        return cls(
            kernel_ready(problem.y),
            ones if weights is None else kernel_ready(weights),
            ones if frequency is None else exactly_summable(frequency.clip(1.0, UNLIMITED)),
        )

    def prior(self, n_classes: int) -> Floats:
        """Each class's fraction of the weight; for regression, the mean target alone."""
        total = self.weights.sum()
        if n_classes:
            fractions: Floats = (
                np.bincount(self.y.astype(np.int64), self.weights, n_classes) / total
            )
            return fractions
        return np.array([np.sum(self.weights / total * self.y)])


def exactly_summable(counts: Floats) -> Floats:
    """Round counts up to a grid on which sums are exact, so that an empty bin counts exactly 0."""
    spacing = 2.0 ** (math.frexp(counts.sum())[1] - COUNT_BITS)
    rounded: Floats = np.ceil(counts / spacing) * spacing
    return rounded


def total_count(problem: Problem) -> float:
    """The number of rows, with each counted by its frequency, but at least once."""
    frequency = problem.frequency
    return len(problem.y) if frequency is None else float(np.maximum(frequency, 1.0).sum())


def check_limits(problem: Problem) -> None:
    """Refuse a problem that is too large for a tree."""
    n_samples = len(problem.y)
    if n_samples * problem.n_classes > MAX_ROWS_TIMES_CLASSES:
        raise InputError(
            f"There are {n_samples:,} rows and {problem.n_classes:,} classes; "
            f"a tree's limit is {MAX_ROWS_TIMES_CLASSES:,} rows times classes. "
            "Use fewer rows, or merge classes."
        )
    max_target = MAX_TARGET / n_samples**0.5 / max(problem.total_weight / n_samples, 1.0) ** 1.5
    if not problem.n_classes and np.abs(problem.y).max() > max_target:
        raise InputError(
            f"{problem.target.name} goes beyond {max_target:.3g}, so its squared error overflows. "
            "Give it in larger units."
        )
    for term in problem.terms:
        if len(term.categories) > MAX_CATEGORIES:
            raise InputError(
                f"{term.name} has {len(term.categories):,} categories; a tree's limit is "
                f"{MAX_CATEGORIES:,}. Leave that column out."
            )
