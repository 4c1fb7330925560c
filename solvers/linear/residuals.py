"""An objective with linear tails as residuals and their costs, for the interior-point method."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats, Ints
from ..evaluation.losses import Huber
from .blocks import blocks
from .design import Design
from .hessian import weighted_gram, with_ones
from .objective import LinearObjective
from .triangular import triangular_factor


@dataclass(frozen=True, eq=False)
class Residuals:
    """r = target − A·θ, where A has the signed rows and then a unit row for each lasso weight.

    For the hinge r = 1 − y·θᵀx, and only a positive one costs. For regression r = y − θᵀx.
    """

    design: Design
    signs: Floats | float
    lasso_entries: Ints
    targets: Floats
    cost_above: Floats
    """c⁺: what a unit of positive residual costs."""
    cost_below: Floats
    q: Floats | float = 0.0
    """The inverse curvature of a quadratic middle, which only the Huber loss has."""

    @classmethod
    def of(cls, objective: LinearObjective, output: int) -> Self:
        design = objective.design
        costs = np.maximum(design.weights(), 1e-14) / design.n_samples
        entries = np.flatnonzero(objective.l1[: design.width])
        zeros, l1 = np.zeros(len(entries)), objective.l1[entries]
        if objective.problem.n_classes:
            signs, targets = 2 * design.targets[output] - 1, np.append(np.ones_like(costs), zeros)
            below = np.append(np.zeros_like(costs), l1)
            return cls(design, signs, entries, targets, np.append(costs, l1), below)
        q = np.zeros_like(costs)
        if isinstance(objective.loss, Huber):
            # No residual comes near this bound, and a larger δ would only cost iterations.
            delta = min(objective.loss.delta, 1e6 * np.abs(design.y).max() or 1.0)
            costs, q = 2 * delta * costs, 1 / (2 * costs)
        costs, targets = np.append(costs, l1), np.append(design.y, zeros)
        return cls(design, 1.0, entries, targets, costs, costs, np.append(q, zeros))

    def at(self, theta: Floats) -> Floats:
        return self.targets - self.explained(theta)

    def explained(self, theta: Floats) -> Floats:
        """A·θ."""
        return np.append(self.signs * self.design.apply(theta)[0], theta[self.lasso_entries])

    def transpose(self, vector: Floats) -> Floats:
        """Aᵀ·vector."""
        design, n = self.design, self.design.n_samples
        by_row = self.signs * vector[:n]
        product = design.pack(by_row.sum(keepdims=True), by_row[None, :] @ design.X)
        product[self.lasso_entries] += vector[n:]
        return product

    def gram(self, weights: Floats) -> Floats:
        """Aᵀ·diag(weights)·A."""
        design, n = self.design, self.design.n_samples
        matrix = weighted_gram(design.X, weights[:n], design.has_intercept)
        matrix[self.lasso_entries, self.lasso_entries] += weights[n:]
        return matrix

    def gram_root(self, weights: Floats, ridge: Floats) -> Floats:
        """R with RᵀR = Aᵀ·diag(weights)·A + diag(ridge), by QR, which keeps twice the digits."""
        design, n = self.design, self.design.n_samples
        diagonal = ridge.copy()
        diagonal[self.lasso_entries] += weights[n:]
        roots = np.sqrt(weights[:n, None])
        rows = (
            with_ones(design.X[part], design.has_intercept) * roots[part]
            for part in blocks(n, design.width)
        )
        return triangular_factor(np.diag(np.sqrt(diagonal)), rows)
