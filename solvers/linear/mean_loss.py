"""The mean loss of a linear model and its gradient, in as few passes over the rows as possible."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..evaluation.losses import Loss
from .blocks import each_block
from .design import Design

MAX_CACHED_CELLS = 500_000
ESTIMATE_ROWS = 200


class Evaluation(NamedTuple):
    """The results of one pass over the rows at a given θ."""

    key: bytes
    scores: Floats
    loss: float
    gradient: Floats | None


class MeanLoss:
    def __init__(self, design: Design, loss: Loss) -> None:
        self._design, self._loss = design, loss
        self._last: Evaluation | None = None

    def at(self, theta: Floats) -> Evaluation:
        """Evaluate at θ, and cache the result for the value, the gradient and the Hessian."""
        design, key, last = self._design, theta.tobytes(), self._last
        if last is not None and last.key == key:
            return last
        if design.X.size > MAX_CACHED_CELLS:
            last = self._in_blocks(theta)
        else:
            scores = design.apply(theta)
            loss = design.mean(self._loss.values(scores, design.targets))
            last = Evaluation(key, scores, loss, None)
        self._last = last
        return last

    def gradient(self, theta: Floats, rows: Ints | None) -> Floats:
        if rows is not None:
            return self._totals(theta, rows)[2] / len(rows)
        design, (_, scores, _, gradient) = self._design, self.at(theta)
        if gradient is None:
            return design.apply_transpose(self._loss.derivative(scores, design.targets))
        return gradient

    def estimate(self, theta: Floats) -> float | None:
        """The mean over a sample of the rows; None if there are few enough to use them all."""
        if self._design.X.size <= MAX_CACHED_CELLS:
            return None
        n_samples = self._design.n_samples
        rows = np.arange(0, n_samples, 1 + n_samples // ESTIMATE_ROWS)
        return self._totals(theta, rows)[1] / len(rows)

    def _totals(self, theta: Floats, rows: Ints | slice) -> tuple[Floats, float, Floats]:
        """These rows' scores, and the weighted sums of their losses and gradients."""
        design = self._design
        X, targets = design.X[rows], design.targets[:, rows]
        scores = design.apply(theta, X)
        losses = self._loss.values(scores, targets)
        derivatives = self._loss.derivative(scores, targets)
        if (weights := design.sample_weight) is not None:
            losses, derivatives = losses * weights[rows], derivatives * weights[rows]
        return scores, losses.sum(), design.pack(derivatives.sum(axis=1), derivatives @ X)

    def _in_blocks(self, theta: Floats) -> Evaluation:
        """Evaluate the loss and the gradient in one pass, as reading the rows is the main cost."""
        design = self._design
        scores = np.empty(design.targets.shape)

        def totals(rows: slice) -> Floats:
            scores[:, rows], loss, gradient = self._totals(theta, rows)
            return np.append(loss, gradient)

        means = np.sum(each_block(totals, *design.X.shape), axis=0) / design.n_samples
        return Evaluation(theta.tobytes(), scores, float(means[0]), means[1:])
