"""Means and covariances: all that the squared loss needs to know of the rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats
from .blocks import each_block

EPSILON = float(np.finfo(np.float64).eps)
MOST_NARROW_TERMS = 256
"""Up to here each core multiplies its own blocks. Beyond, BLAS shares out one large product."""
LONGEST_PRODUCT = 2e10  # operations in one call, which Ctrl-C has to wait for


def mean_of(X: Floats, row_weights: Floats | None) -> Floats:
    """Of each column. Row weights average 1."""
    shares = np.ones(len(X)) if row_weights is None else row_weights
    total: Floats = np.sum(each_block(lambda part: shares[part] @ X[part], *X.shape), axis=0)
    return total / len(X)


@dataclass(frozen=True, eq=False)
class Moments:
    """Taken about the means, or about zero for a model with no intercept."""

    x_mean: Floats
    y_mean: float
    xx: Floats
    xy: Floats
    yy: float

    @classmethod
    def of(cls, X: Floats, y: Floats, row_weights: Floats | None, centre: bool) -> Self:
        rows, terms = X.shape
        x_mean, y_mean = np.zeros(terms), 0.0
        if centre:
            x_mean, y_mean = mean_of(X, row_weights), float(np.average(y, weights=row_weights))
        y = y - y_mean
        root = None if row_weights is None else np.sqrt(row_weights)
        y = y if root is None else y * root

        def products(part: slice) -> tuple[Floats, Floats]:
            centred = X[part] - x_mean
            if root is not None:
                centred *= root[part, None]
            return centred.T @ centred, y[part] @ centred

        if terms <= MOST_NARROW_TERMS:
            xx, xy = _added(each_block(products, rows, terms))
        else:
            size = max(256, int(LONGEST_PRODUCT / terms**2))
            parts = [slice(start, start + size) for start in range(0, rows, size)]
            if root is None and _nearly_centred(X, x_mean):
                xx, xy = _added((X[part].T @ X[part], y[part] @ X[part]) for part in parts)
                xy -= y.sum() * x_mean
                for strip in range(0, terms, 64):  # which spares a second large matrix
                    xx[strip : strip + 64] -= np.outer(rows * x_mean[strip : strip + 64], x_mean)
            else:
                xx, xy = _added(map(products, parts))
        xx /= rows
        # What is left of a constant column is the rounding of its mean.
        constant = np.sqrt(xx.diagonal()) < (4 + rows**0.5) * EPSILON * np.abs(x_mean)
        if constant.any():
            xx[constant] = xx[:, constant] = xy[constant] = 0
        return cls(x_mean, y_mean, xx, xy / rows, float(np.einsum("i,i", y, y)) / rows)

    def intercept(self, weights: Floats) -> float:
        """The best one for these weights."""
        return self.y_mean - float(self.x_mean @ weights)

    def is_accurate(self, loss: float, weights: Floats) -> bool:
        """Whether a loss worked out from the moments has kept 11 digits through cancellation."""
        size = np.square(np.sqrt(self.xx.diagonal()) * weights).sum() + self.yy
        return bool(loss > 1e11 * EPSILON * size)


def _added(pairs: Iterable[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    xx, xy = next(rest := iter(pairs))
    for more_xx, more_xy in rest:
        xx += more_xx
        xy += more_xy
    return xx, xy


def _nearly_centred(X: Floats, mean: Floats) -> bool:
    """If so, subtracting the means after multiplying costs no digit, and saves a copy."""
    sample = X[:: max(1, len(X) // 64)]
    return bool((np.abs(mean) <= 2 * np.abs(sample - mean).mean(axis=0)).all())
