"""An objective whose rows can be taken one by one, and moved. Both defences build on this."""

from abc import abstractmethod

import numpy as np

from ..common.data import Floats, Ints
from .conjugate_gradients import Preconditioner
from .objective import EmpiricalRisk


class RowwiseRisk(EmpiricalRisk):
    """In each method `design` stands in for the terms of the training rows numbered `rows`.

    None includes the penalty or the sample weights. `t` numbers the update, which decides its
    dropout; −1 has none.
    """

    @abstractmethod
    def row_losses(self, theta: Floats, design: Floats, rows: Ints) -> Floats: ...

    @abstractmethod
    def ascent(self, theta: Floats, design: Floats, rows: Ints) -> Floats:
        """For each row, a direction among the terms in which its loss rises."""

    @abstractmethod
    def gradient_sum(
        self, theta: Floats, design: Floats, rows: Ints, factors: Floats, t: int
    ) -> Floats:
        """Σ factor · (the gradient of a row's loss by θ)."""

    @abstractmethod
    def gradient_norms(self, theta: Floats, design: Floats, rows: Ints, t: int) -> Floats:
        """The length of each row's gradient by θ, found without forming it."""

    def preconditioner_with(self, added_variances: Floats) -> Preconditioner:
        """`preconditioner`, for terms that vary by this much more than they do among the rows."""
        return self.preconditioner()

    def clipped_sum(
        self, theta: Floats, rows: Ints, clip: float, t: int, design: Floats | None = None
    ) -> tuple[Floats, Floats]:
        design = self.problem.design[rows] if design is None else design
        weights = self.relative_weight[rows]
        norms = weights * self.gradient_norms(theta, design, rows, t)
        factors = np.where(np.isfinite(norms), weights * clip / np.maximum(norms, clip), 0)
        return self.gradient_sum(theta, design, rows, factors, t), norms
