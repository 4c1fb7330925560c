"""A basis for θ, and the conversions between it and the design's own weights."""

from dataclasses import dataclass

import numpy as np

from ...common.data import Floats
from ...core.capabilities import Weights
from ..centred_powers import CentredPowers
from ..design import Design
from ..predictor import CentredPolynomial


@dataclass(frozen=True, eq=False)
class Basis:
    """The columns X = (terms − centres)·components, for the target less its offset."""

    X: Floats
    centres: Floats
    """Zero for a model with no intercept, as is `target_offset`."""
    target_offset: float
    design_centres: Floats
    """The design's row at which X is zero."""
    powers: CentredPowers | None = None
    """Makes the terms. Without it they are the design's."""
    components: Floats | None = None
    """Terms by components. Without it the terms are only centred."""
    to_design: Floats | None = None
    """The design's terms by components."""

    @property
    def has_components(self) -> bool:
        return self.components is not None

    @property
    def purpose(self) -> str:
        made = "centred and decorrelated" if self.has_components else "centred"
        return f"For accuracy, the terms are also {made}"

    def design_weights(self, intercepts: Floats, weights: Floats) -> Weights:
        return self._convert(intercepts, weights, self.to_design, self.design_centres)

    def polynomial(self, intercepts: Floats, weights: Floats) -> CentredPolynomial | None:
        if self.powers is None:
            return None
        centred = self._convert(intercepts, weights, self.components, self.centres)
        return CentredPolynomial(self.powers, centred)

    def coordinates(self, theta: Floats, declared: Design, own: Design, l2: float) -> Floats:
        """The θ in this basis that gives the scores of a θ on the declared design."""
        intercepts, weights = declared.unpack(theta)
        intercepts = intercepts - self.target_offset + weights @ self.design_centres
        if self.components is not None:  # they are orthogonal, so each takes its own projection
            scores = own.weighted(weights @ (declared.X - self.design_centres).T)
            variances = own.mean_squares + l2
            weights = scores @ self.X / own.n_samples / np.where(variances > 0, variances, 1)
        return own.pack(intercepts, weights)

    def _convert(
        self, intercepts: Floats, weights: Floats, matrix: Floats | None, centres: Floats
    ) -> Weights:
        weights = weights.copy() if matrix is None else weights @ matrix.T
        return Weights(intercepts + self.target_offset - weights @ centres, weights)
