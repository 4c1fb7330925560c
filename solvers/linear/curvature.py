"""Bounds on the curvature of a linear objective, and the scales that optimizers take from them."""

from functools import cached_property

import numpy as np

from ..common.data import Floats
from ..evaluation.losses import Loss
from ..optimizers.conditioning import sample_of, too_large
from ..optimizers.conjugate_gradients import Preconditioner
from ..optimizers.objective import single_row_fraction
from ..runtime.pausing import checkpoint
from .design import Design
from .gram import MAX_QUICK_TERMS


class LinearCurvature:
    def __init__(self, design: Design, loss: Loss, l2: float, errors: Floats | None) -> None:
        """`errors` are those of a regression at its start."""
        self._design, self._loss, self._l2 = design, loss, l2
        self._score_size = 1.0 if errors is None else design.mean(errors**2) ** 0.5
        """Roughly how large the scores will be."""
        mean_error = 1.0 if errors is None else design.mean(np.abs(errors)) or 1.0
        self._of_loss = loss.lipschitz(mean_error)

    @np.errstate(all="ignore")
    def lipschitz(self, batch_size: int) -> float:
        """Interpolate between the Lipschitz constants of a single row and of the full batch."""
        design = self._design
        fraction = single_row_fraction(design.n_samples, batch_size)
        of_rows = (1 - fraction) * self._largest_eigenvalue if batch_size > 1 else 0.0
        if not fraction:
            return self._of_loss * of_rows
        lengths = design.weighted(np.vecdot(design.X, design.X) + design.has_intercept)
        # With an unbounded gradient, one row of large norm can move θ far.
        length = lengths.mean() if self._loss.properties.bounded_gradient else lengths.max()
        return float(self._of_loss * (of_rows + fraction * length) + 2 * self._l2)

    @cached_property
    def _largest_eigenvalue(self) -> float:
        """The largest eigenvalue of XᵀX/m plus the ridge, by power iteration if X is wide."""
        design, n = self._design, self._design.n_features
        ridge = design.pack(np.zeros(1), np.full((1, n), 2 * self._l2 / self._of_loss))
        if n <= MAX_QUICK_TERMS:
            mean = design.pack(np.ones(1), design.gram.x_mean[None, :])
            matrix = np.outer(mean, mean) + np.diag(ridge)
            matrix[-n:, -n:] += design.gram.xx
            return float(np.linalg.eigvalsh(matrix)[-1]) if np.isfinite(matrix).all() else np.inf
        vector, length = np.random.default_rng(0).standard_normal(len(ridge)), 0.0
        for _ in range(30):
            checkpoint()
            vector /= np.linalg.norm(vector) or 1.0
            vector = design.apply_transpose(design.apply(vector)) + ridge * vector
            length, before = float(np.linalg.norm(vector)), length
            if not length > 1.001 * before:
                break
        return length

    @np.errstate(all="ignore")
    def weight_scale(self) -> float:
        design = self._design
        term_size = np.sqrt((design.mean_squares.sum() + design.has_intercept) / design.width)
        return float(self._score_size / term_size) if self._score_size and term_size else 1.0

    def preconditioner(self, added_variances: Floats | float = 0.0) -> Preconditioner:
        """Make a preconditioner that undoes the means and the scales of the terms."""
        design = self._design
        sample = sample_of(design.X)
        means = sample.mean(axis=0) * design.has_intercept
        variances = np.mean((sample - means) ** 2, axis=0)
        variances = np.where(variances > 1e-24 * means**2, variances, 1 + means**2)
        variances += 2 * self._l2 / self._of_loss + added_variances
        if not np.isfinite(variances).all():
            raise too_large()

        def apply(gradient: Floats) -> Floats:
            by_intercept, by_weight = design.unpack(gradient)
            weights = (by_weight - by_intercept[:, None] * means) / variances
            return design.pack(by_intercept - weights @ means, weights)

        return apply
