"""The two passes of naive Bayes over the rows, compiled: one to learn and one to predict."""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import FAST, kernel

FARTHEST = 1e300  # a squared distance is capped, so that a sum of them stays finite


@kernel(allocates=False)
def add_moments(
    design: Floats,
    y: Floats,
    weights: Floats,
    origins: Floats,
    totals: Floats,
    sums: Floats,
    squares: Floats,
) -> None:
    """Add up w, w·d and w·d² by class, where d is a row less its class's origin.

    An origin among the class's own rows keeps the digits that x² − mean² would cancel.
    Empty `weights` are all 1.
    """
    for row in range(len(design)):
        label = np.uint64(y[row])
        weight = weights[row] if len(weights) else 1.0
        totals[label] += weight
        for term in range(design.shape[1]):
            offset = design[row, term] - origins[label, term]
            sums[label, term] += weight * offset
            squares[label, term] += weight * offset * offset


@kernel(fastmath=FAST, allocates=False)
def subtract_distances(
    design: Floats, terms: Ints, means: Floats, sharpness: Floats, scores: Floats
) -> None:
    """scores[class, row] −= ½ Σ ((x − μ) / σ)² over these terms, where `sharpness` is 1/σ."""
    for row in range(len(design)):
        for label in range(len(means)):
            total = 0.0
            for t in range(len(terms)):
                z = (design[row, np.uint64(terms[t])] - means[label, t]) * sharpness[label, t]
                total += z * z
            scores[label, row] -= 0.5 * total if total < FARTHEST else FARTHEST
