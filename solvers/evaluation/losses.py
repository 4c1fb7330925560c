"""The losses as functions of the scores θᵀx, whose last two axes are outputs and rows.

`targets` has the same two axes. There is one output, or one for each of over two classes.
"""

from abc import ABC, abstractmethod

import numpy as np

from ..common.data import Floats


def sigmoid(scores: Floats) -> Floats:
    small = np.exp(-np.abs(scores))  # never overflows
    chances: Floats = np.where(scores >= 0, 1.0, small) / (1 + small)
    return chances


def softmax(scores: Floats) -> Floats:
    odds: Floats = np.exp(scores - scores.max(axis=0))
    odds /= odds.sum(axis=0)
    return odds


class Loss(ABC):
    name: str
    formula: str
    gradient_formula: str
    sharpest: float
    """A bound on the second derivative by a score, from which safe learning rates follow."""

    @abstractmethod
    def values(self, scores: Floats, targets: Floats) -> Floats:
        """The loss of each row."""

    @abstractmethod
    def slopes(self, scores: Floats, targets: Floats) -> Floats:
        """The derivative by each score."""


class Squared(Loss):
    name, sharpest = "squared", 2.0
    formula = "(1/m) Σ (θᵀx − y)²"
    gradient_formula = "(2/m) Xᵀ(Xθ − y)"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        losses: Floats = np.square(scores[..., 0, :] - targets[0])
        return losses

    def slopes(self, scores: Floats, targets: Floats) -> Floats:
        return 2 * (scores - targets)


class Logistic(Loss):
    name, sharpest = "logistic", 0.25
    formula = "−(1/m) Σ [y log p + (1 − y) log(1 − p)]"
    gradient_formula = "(1/m) Xᵀ(p − y),  p = 1/(1 + exp(−θᵀx))"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        wrongness = scores[..., 0, :] * (1 - 2 * targets[0])
        losses: Floats = np.log1p(np.exp(-np.abs(wrongness))) + np.maximum(wrongness, 0)
        return losses

    def slopes(self, scores: Floats, targets: Floats) -> Floats:
        sign = 1 - 2 * targets
        errors: Floats = sign / (1 + np.exp(-sign * scores))  # p − y, with no cancellation
        return errors


class Softmax(Loss):
    name, sharpest = "softmax", 0.5
    formula = "−(1/m) Σ log p(true class)"
    gradient_formula = "(1/m) Xᵀ(pₖ − yₖ),  pₖ = exp(θₖᵀx) / Σⱼ exp(θⱼᵀx)"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        scores = scores - scores.max(axis=-2, keepdims=True)
        losses: Floats = np.log(np.exp(scores).sum(axis=-2)) - (scores * targets).sum(axis=-2)
        return losses

    def slopes(self, scores: Floats, targets: Floats) -> Floats:
        return softmax(scores) - targets


class Hinge(Loss):
    name, sharpest = "hinge", 1.0  # a corner has no curvature; this is the scale of the margin
    formula = "(1/m) Σ max(0, 1 − y θᵀx),  y = ±1"
    gradient_formula = "−(1/m) Σ y·x over the rows with y θᵀx < 1"

    def values(self, scores: Floats, targets: Floats) -> Floats:
        losses: Floats = np.maximum(0, 1 - (2 * targets - 1) * scores).sum(axis=-2)
        return losses

    def slopes(self, scores: Floats, targets: Floats) -> Floats:
        sign = 2 * targets - 1
        return np.where(sign * scores < 1, -sign, 0.0)


def loss_of(model: str, classes: int) -> Loss:
    if model == "logistic":
        return Softmax() if classes > 2 else Logistic()
    return Hinge() if model == "linear-svm" else Squared()
