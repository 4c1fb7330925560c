"""The losses of gradient boosting: each gives an initial score and the next trees' targets.

Scores are outputs by rows. There is one output, or one for each of over two classes.
"""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..common.data import Floats
from ..evaluation.losses import Logistic, Loss, Softmax, Squared
from ..runtime.threads import over_rows
from ..trees.samples import Samples
from ..trees.target_scale import TargetScale
from .kernels import log_loss_newton_targets

MAX_LOG_ODDS_STEP = 5.0
"""The most that one tree may change a row's log-odds."""
MIN_LEAF_HESSIAN = 1e-3
"""A leaf needs this much Σ p(1 − p), or its Newton step would divide by nearly nothing."""
MIN_PRIOR = 1e-300
BLOCK_SCORES, MIN_BLOCK_ROWS = 32_768, 256
"""A block of the gradient, with its temporary arrays, stays in a core's cache."""
MAX_LAZY_SCORES = 2_000_000
"""The loss of more scores than this is found within the step, so that no caller waits for it."""


class BoostingLoss(ABC):
    initial_scores: Floats
    """The constant with the least loss, for each output."""
    initial_loss: float
    min_leaf_weight = 0.0
    objective_lines: tuple[str, ...]
    rule_lines: tuple[str, ...]
    leaf_divisor: str

    def __init__(self, loss: Loss, samples: Samples) -> None:
        self._loss, self._samples = loss, samples

    @cached_property
    def _targets(self) -> Floats:
        y, n_outputs = self._samples.y, len(self.initial_scores)
        return y[None] if n_outputs == 1 else 1.0 * np.equal.outer(np.arange(n_outputs), y)

    def initial(self) -> Floats:
        """The scores of the training rows before the first round."""
        return np.repeat(self.initial_scores[:, None], len(self._samples.y), axis=1)

    def mean(self, scores: Floats) -> float:
        weights = self._samples.weights
        return float(np.sum(self._loss.values(scores, self._targets) * weights) / weights.sum())

    def gradient(self, scores: Floats) -> Floats:
        gradient, targets = np.empty_like(scores), self._targets

        def fill(start: int, stop: int) -> None:
            block = np.s_[:, start:stop]
            gradient[block] = self._loss.derivative(scores[block], targets[block])

        over_rows(fill, scores.shape[1], max(MIN_BLOCK_ROWS, BLOCK_SCORES // len(scores)))
        return gradient

    @abstractmethod
    def newton_targets(self, gradient: Floats) -> tuple[Floats, Floats]:
        """The targets and weights on which least squares takes Newton's step, for one output."""

    def limit_step(self, leaf_values: Floats, learning_rate: float) -> None:  # noqa: B027
        """Clip a tree's values in place, if the loss needs that."""


class SquaredError(BoostingLoss):
    objective_lines = ("J = mean of (y − F(x))²",)
    rule_lines = ("residual r = y − F(x)", "Grow a tree on r;  leaf = mean of r")
    leaf_divisor = "rows"

    def __init__(self, samples: Samples) -> None:
        # Training measures from an origin near the target, so that residuals keep their digits.
        origin = TargetScale.of(samples.y).origin
        super().__init__(Squared(), replace(samples, y=samples.y - origin))
        self._mean = self._samples.prior(0)
        self.initial_scores = origin + self._mean
        self.initial_loss = self.mean(self.initial())

    def initial(self) -> Floats:
        return np.full((1, len(self._samples.y)), self._mean[0])

    def newton_targets(self, gradient: Floats) -> tuple[Floats, Floats]:
        return -gradient / 2, self._samples.weights


class LogLoss(BoostingLoss):
    rule_lines = (
        "residual r = y − p,  curvature h = p(1 − p)",
        "Grow a tree whose splits most raise Σ over leaves of (Σr)²/Σh.",
        "leaf = Σr / Σh   (Newton's step)",
    )
    leaf_divisor = "Σh"

    def __init__(self, samples: Samples, n_classes: int) -> None:
        super().__init__(Logistic() if n_classes == 2 else Softmax(), samples)
        prior = samples.prior(n_classes)
        logs = np.log(np.maximum(prior, MIN_PRIOR))
        self.initial_scores = logs[1:] - logs[0] if n_classes == 2 else logs - logs.mean()
        self.initial_loss = -float(np.sum(prior * logs))
        # Scaled, so that weights which add up to 1 do not block every split.
        self.min_leaf_weight = MIN_LEAF_HESSIAN * float(
            samples.weights.sum() / samples.counts.sum()
        )
        link = "1/(1 + exp(−F))" if n_classes == 2 else "softmax of a score F for each class"
        self.objective_lines = ("J = mean of −ln p(true class)", f"p = {link}")

    def newton_targets(self, gradient: Floats) -> tuple[Floats, Floats]:
        targets, weights = np.empty(len(gradient)), np.empty(len(gradient))
        log_loss_newton_targets(gradient, self._samples.weights, targets, weights)
        return targets, weights

    def limit_step(self, leaf_values: Floats, learning_rate: float) -> None:
        limit = MAX_LOG_ODDS_STEP / learning_rate
        np.minimum(np.maximum(leaf_values, -limit), limit, out=leaf_values)


class Scores:
    """The ensemble's scores on the training rows after one round, and their mean loss."""

    def __init__(self, values: Floats, loss: BoostingLoss) -> None:
        self.values, self._loss = values, loss
        self._mean_loss = loss.mean(values) if values.size > MAX_LAZY_SCORES else None

    @property
    def mean_loss(self) -> float:
        if self._mean_loss is None:
            self._mean_loss = self._loss.mean(self.values)
        return self._mean_loss
