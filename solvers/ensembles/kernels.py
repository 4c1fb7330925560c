"""The loops over rows that ensembles run between their members."""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.random import State, below
from ..trees.kernels.structs import Indices

VOTE = -1
MAX_NEWTON_TARGET = 1e6
MIN_HESSIAN = 1e-30


@kernel(allocates=False)
def count_draws(random: State, draws: Floats) -> None:
    """Count how often each item comes up in as many uniform draws as there are items."""
    for _ in range(len(draws)):
        draws[below(random, len(draws))] += 1


@kernel(allocates=False)
def count_items(items: Indices, counts: Floats) -> None:
    for i in range(len(items)):
        counts[items[i]] += 1


@kernel(allocates=False)
def accumulate(values: Floats, rows: Indices, weight: float, column: int, totals: Floats) -> None:
    """Add each row's weighted value to a column; or, for VOTE, add the weight to its class."""
    for i in range(len(rows)):
        if column == VOTE:
            totals[rows[i], int(values[i])] += weight
        else:
            totals[rows[i], column] += weight * values[i]


@kernel(allocates=False)
def accumulate_leaves(
    leaves: Indices, values: Floats, weights: Floats, columns: Ints, totals: Floats
) -> None:
    """`accumulate` for each of several trees, whose rows have reached these leaves."""
    for tree in range(len(leaves)):
        weight, column = weights[tree], columns[tree]
        for i in range(len(totals)):
            if column == VOTE:
                totals[i, np.uint32(values[leaves[tree, i]])] += weight
            else:
                totals[i, np.uint32(column)] += weight * values[leaves[tree, i]]


@kernel(allocates=False)
def log_loss_newton_targets(
    gradient: Floats, sample_weight: Floats, targets: Floats, weights: Floats
) -> None:
    """Newton's step is least squares on −g/h with the weights h. Here g = p − y, h = p(1 − p)."""
    for i in range(len(gradient)):
        error = abs(gradient[i])  # p or 1 − p, as y is 0 or 1
        hessian = max(error * (1 - error), error / MAX_NEWTON_TARGET, MIN_HESSIAN)
        targets[i], weights[i] = -gradient[i] / hessian, sample_weight[i] * hessian
