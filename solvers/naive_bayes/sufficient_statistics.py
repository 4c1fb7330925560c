"""All that naive Bayes needs from the rows: each class's weight, moments and counts."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..core.contract import Problem
from ..runtime.compiled import kernel
from ..runtime.compiled.prefetch import prefetch_row
from ..runtime.pausing import checkpoint
from ..runtime.threads import balanced_block, over_rows
from .config import NaiveBayesConfig
from .counts import CountLikelihood

BLOCK_CELLS = 800_000
MIN_ROWS_PER_CLASS = 32  # in a block, whose own sums then take little memory beside the table
PREFETCHED_CELLS = 512  # how far ahead; it halves the time on a table that outgrows the cache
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
    counted: CountLikelihood | None = None
    """The multinomial or Bernoulli features, whose means and variances are left at 0."""
    negative_feature: int | None = None
    """The first counted feature that has a value below 0."""

    @cached_property
    def is_gaussian(self) -> NDArray[np.bool_]:
        is_gaussian = np.ones(self.means.shape[1], np.bool_)
        is_gaussian[list(self.counts)] = False
        if self.counted:
            is_gaussian[self.counted.features] = False
        return is_gaussian

    @cached_property
    def overall_variances(self) -> Floats:
        """Each numeric feature's variance over all rows: that within classes plus that between."""
        priors = self.class_totals[:, None] / self.class_totals.sum()
        offsets = self.means - self.means[priors.argmax()]
        offsets -= (priors * offsets).sum(axis=0)
        overall: Floats = (priors * (self.variances + offsets**2)).sum(axis=0)
        overall[list(self.counts)] = 0
        return overall


def collect_statistics(problem: Problem, config: NaiveBayesConfig) -> SufficientStatistics:
    tables, features = _category_counts(problem), counted_features(problem, config)
    if not len(features):
        return SufficientStatistics(*_moments(problem), tables)
    is_bernoulli = config.distribution == "bernoulli"
    totals, sums, minima = _sums(problem, is_bernoulli)
    means, variances = np.zeros((2, *sums.shape))
    if len(features) + len(tables) < problem.design.shape[1]:
        _, means, variances = _moments(problem)
        means[:, features] = variances[:, features] = 0
    occurrences = sums.take(features, axis=1)
    counted = CountLikelihood(features, occurrences, totals, config.smoothing, is_bernoulli)
    negative = next(map(int, features[minima[features] < 0]), None)
    return SufficientStatistics(totals, means, variances, tables, counted, negative)


def counted_features(problem: Problem, config: NaiveBayesConfig) -> Ints:
    """List the multinomial or Bernoulli features. A category always keeps its own table."""
    if config.distribution == "auto":
        return np.flatnonzero([term.unit == "words" for term in problem.terms])
    is_counted = np.full(problem.design.shape[1], config.distribution != "gaussian")
    is_counted[list(category_sizes(problem))] = False
    return np.flatnonzero(is_counted)


def collection_operations(problem: Problem) -> int:
    return problem.design.size + COUNT_OPERATIONS * len(problem.y) * len(category_sizes(problem))


def category_sizes(problem: Problem) -> dict[int, int]:
    """Count the values of each categorical feature. In a voting ensemble it may be a 0/1 column."""
    if not problem.preprocessor.seen:
        return {}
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


def _sums(problem: Problem, of_presence: bool) -> tuple[Floats, Floats, Floats]:
    """Find each class's total weight and sums, and each feature's least value up to 0."""
    design, y, weights = problem.design, kernel_ready(problem.y), _kernel_weights(problem)
    n_features = design.shape[1]

    def add_block(start: int, stop: int) -> tuple[Floats, Floats]:
        sums, minima = np.zeros((problem.n_classes, n_features + 1)), np.zeros(n_features)
        rows = slice(start, stop)
        _add_sums(design[rows], y[rows], weights[rows], of_presence, sums, minima)
        return sums, minima

    of_blocks, minima = zip(*over_rows(add_block, len(y), _block_rows(problem)), strict=True)
    sums = reduce(np.add, of_blocks)
    return sums[:, -1].copy(), sums[:, :-1], reduce(np.minimum, minima)


@kernel(allocates=False)
def _add_sums(
    design: Floats, y: Floats, weights: Floats, of_presence: bool, sums: Floats, minima: Floats
) -> None:
    """Add w·x, or w if x is above 0, and then w to a class's sums. No weights means all 1.

    The weights are added in the same order, so a feature in every row has exactly their total.
    """
    for row in range(len(design)):
        weight = weights[row] if len(weights) else 1.0
        of_class = sums[np.uint64(y[row])]
        for feature in range(design.shape[1]):
            x, least = design[row, feature], minima[feature]
            of_class[feature] += weight * ((1.0 if x > 0 else 0.0) if of_presence else x)
            minima[feature] = min(least, x)
        of_class[-1] += weight


def _kernel_weights(problem: Problem) -> Floats:
    return np.zeros(0) if problem.sample_weight is None else kernel_ready(problem.sample_weight)


def _block_rows(problem: Problem) -> int:
    n_samples, n_features = problem.design.shape
    most = max(BLOCK_CELLS // n_features, MIN_ROWS_PER_CLASS * problem.n_classes)
    return balanced_block(n_samples, most)


def _moments(problem: Problem) -> tuple[Floats, Floats, Floats]:
    """Find each class's total weight, means and variances in one pass over the rows.

    Rows are measured from an origin in their own class, which keeps the digits that
    mean(x²) − mean(x)² would lose by cancellation.
    """
    design, y, n_classes = problem.design, kernel_ready(problem.y), problem.n_classes
    n_features, weights = design.shape[1], _kernel_weights(problem)
    origins = design[_heaviest_rows(y, problem.sample_weight, n_classes)]

    def add_block(start: int, stop: int) -> Floats:
        of_block = np.zeros((n_classes, 1 + 2 * n_features))
        _add_moments(design[start:stop], y[start:stop], weights[start:stop], origins, of_block)
        return of_block

    moments = reduce(np.add, over_rows(add_block, len(y), _block_rows(problem)))
    totals, sums, squares = moments[:, -1], moments[:, :n_features], moments[:, n_features:-1]
    divisors = np.where(totals > 0, totals, 1)[:, None]  # a bootstrap can give a class no weight
    offsets = sums / divisors
    return totals, origins + offsets, np.maximum(squares / divisors - offsets**2, 0)


@kernel(allocates=False)
def _add_moments(
    design: Floats, y: Floats, weights: Floats, origins: Floats, moments: Floats
) -> None:
    """Add w·d, w·d² and w to a class's moments, where d is a row less its origin.

    No weights means all 1.
    """
    n_features = design.shape[1]
    ahead = 1 + PREFETCHED_CELLS // n_features
    for row in range(len(design)):
        prefetch_row(design, row + ahead)
        label = np.uint64(y[row])
        weight = weights[row] if len(weights) else 1.0
        sums, squares = moments[label], moments[label, n_features:]
        for feature in range(n_features):
            offset = design[row, feature] - origins[label, feature]
            sums[feature] += weight * offset
            squares[feature] += weight * offset * offset
        sums[-1] += weight


def _heaviest_rows(y: Floats, weights: Floats | None, n_classes: int) -> Ints:
    """Find the first row of greatest weight in each class. A light row may be a far outlier."""
    if weights is None:
        return _first_rows(y, n_classes)
    labels, greatest = y.astype(np.int64), np.zeros(n_classes)
    np.maximum.at(greatest, labels, weights)
    candidates = np.flatnonzero(weights == greatest[labels])
    return candidates[_first_rows(y[candidates], n_classes)]


def _first_rows(y: Floats, n_classes: int) -> Ints:
    """Find the first row of each class."""
    rows = np.full(n_classes, -1)
    _find_first_rows(y, rows)
    return rows


@kernel(allocates=False)
def _find_first_rows(y: Floats, rows: Ints) -> None:
    n_found = 0
    for row in range(len(y)):
        if rows[np.uint64(y[row])] < 0:
            rows[np.uint64(y[row])] = row
            if (n_found := n_found + 1) == len(rows):
                return
