"""The Hessian of the cross-entropy, for conjugate gradients, which need only products with it."""

import numpy as np

from ...common.data import Floats
from ...optimizers.conjugate_gradients import Preconditioner
from ..hessian import LinearHessian
from .parts import Parts
from .passes import add_hessian_product
from .preconditioners import preconditioner


class CrossEntropyHessian(LinearHessian):
    def __init__(self, parts: Parts, curvature: Floats, ridge: Floats) -> None:
        """`curvature` is that of all rows. With a stride, the products too are of a sample."""
        sampled = np.ascontiguousarray(curvature[:, :: parts.stride])
        super().__init__(parts.design, sampled, ridge, parts.stride)
        self._parts = parts

    def times(self, vector: Floats) -> Floats:
        parts, curvature = self._parts, self._curvature
        table = vector.reshape(len(curvature), -1)
        product, _ = parts.mean(
            lambda rows, totals: add_hessian_product(rows, table, parts.weights, curvature, totals),
            parts.rounded,
            table.shape,
        )
        if self._is_softmax:  # the classes' parts add up to zero, but for rounding
            product -= np.add.reduce(product) / len(product)
        return product.ravel() + self._ridge * vector

    def preconditioner(self, n_products: int) -> Preconditioner:
        ridge = self._ridge[: self._parts.design.width]
        return preconditioner(self._parts, self._curvature, ridge, n_products)
