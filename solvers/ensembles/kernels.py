"""The loops over rows that ensembles run between trees."""

from ..common.data import Floats
from ..runtime.compiled import kernel
from ..runtime.compiled.random import State, below
from ..trees.layout import Records, Rows

VOTE = -1
LARGEST_NEWTON_TARGET = 1e6


@kernel(allocates=False)
def draw_bootstrap(random: State, copies: Floats) -> None:
    """Count how often each row comes up in as many draws as there are rows."""
    for _ in range(len(copies)):
        copies[below(random, len(copies))] += 1


@kernel(allocates=False)
def credit(values: Floats, rows: Rows, weight: float, column: int, totals: Floats) -> None:
    """Add each row's weighted value to a column; or, for VOTE, the weight to its class."""
    for i in range(len(rows)):
        if column == VOTE:
            totals[rows[i], int(values[i])] += weight
        else:
            totals[rows[i], column] += weight * values[i]


@kernel(allocates=False)
def add_leaf_values(nodes: Records, spans: Records, order: Rows, rate: float, to: Floats) -> None:
    """The builder has already grouped the training rows by leaf, so none walks the tree."""
    for index in range(len(nodes)):
        if not nodes[index]["branches"]:
            members = order[spans[index]["start"] : spans[index]["stop"]]
            step = rate * nodes[index]["value"]
            for i in range(len(members)):
                to[members[i]] += step


@kernel(allocates=False)
def tally_newton(chances: Floats, y: Floats, code: int, weights: Floats, rows: Floats) -> None:
    """Newton's step on the log loss is least squares on (y − p)/h with weights h = p(1 − p)."""
    for i in range(len(y)):
        residual = (y[i] == code) - chances[i]
        curvature = max(chances[i] * (1 - chances[i]), abs(residual) / LARGEST_NEWTON_TARGET, 1e-30)
        rows[i, 0], rows[i, 1] = weights[i] > 0, weights[i] * curvature
        rows[i, 2], rows[i, 3] = weights[i] * residual, residual / curvature
