"""All that naive Bayes needs from the rows: each class's weight, moments and counts."""

from dataclasses import dataclass

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..core.contract import Problem
from ..runtime.threads import over_rows
from .kernels import add_moments

BLOCK_ROWS = 2**16


@dataclass(frozen=True, eq=False)
class Tally:
    totals: Floats
    """The number, or total weight, of each class's rows."""
    means: Floats
    variances: Floats
    """Classes by terms, as the means are."""
    counts: dict[int, Floats]
    """For each category term, classes by categories."""

    def overall_variances(self) -> Floats:
        """Of each term over all rows: the variance within classes plus that between them."""
        shares = self.totals[:, None] / self.totals.sum()
        offsets = self.means - self.means[0]
        offsets -= (shares * offsets).sum(axis=0)
        overall: Floats = (shares * (self.variances + offsets**2)).sum(axis=0)
        overall[list(self.counts)] = 0
        return overall


def category_sizes(problem: Problem) -> dict[int, int]:
    """How many values each category term takes. Beside other voters it may be a 0/1 column."""
    sizes = {i: len(term.categories) for i, term in enumerate(problem.terms) if term.categories}
    sources = problem.preprocessor.sources
    return sizes | {i: 2 for i, (_, code) in enumerate(sources) if code is not None}


def tally(problem: Problem) -> Tally:
    design, y, classes = problem.design, kernel_ready(problem.y), problem.n_classes
    weights = np.zeros(0) if problem.sample_weight is None else kernel_ready(problem.sample_weight)
    origins = design[_first_rows(y, classes)]

    def add_block(start: int, stop: int) -> tuple[Floats, Floats, Floats]:
        moments = np.zeros(classes), np.zeros(origins.shape), np.zeros(origins.shape)
        add_moments(design[start:stop], y[start:stop], weights[start:stop], origins, *moments)
        return moments

    blocks = over_rows(add_block, len(y), BLOCK_ROWS)
    totals, sums, squares = (np.sum(parts, axis=0) for parts in zip(*blocks, strict=True))
    rows = np.where(totals > 0, totals, 1)[:, None]  # a bootstrap can give a class no weight
    offsets = sums / rows
    counts = {}
    for term, size in category_sizes(problem).items():
        cells = (y * size + design[:, term]).astype(np.int64)
        flat = np.bincount(cells, problem.sample_weight, classes * size)
        counts[term] = flat.reshape(classes, size).astype(np.float64)
    return Tally(totals, origins + offsets, np.maximum(squares / rows - offsets**2, 0), counts)


def _first_rows(y: Floats, classes: int) -> Ints:
    """The first row of each class. It is nearly always among the first few."""
    labels, rows = np.unique(y[: 64 * classes], return_index=True)
    return rows if len(labels) == classes else np.unique(y, return_index=True)[1]
