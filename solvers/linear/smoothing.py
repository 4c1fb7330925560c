"""The worst-case objective of a linear model, with each of its corners rounded over a width μ.

A row's loss is φ(a + ‖v‖_q), where φ rises, v is w times the attacker's reach, and a is minus the
margin or the size of the error. Every rounded function is convex and lies below the true one, so
the rounded minimum is a lower bound on the true minimum.
"""

import math
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..common.norms import dual
from ..preprocessing.scaling import learn_scaling
from .hessian import weighted_gram
from .worst_case import LinearWorstCase


class Derivatives(NamedTuple):
    value: Floats
    first: Floats
    second: Floats


def rounded_size(x: Floats, mu: float) -> Derivatives:
    """√(x² + μ²) − μ, in place of |x|."""
    root = np.hypot(x, mu)
    return Derivatives(root - mu, x / root, (mu / root) ** 2 / root)


def rounded_norm(v: Floats, q: float, mu: float) -> Derivatives:
    """A smooth function just below ‖v‖_q, with its gradient and its Hessian."""
    if q == 1:
        size = rounded_size(v, mu)
        return Derivatives(size.value.sum(), size.first, np.diag(size.second))
    if q == 2:
        root = np.hypot(np.linalg.norm(v), mu)
        slope = v / root
        return Derivatives(root - mu, slope, (np.eye(len(v)) - np.outer(slope, slope)) / root)
    largest = np.abs(v).max()  # μ·log mean exp(±v/μ), from which this is taken out
    up, down = np.exp((v - largest) / mu), np.exp((-v - largest) / mu)
    total = (up + down).sum()
    slope = (up - down) / total
    hessian = (np.diag((up + down) / total) - np.outer(slope, slope)) / mu
    return Derivatives(largest + mu * math.log(total / (2 * len(v))), slope, hessian)


class SmoothedObjective:
    """It takes the weights of standardised terms, so that no offset or unit affects a step."""

    def __init__(self, risk: LinearWorstCase) -> None:
        design = self._design = risk.clean.design
        self._loss, self._is_regression = risk.clean.loss, not risk.problem.n_classes
        shift, self._scale = learn_scaling(design.X, "standard", design.sample_weight)
        self._shift = shift * design.has_intercept
        self._X = (design.X - self._shift) / self._scale
        self._reach, self._q = risk.adversary.term_reach / self._scale, dual(risk.adversary.norm)
        self._factors = risk.relative_weight / risk.n_samples
        is_centred = self._is_regression and design.has_intercept
        self._offset = float(np.median(design.y)) if is_centred else 0.0
        self._y = design.y - self._offset
        self.score_size = design.mean(np.abs(self._y)) or 1.0 if self._is_regression else 1.0

    def theta(self, point: Floats) -> Floats:
        """The same model on the design's own terms."""
        intercepts, weights = self._design.unpack(point)
        weights = weights / self._scale
        return self._design.pack(intercepts + self._offset - weights @ self._shift, weights)

    def value(self, point: Floats, mu: float) -> float:
        return float(self._factors @ self._parts(point, mu)[0].value)

    def derivatives(self, point: Floats, mu: float) -> tuple[Floats, Floats]:
        """The gradient and the Hessian, by the chain rule."""
        design, (loss, a, norm) = self._design, self._parts(point, mu)
        first, second = self._factors * loss.first, self._factors * loss.second

        def over_rows(by_score: Floats) -> Floats:
            return design.pack(by_score.sum(keepdims=True), by_score[None, :] @ self._X)

        by_norm = design.pack(np.zeros(1), (self._reach * norm.first)[None, :])
        curvatures = second * a.first**2 + first * a.second
        hessian = weighted_gram(self._X, curvatures, design.has_intercept)
        mixed = np.outer(over_rows(second * a.first), by_norm)
        hessian += mixed + mixed.T + second.sum() * np.outer(by_norm, by_norm)
        weights = slice(int(design.has_intercept), None)
        hessian[weights, weights] += first.sum() * np.outer(self._reach, self._reach) * norm.second
        return over_rows(first * a.first) + first.sum() * by_norm, hessian

    def _parts(self, point: Floats, mu: float) -> tuple[Derivatives, Derivatives, Derivatives]:
        """φ by its argument, a by the score, and the norm by v."""
        scores, weights = self._design.apply(point, self._X)[0], self._design.unpack(point)[1][0]
        norm = rounded_norm(self._reach * weights, self._q, mu)
        if self._is_regression:
            a = rounded_size(scores - self._y, mu)
        else:
            signs = 1 - 2 * self._y
            a = Derivatives(signs * scores, signs, np.zeros(1))
        return self._rising_loss(a.value + norm.value, mu), a, norm

    def _rising_loss(self, z: Floats, mu: float) -> Derivatives:
        """φ(z) is the loss of the score z where the target is 0."""
        loss, zero = self._loss, np.zeros((1, 1))
        if loss.properties.smooth:
            first, second = loss.derivative(z[None], zero), loss.second_derivative(z[None], zero)
            return Derivatives(loss.values(z[None], zero), first[0], second[0])
        if self._is_regression:  # the absolute loss, whose corner is that of a
            return Derivatives(z, np.ones_like(z), np.zeros_like(z))
        size = rounded_size(1 + z, mu)  # the hinge, as max(0, u) = (u + |u|)/2
        return Derivatives((1 + z + size.value) / 2, (1 + size.first) / 2, size.second / 2)
