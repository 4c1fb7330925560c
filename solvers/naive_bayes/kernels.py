"""The loops of predicting. Scores are classes by rows, so that each loop runs along the rows."""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel

TILE_ROWS = 64  # whose cells stay in the nearest cache from one feature to the next
MAX_DISTANCE = 1e300  # a squared distance is capped, so that a sum of them stays finite


def log_gaussians(
    design: Floats, features: Ints, means: Floats, inverse_deviations: Floats, peaks: Floats
) -> Floats:
    """Return peaks[class] − ½ Σ ((x − μ) / σ)² over these features, as classes by rows."""
    scores, work = np.empty((len(peaks), len(design))), np.zeros((1 + len(peaks), TILE_ROWS))
    _fill_log_gaussians(design, features, means, inverse_deviations, peaks, work, scores)
    return scores


@kernel(fastmath=frozenset({"contract"}), allocates=False)
def _fill_log_gaussians(
    design: Floats,
    features: Ints,
    means: Floats,
    inverse_deviations: Floats,
    peaks: Floats,
    work: Floats,
    scores: Floats,
) -> None:
    x, totals = work[0], work[1:]
    for start in range(0, len(design), TILE_ROWS):
        tile = design[start : start + TILE_ROWS]
        for j in range(len(features)):
            feature = np.uint64(features[j])
            for i in range(len(tile)):
                x[i] = tile[i, feature]
            for label in range(len(peaks)):
                mean, factor = means[label, j], inverse_deviations[label, j]
                for i in range(len(x)):
                    z = (x[i] - mean) * factor
                    totals[label, i] += z * z
        for label in range(len(peaks)):
            of_tile = scores[label, start:]
            for i in range(len(tile)):
                total, totals[label, i] = totals[label, i], 0.0
                of_tile[i] = peaks[label] - (0.5 * total if total < MAX_DISTANCE else MAX_DISTANCE)


@kernel(allocates=False)
def choose_classes(scores: Floats, best: Floats, values: Floats) -> None:
    """scores.argmax(axis=0), which NumPy does row by row. `best` must hold the highest scores."""
    for label in range(len(scores) - 1, -1, -1):
        for i in range(len(values)):
            values[i] = label if scores[label, i] == best[i] else values[i]
