"""The order in which classes and categories win a tie: by their rows, and not by their names."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from ..common.data import Floats, Ints
from ..core.contract import Problem

MAX_COLUMNS = 2  # the numeric ones that are tried
DECIMALS = 9  # beyond these, sums differ by rounding


def class_order(problem: Problem) -> Ints:
    """List the classes, the heaviest first; then by their means in the first numeric features."""
    if not problem.n_classes:
        return np.zeros(0, np.int64)
    return _order(problem.y, problem.n_classes, problem.sample_weight, _numeric_columns(problem))


def category_ranks(problem: Problem, feature: int, classes: Ints) -> Ints:
    """Rank a feature's categories like classes, but by their mean target before any feature."""
    codes, size = problem.design[:, feature], len(problem.terms[feature].categories)
    y = classes.argsort()[problem.y.astype(np.int64)] if problem.n_classes else problem.y
    columns = chain([y.astype(np.float64)], _numeric_columns(problem))
    return _order(codes, size, problem.sample_weight, columns).argsort()


def _numeric_columns(problem: Problem) -> Iterator[Floats]:
    numeric = (problem.design[:, f] for f, term in enumerate(problem.terms) if not term.categories)
    return islice((values for values in numeric if values.min() < values.max()), MAX_COLUMNS)


def _order(codes: Floats, size: int, weights: Floats | None, columns: Iterable[Floats]) -> Ints:
    """Sort the groups by weight, and then by their sum in one column after another while any tie.

    Each column is mapped to the range 0 to 1, so that its offset and unit do not matter.
    """
    groups, columns = codes.astype(np.int64), iter(columns)
    totals = np.bincount(groups, weights, size)
    to_digits = 10.0**DECIMALS / totals.max()
    keys = [np.rint(totals * -to_digits).tolist()]
    while len(set(zip(*keys, strict=True))) < size and (values := next(columns, None)) is not None:
        values = values / 2 - values.min() / 2  # halved, so that it cannot overflow
        values /= values.max() or 1.0
        sums = np.bincount(groups, values if weights is None else values * weights, size)
        keys.append(np.rint(sums * to_digits).tolist())
    return np.lexsort(keys[::-1])
