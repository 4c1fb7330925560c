"""All that naive Bayes needs from the rows: each class's weight, moments and category counts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..core.contract import Problem
from ..runtime.compiled import kernel
from ..runtime.pausing import checkpoint
from ..runtime.threads import over_rows

BLOCK_ROWS = 2**16
COUNT_OPERATIONS = 20  # the work of counting one cell of a category column, for pausing


@dataclass(frozen=True, eq=False)
class SufficientStatistics:
    class_totals: Floats
    """The number, or total weight, of each class's rows."""
    means: Floats
    variances: Floats
    """Classes by features, as the means are."""
    counts: dict[int, Floats]
    """For each categorical feature, classes by categories."""

    @cached_property
    def overall_variances(self) -> Floats:
        """Each numeric feature's variance over all rows: that within classes plus that between."""
        priors = self.class_totals[:, None] / self.class_totals.sum()
        offsets = self.means - self.means[priors.argmax()]
        offsets -= (priors * offsets).sum(axis=0)
        overall: Floats = (priors * (self.variances + offsets**2)).sum(axis=0)
        overall[list(self.counts)] = 0
        return overall


def collect_statistics(problem: Problem) -> SufficientStatistics:
    return SufficientStatistics(*_moments(problem), _category_counts(problem))


def collection_operations(problem: Problem) -> int:
    return problem.design.size + COUNT_OPERATIONS * len(problem.y) * len(category_sizes(problem))


def category_sizes(problem: Problem) -> dict[int, int]:
    """Count the values of each categorical feature. In a voting ensemble it may be a 0/1 column."""
    sizes = {j: len(term.categories) for j, term in enumerate(problem.terms) if term.categories}
    sources = problem.preprocessor.sources
    return sizes | {j: 2 for j, (_, code) in enumerate(sources) if code is not None}


def _category_counts(problem: Problem) -> dict[int, Floats]:
    counts = {}
    for feature, size in category_sizes(problem).items():
        checkpoint()
        cells = (problem.y * size + problem.design[:, feature]).astype(np.int64)
        flat = np.bincount(cells, problem.sample_weight, problem.n_classes * size)
        counts[feature] = flat.reshape(problem.n_classes, size).astype(np.float64)
    return counts


def _moments(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Find each class's total weight, means and variances in one pass over the rows.

    Rows are measured from an origin in their own class, which keeps the digits that
    mean(x²) − mean(x)² would lose by cancellation.
    """
    design, y, n_classes = problem.design, kernel_ready(problem.y), problem.n_classes
    weights = np.zeros(0) if problem.sample_weight is None else kernel_ready(problem.sample_weight)
    origins = design[_heaviest_rows(y, problem.sample_weight, n_classes)]

    def add_block(start: int, stop: int) -> tuple[Floats, Floats, Floats]:
        moments = np.zeros(n_classes), np.zeros(origins.shape), np.zeros(origins.shape)
        _add_moments(design[start:stop], y[start:stop], weights[start:stop], origins, *moments)
        return moments

    blocks = over_rows(add_block, len(y), BLOCK_ROWS)
    totals, sums, squares = (np.sum(parts, axis=0) for parts in zip(*blocks, strict=True))
    divisors = np.where(totals > 0, totals, 1)[:, None]  # a bootstrap can give a class no weight
    offsets = sums / divisors
    return totals, origins + offsets, np.maximum(squares / divisors - offsets**2, 0)


@kernel(allocates=False)
def _add_moments(
    design: Floats,
    y: Floats,
    weights: Floats,
    origins: Floats,
    totals: Floats,
    sums: Floats,
    squares: Floats,
) -> None:
    """Add up w, w·d and w·d² by class, where d is a row less its origin. No weights means all 1."""
    for row in range(len(design)):
        label = np.uint64(y[row])
        weight = weights[row] if len(weights) else 1.0
        totals[label] += weight
        for feature in range(design.shape[1]):
            offset = design[row, feature] - origins[label, feature]
            sums[label, feature] += weight * offset
            squares[label, feature] += weight * offset * offset


def _heaviest_rows(y: Floats, weights: Floats | None, n_classes: int) -> Ints:
    """Find the first row of greatest weight in each class. A light row may be a far outlier."""
    if weights is None:
        return _first_rows(y, n_classes)
    labels, greatest = y.astype(np.int64), np.zeros(n_classes)
    np.maximum.at(greatest, labels, weights)
    candidates = np.flatnonzero(weights == greatest[labels])
    return candidates[_first_rows(y[candidates], n_classes)]


def _first_rows(y: Floats, n_classes: int) -> Ints:
    """Find the first row of each class. It is nearly always among the first few."""
    labels, rows = np.unique(y[: 64 * n_classes], return_index=True)
    return rows if len(labels) == n_classes else np.unique(y, return_index=True)[1]
