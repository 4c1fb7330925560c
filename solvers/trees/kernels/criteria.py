"""The impurity criteria: Gini, entropy and squared error."""

import math

from ...common.data import Floats
from ...runtime.compiled import kernel
from .statistics import SUMS, WEIGHT
from .structs import ENTROPY, Indices, SplitParams

TIE_TOLERANCE = 1e-11
"""Gains tie within this fraction of a node's cost, and classes within this one of its weight."""
SUM_ROUNDING = 1e-15  # the relative error of a node's sums


@kernel(inner=True)
def tie_margin(cost: float, total: Floats, params: SplitParams) -> float:
    """How much a gain must exceed an earlier one by, so that rounding does not choose between them.

    A nearly pure node's cost is a small difference of weights. An error δ in the mean target moves
    a gain by about δ·√(cost·weight).
    """
    if params.n_classes:
        return float(TIE_TOLERANCE * cost + SUM_ROUNDING * total[WEIGHT])
    mean_error = SUM_ROUNDING * abs(total[SUMS]) / total[WEIGHT]
    return float(TIE_TOLERANCE * cost + mean_error * math.sqrt(cost * total[WEIGHT]))


@kernel(inner=True)
def class_cost(stats: Floats, i: int, criterion: int, classes: Indices) -> float:
    """The weight times the impurity of `stats[i]`: Gini Σ p(1 − p), or entropy −Σ p log₂ p."""
    weight, cost = stats[i, WEIGHT], 0.0
    for k in range(len(classes)):
        class_weight = stats[i, SUMS + classes[k]]
        if criterion != ENTROPY:
            cost += class_weight * (weight - class_weight)
        elif 0 < class_weight < weight:
            cost += class_weight * math.log2(weight / class_weight)
    return float(cost if criterion == ENTROPY else cost / weight)


@kernel(inner=True)
def has_labels(params: SplitParams) -> bool:
    """Whether the search needs a sum for each class, and not just that of a number.

    With two classes, Gini is twice the squared error of a 0/1 indicator.
    """
    return params.n_classes > 2 or params.criterion == ENTROPY
