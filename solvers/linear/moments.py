"""Means and covariances: all that the squared loss needs to know of the rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..data import Floats

EPSILON = float(np.finfo(np.float64).eps)
BLOCK_CELLS = 200_000  # a block of rows that stays in the cache
FEWEST_BLOCK_ROWS = 2048


def blocks(rows: int, columns: int) -> list[slice]:
    size = max(FEWEST_BLOCK_ROWS, BLOCK_CELLS // columns)
    return [slice(start, start + size) for start in range(0, rows, size)]


def mean_of(values: Floats, row_weights: Floats | None) -> Floats:
    """The mean along the first axis. Row weights average 1."""
    mean: Floats = (np.ones(len(values)) if row_weights is None else row_weights) @ values
    return mean / len(values)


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
            x_mean, y_mean = mean_of(X, row_weights), float(mean_of(y, row_weights))
        y = y - y_mean
        if row_weights is None and X.size > BLOCK_CELLS and _nearly_centred(X, x_mean):
            xx, xy = X.T @ X, y @ X - y.sum() * x_mean
            for block in range(0, terms, 64):  # in strips, which spares a second large matrix
                xx[block : block + 64] -= np.outer(rows * x_mean[block : block + 64], x_mean)
        else:
            xx, xy = np.zeros((terms, terms)), np.zeros(terms)
            root = None if row_weights is None else np.sqrt(row_weights)
            y = y if root is None else y * root
            for part in blocks(rows, terms):
                centred = X[part] - x_mean
                if root is not None:
                    centred *= root[part, None]
                xx += centred.T @ centred
                xy += y[part] @ centred
        xx /= rows
        # What is left of a constant column is the rounding of its mean.
        constant = np.sqrt(xx.diagonal()) < (4 + rows**0.5) * EPSILON * np.abs(x_mean)
        if constant.any():
            xx[constant] = xx[:, constant] = xy[constant] = 0
        return cls(x_mean, y_mean, xx, xy / rows, float(y @ y) / rows)

    def intercept(self, weights: Floats) -> float:
        """The best one for these weights."""
        return self.y_mean - float(self.x_mean @ weights)

    def is_accurate(self, loss: float, weights: Floats) -> bool:
        """Whether a loss worked out from the moments has kept 11 digits through cancellation."""
        size = np.square(np.sqrt(self.xx.diagonal()) * weights).sum() + self.yy
        return bool(loss > 1e11 * EPSILON * size)


def _nearly_centred(X: Floats, mean: Floats) -> bool:
    """If so, subtracting the means after multiplying costs no digit, and saves a copy."""
    sample = X[:: max(1, len(X) // 64)]
    return bool((np.abs(mean) <= 2 * np.abs(sample - mean).mean(axis=0)).all())
