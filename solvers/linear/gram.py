"""The centred Gram matrix XᵀX/m with its means: all that the squared loss needs of the rows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats
from ..runtime.pausing import checkpoint
from ..runtime.products import cross_product
from .blocks import each_block

EPSILON = float(np.finfo(np.float64).eps)
MAX_NARROW_TERMS = 256
"""Up to here each core multiplies its own blocks. Beyond, the cores share one large product."""
MAX_QUICK_TERMS = 500  # up to here the matrix is worth making for a learning rate or a plot
MAX_PRODUCT_OPERATIONS = 2e10  # in one call, which a dropped run has to finish


def mean_of(X: Floats, sample_weight: Floats | None) -> Floats:
    """The weighted mean of each column. The weights must average 1."""
    weights = np.ones(len(X)) if sample_weight is None else sample_weight
    total: Floats = np.sum(each_block(lambda part: weights[part] @ X[part], *X.shape), axis=0)
    return total / len(X)


@dataclass(frozen=True, eq=False)
class Gram:
    """Second moments about the means, or about zero for a model with no intercept."""

    x_mean: Floats
    y_mean: float
    xx: Floats
    xy: Floats
    yy: float

    @classmethod
    def of(cls, X: Floats, y: Floats, sample_weight: Floats | None, centre: bool) -> Self:
        n_samples, n_features = X.shape
        x_mean, y_mean = np.zeros(n_features), 0.0
        if centre:
            x_mean, y_mean = mean_of(X, sample_weight), float(np.average(y, weights=sample_weight))
        y = y - y_mean
        root = None if sample_weight is None else np.sqrt(sample_weight)
        y = y if root is None else y * root

        def products(part: slice) -> tuple[Floats, Floats]:
            centred = X[part] - x_mean
            if root is not None:
                centred *= root[part, None]
            return cross_product(centred), y[part] @ centred

        if n_features <= MAX_NARROW_TERMS:
            xx, xy = _added(each_block(products, n_samples, n_features))
        else:
            size = max(256, int(MAX_PRODUCT_OPERATIONS / n_features**2))
            parts = [slice(start, start + size) for start in range(0, n_samples, size)]
            if root is None and _nearly_centred(X, x_mean):
                xx, xy = _added((cross_product(X[part]), y[part] @ X[part]) for part in parts)
                xy -= y.sum() * x_mean
                for strip in range(0, n_features, 64):  # which spares a second large matrix
                    xx[strip : strip + 64] -= np.outer(
                        n_samples * x_mean[strip : strip + 64], x_mean
                    )
            else:
                xx, xy = _added(map(products, parts))
        xx /= n_samples
        # What is left of a constant column is the rounding of its mean.
        constant = np.sqrt(xx.diagonal()) < (4 + n_samples**0.5) * EPSILON * np.abs(x_mean)
        if constant.any():
            xx[constant] = xx[:, constant] = xy[constant] = 0
        return cls(x_mean, y_mean, xx, xy / n_samples, float(np.einsum("i,i", y, y)) / n_samples)

    def intercept(self, weights: Floats) -> float:
        """The optimal intercept for these weights."""
        return self.y_mean - float(self.x_mean @ weights)

    def is_accurate(self, loss: float, weights: Floats) -> bool:
        """Whether a loss worked out from this matrix has kept 11 digits through cancellation."""
        size = np.square(np.sqrt(self.xx.diagonal()) * weights).sum() + self.yy
        return bool(loss > 1e11 * EPSILON * size)


def _added(pairs: Iterable[tuple[Floats, Floats]]) -> tuple[Floats, Floats]:
    xx, xy = next(rest := iter(pairs))
    for more_xx, more_xy in rest:
        checkpoint()
        xx += more_xx
        xy += more_xy
    return xx, xy


def _nearly_centred(X: Floats, mean: Floats) -> bool:
    """Whether the means can be subtracted after multiplying, which saves a copy of X."""
    sample = X[:: max(1, len(X) // 64)]
    return bool((np.abs(mean) <= 2 * np.abs(sample - mean).mean(axis=0)).all())
