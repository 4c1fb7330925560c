"""The Hessian of the cross-entropy, for conjugate gradients, which need only products with it."""

from collections.abc import Callable

import numpy as np

from ...common.data import Floats, Ints
from ...optimizers.conjugate_gradients import Preconditioner
from ...optimizers.hessian import Hessian
from .parts import Parts
from .passes import add_hessian_product
from .preconditioners import preconditioner


class CrossEntropyHessian(Hessian):
    def __init__(
        self, parts: Parts, curvature: Floats, ridge: Floats, exact: Callable[[], Hessian]
    ) -> None:
        """`curvature` is that of all rows. `exact` makes the plain Hessian, for its matrix."""
        self._parts, self._ridge, self._exact = parts, ridge, exact
        self._curvature = np.ascontiguousarray(curvature[:, :: parts.stride])

    def times(self, vector: Floats) -> Floats:
        parts, curvature = self._parts, self._curvature
        table = vector.reshape(len(curvature), -1)
        product, _ = parts.mean(
            lambda rows, totals: add_hessian_product(rows, table, parts.weights, curvature, totals),
            parts.rounded,
            table.shape,
        )
        if len(product) > 1:  # the classes' parts add up to zero, but for rounding
            product -= np.add.reduce(product) / len(product)
        return product.ravel() + self._ridge * vector

    def preconditioner(self, n_products: int) -> Preconditioner:
        ridge = self._ridge[: self._parts.design.width]
        return preconditioner(self._parts, self._curvature, ridge, n_products)

    def matrix(self, entries: Ints | None = None) -> Floats:
        return self._exact().matrix(entries)

    def damped_matrix(self, entries: Ints) -> Floats:
        return self._exact().damped_matrix(entries)
