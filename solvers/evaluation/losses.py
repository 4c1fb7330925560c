"""The losses as functions of the scores θᵀx, whose last two axes are outputs and rows.

`targets` has the same two axes. There is one output, or one for each of over two classes.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from ..common.data import Floats
from ..core.loss_properties import LossProperties


def sigmoid(scores: Floats) -> Floats:
    small = np.exp(-np.abs(scores))  # never overflows
    probabilities: Floats = np.where(scores >= 0, 1.0, small) / (1 + small)
    return probabilities


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


class Loss(ABC):
    properties: LossProperties
    formula: str
    gradient_formula: str
    note: str = ""
    """A line for the Explain view."""
    couples_outputs = False
    """A row's loss depends on the softmax of its scores, and not on each score separately."""

    @abstractmethod
    def values(self, scores: Floats, targets: Floats) -> Floats:
        """The loss of each row."""

    @abstractmethod
    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        """The derivative with respect to each score."""

    def ascent(self, scores: Floats, targets: Floats) -> Floats:
        """The change of the scores that an attacker follows to raise the loss."""
        return self.derivative(scores, targets)

    def second_derivative(self, scores: Floats, targets: Floats) -> Floats:
        """The second derivative with respect to each score, if the loss does not couple them.

        It is 0 for a piecewise linear loss.
        """
        return np.zeros_like(scores)

    @abstractmethod
    def lipschitz(self, mean_error: float) -> float:
        """A bound on the second derivative, from which learning rates follow.

        A loss with linear tails gives instead its mean curvature across an error of this size.
        """


class Squared(Loss):
    properties = LossProperties(quadratic=True)
    formula = "(1/m) Σ (θᵀx − y)²"
    gradient_formula = "(2/m) Xᵀ(Xθ − y)"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        losses: Floats = np.square(scores[..., 0, :] - targets[0])
        return losses

    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        return 2 * (scores - targets)

    def second_derivative(self, scores: Floats, targets: Floats) -> Floats:
        return np.full_like(scores, 2.0)

    def lipschitz(self, mean_error: float) -> float:
        return 2.0


@dataclass(frozen=True)
class Huber(Loss):
    """The squared loss up to an error of δ, continued by straight lines (Huber, 1964)."""

    delta: float
    properties = LossProperties(bounded_gradient=True, linear_tails=True)
    formula = "(1/m) Σ H(θᵀx − y),  H(r) = r² if |r| ≤ δ, else 2δ|r| − δ²"
    gradient_formula = "(2/m) Xᵀ clip(Xθ − y, −δ, δ)"
    note = "A course that writes ½r² for small errors has half of this loss."

    def values(self, scores: Floats, targets: Floats) -> Floats:
        errors = np.abs(scores[..., 0, :] - targets[0])
        clipped = np.minimum(errors, self.delta)
        losses: Floats = clipped * (2 * errors - clipped)
        return losses

    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        return 2 * np.clip(scores - targets, -self.delta, self.delta)

    def second_derivative(self, scores: Floats, targets: Floats) -> Floats:
        """Beyond δ it is 0, but a small multiple of 2δ/|r| keeps the Hessian invertible."""
        errors = np.abs(scores - targets)
        return np.where(errors <= self.delta, 2.0, 2e-3 * self.delta / errors)

    def lipschitz(self, mean_error: float) -> float:
        return 2 * self.delta / max(self.delta, mean_error)


class Absolute(Loss):
    properties = LossProperties(smooth=False, bounded_gradient=True, linear_tails=True)
    formula = "(1/m) Σ |θᵀx − y|"
    gradient_formula = "(1/m) Xᵀ sign(Xθ − y)"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        losses: Floats = np.abs(scores[..., 0, :] - targets[0])
        return losses

    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        return np.sign(scores - targets)

    def lipschitz(self, mean_error: float) -> float:
        return 1 / mean_error


class _CrossEntropy(Loss):
    properties = LossProperties(bounded_gradient=True, flattens=True, rate_multipliers=(4, 32))
    note = "A course that sums the cross-entropy has m·J, and our η divided by m."


class Logistic(_CrossEntropy):
    formula = "−(1/m) Σ [y log p + (1 − y) log(1 − p)]"
    gradient_formula = "(1/m) Xᵀ(p − y),  p = 1/(1 + exp(−θᵀx))"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        margins = scores[..., 0, :] * (2 * targets[0] - 1)
        losses: Floats = np.log1p(np.exp(-np.abs(margins))) - np.minimum(margins, 0)
        return losses

    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        sign = 1 - 2 * targets
        errors: Floats = sign / (1 + np.exp(-sign * scores))  # p − y, with no cancellation
        return errors

    def second_derivative(self, scores: Floats, targets: Floats) -> Floats:
        odds = np.exp(-np.abs(scores))
        variances: Floats = odds / (1 + odds) ** 2  # p·(1 − p)
        return variances

    def lipschitz(self, mean_error: float) -> float:
        return 0.25


class Softmax(_CrossEntropy):
    couples_outputs = True
    formula = "−(1/m) Σ log p(true class)"
    gradient_formula = "(1/m) Xᵀ(pₖ − yₖ),  pₖ = exp(θₖᵀx) / Σⱼ exp(θⱼᵀx)"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        scores = scores - scores.max(axis=-2, keepdims=True)
        losses: Floats = np.log(np.exp(scores).sum(axis=-2)) - (scores * targets).sum(axis=-2)
        return losses

    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        return softmax(scores) - targets

    def lipschitz(self, mean_error: float) -> float:
        return 0.5


class Hinge(Loss):
    properties = LossProperties(
        smooth=False, bounded_gradient=True, linear_tails=True, rate_multipliers=(4, 48)
    )
    formula = "(1/m) Σ max(0, 1 − y θᵀx),  y = ±1"
    gradient_formula = "−(1/m) Σ y·x over the rows with y θᵀx < 1"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        losses: Floats = np.maximum(0, 1 - (2 * targets - 1) * scores).sum(axis=-2)
        return losses

    def derivative(self, scores: Floats, targets: Floats) -> Floats:
        sign = 2 * targets - 1
        return np.where(sign * scores < 1, -sign, 0.0)

    def ascent(self, scores: Floats, targets: Floats) -> Floats:
        """The slope of a rounded hinge, since the true one is flat beyond the margin."""
        sign = 2 * targets - 1
        return -sign * sigmoid(1 - sign * scores)

    def lipschitz(self, mean_error: float) -> float:
        return 1.0
