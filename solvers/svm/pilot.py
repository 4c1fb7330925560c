"""A pilot fit on a sample of the rows, which tells whether whole kernel matrices will pay.

SMO reads little more than the support vectors' rows, and well separated classes have few of them.
"""

from dataclasses import replace

import numpy as np

from ..common.data import spaced_rows
from .dual_problem import DualProblem, TrainingPoints
from .dual_solver import DualSolver
from .kernel_cache import CacheMemory
from .whole_matrix import NO_MATRIX

PILOT_ROWS = 256
PILOT_STEPS = 1000
PILOT_TOLERANCE = 0.1  # relative to the largest target
SUPPORT_THRESHOLD = 0.6  # the fraction of the sample from which a matrix pays for two classes
MAX_SHARING = 4  # how many times smaller that fraction may be when machines share the matrix


def has_many_support_vectors(dual: DualProblem, training: TrainingPoints, n_classes: int) -> bool:
    """Fit a sample of this one machine, and judge all the machines by it."""
    if len(dual.y) <= 2 * PILOT_ROWS:
        return True  # the pilot would cost more than it could save
    evenly = spaced_rows(len(dual.y), PILOT_ROWS)
    chosen = np.sort(dual.y.argsort(kind="stable")[evenly])  # both classes are among them
    sample = replace(
        dual,
        starts=np.array([0, PILOT_ROWS]),
        rows=dual.rows[chosen],
        y=dual.y[chosen],
        lower=dual.lower[chosen],
        upper=dual.upper[chosen],
    )
    tolerance, n_cells = PILOT_TOLERANCE * np.abs(dual.y).max(), PILOT_ROWS**2
    solver = DualSolver(sample, training, tolerance, NO_MATRIX, n_cells)
    solver.advance(PILOT_STEPS, CacheMemory(n_cells, PILOT_ROWS))
    fraction = np.count_nonzero(solver.solution().beta) / PILOT_ROWS
    sharing = min(max(n_classes - 1, 1), MAX_SHARING)
    return bool(fraction * sharing >= SUPPORT_THRESHOLD)
