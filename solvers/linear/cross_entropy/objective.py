"""The objective of logistic and softmax regression, with compiled passes over the rows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...common.data import Floats, Ints, kernel_ready
from ...optimizers.hessian import MAX_DENSE_SIZE, Hessian
from ..basis.basis import Basis
from ..basis.row_space import row_space
from ..objective import LinearObjective
from .costs import row_space_pays, solve_cost
from .hessian import CrossEntropyHessian
from .parts import Parts
from .passes import add_gradient


class Evaluation(NamedTuple):
    """The results of one pass over the rows at a given θ."""

    key: bytes
    loss: float
    gradient: Floats
    curvature: Floats


class CrossEntropyObjective(LinearObjective):
    _last: Evaluation | None = None

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return self._at(theta).loss + self.penalty(theta)

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats, rows: Ints | None = None) -> Floats:
        if rows is not None:
            return super().gradient(theta, rows)
        return self._at(theta).gradient + 2 * self.l2 * theta

    def hessian(self, theta: Floats, stride: int = 1) -> Hessian:
        return CrossEntropyHessian(self._parts(stride), self._at(theta).curvature, 2 * self.l2)

    def products_per_solve(self, stride: int) -> float:
        if self.size > MAX_DENSE_SIZE:
            return np.inf
        parts = self._parts(stride)
        return solve_cost(parts.n_rows, self.size) / parts.product_cost

    def _choose_basis(self) -> Basis | None:
        basis = super()._choose_basis()
        if not self._row_space_pays or (basis and basis.has_components):
            return basis
        zeros = np.zeros(self.design.n_features)
        return row_space(basis or Basis(self.design.X, zeros, 0.0, zeros), self.ridge) or basis

    @cached_property
    def _row_space_pays(self) -> bool:
        n_rows, n_terms = self.design.X.shape
        is_possible = self.has_l2 and n_terms > n_rows
        return is_possible and row_space_pays(self.design, self._parts(1).product_cost)

    def reparametrisation_cost(self) -> float:
        inner_products = self._row_space_pays * self.n_samples * self.design.X.size / 10
        return super().reparametrisation_cost() + inner_products

    def _at(self, theta: Floats) -> Evaluation:
        """Evaluate at θ, and cache the result for the value, the gradient and the Hessian."""
        key, last = theta.tobytes(), self._last
        if last is None or last.key != key:
            design, parts = self.design, self._parts(1)
            table, y = kernel_ready(theta).reshape(-1, design.width), kernel_ready(design.y)
            curvature = np.empty((design.n_outputs, design.n_samples))
            gradient, losses = parts.mean(
                lambda rows, totals: add_gradient(rows, table, y, parts.weights, curvature, totals),
                parts.exact,
                table.shape,
            )
            last = self._last = Evaluation(key, sum(losses) / len(y), gradient.ravel(), curvature)
        return last

    def _parts(self, stride: int) -> Parts:
        if stride not in self._parts_by_stride:
            self._parts_by_stride[stride] = Parts(self.design, stride)
        return self._parts_by_stride[stride]

    @cached_property
    def _parts_by_stride(self) -> dict[int, Parts]:
        return {}
