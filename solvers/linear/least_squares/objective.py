"""The objective of least squares, whose Gram matrix can stand in for the rows."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from ...common.data import Floats
from ...core.contract import Problem
from ...core.settings import Settings
from ...evaluation.losses import Squared
from ...optimizers.conditioning import too_large
from ...optimizers.coordinate.quadratic_form import HasQuadraticForm, L1Quadratic
from ..gram import MAX_QUICK_TERMS
from ..objective import LinearObjective
from ..predictor import LinearPredictor
from .warm_start import WarmStartCache, rows_of

FEW_TERMS = 200
MAX_GRAM_TERMS = 4000


class LeastSquaresObjective(LinearObjective, HasQuadraticForm):
    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings, Squared(), LinearPredictor)
        cache, self._cache = problem.warm_state, None
        if isinstance(cache, WarmStartCache) and cache.suits(problem, self.design.has_intercept):
            self._cache, self.design.known_gram = cache, cache.gram

    def _of(self, problem: Problem) -> Self:
        return type(self)(problem, self.settings)

    def warm_start(self) -> Floats | None:
        ahead = self._cache.extrapolate_path(self.lasso) if self._cache else None
        return super().warm_start() if ahead is None else ahead

    def warm_state(self, theta: Floats) -> WarmStartCache | None:
        if (gram := self.design.known_gram) is None:
            return None
        path = (*(self._cache.path[-1:] if self._cache else ()), (self.lasso, theta))
        return WarmStartCache(rows_of(self.problem), self.design.has_intercept, gram, path)

    def prefers_quadratic_form(self, theta: Floats) -> bool:
        """The Gram matrix is worth computing unless the lasso will leave most terms out."""
        n_features = self.design.n_features
        if n_features > MAX_GRAM_TERMS:
            return False
        if self.design.known_gram or n_features <= FEW_TERMS:
            return True
        if n_features > 2 * self.n_samples and self.has_l1:
            return False
        if self.problem.warm is not None:  # a path, along which the matrix is reused
            return True
        entering = np.abs(self.gradient(theta)) > self.lasso
        return bool(np.mean(entering | (theta != 0)) > 0.25)

    def quadratic_form(self) -> L1Quadratic:
        """Centring takes the intercept out of the problem."""
        gram, n = self.design.gram, self.design.n_features
        if not np.isfinite(gram.xx.trace() + gram.yy):
            raise too_large()
        l1 = np.full(n, self.lasso)
        return L1Quadratic(gram.xx, 2.0, 2 * self.ridge, l1, np.zeros(n), -2 * gram.xy)

    def weights_of(self, theta: Floats) -> Floats:
        return self.design.unpack(theta)[1].ravel().copy()

    def read_quadratic_form(self, form: L1Quadratic) -> tuple[Floats, float, Floats]:
        design, gram, weights = self.design, self.design.gram, form.weights
        theta = design.pack(np.array([gram.intercept(weights)]), weights[None, :])
        smooth = gram.yy + float(weights @ (form.gradient / 2 - gram.xy))
        value = smooth + self.lasso * float(np.abs(weights).sum())
        if not gram.is_accurate(value, weights):
            value = self.value(theta)
        return theta, value, design.pack(np.zeros(1), form.gradient[None, :])

    def null_loss(self) -> float:
        design = self.design
        if design.known_gram and design.has_intercept:  # without one, yy includes y's offset
            return design.known_gram.yy
        return design.mean((design.y - design.mean(design.y)) ** 2)

    def _losses(self, thetas: Floats) -> Floats:
        if self.design.n_features > MAX_QUICK_TERMS:
            return super()._losses(thetas)
        (intercepts, w), gram = self.design.unpack(thetas), self.design.gram
        bias = intercepts + w @ gram.x_mean - gram.y_mean
        variance = gram.yy + ((w @ gram.xx - 2 * gram.xy) * w).sum(axis=1)
        losses: Floats = np.maximum(variance, 0) + bias**2
        return losses

    def notes(self) -> Sequence[str]:
        is_ridge = self.has_l2 and not self.has_l1
        ridge = ["A course that writes ½ Σ error² + (λ/2)‖w‖² has λ = α."] * is_ridge
        return [*ridge, *super().notes()]
