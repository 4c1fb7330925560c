"""Poisson regression for counts: the mean count is exp(θᵀx). It is only an objective."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.plugin import InputError, ModelSpec, Prediction, Weights


@dataclass(frozen=True)
class MeanCount:
    theta: np.ndarray

    def predict(self, design):
        return Prediction(np.exp(self.theta[0] + design @ self.theta[1:]))

    def weights(self):
        return Weights(self.theta[:1], self.theta[None, 1:])


class PoissonObjective:
    def __init__(self, problem, settings):
        if problem.y.min() < 0:
            raise InputError("A count cannot be negative. Choose another target or model.")
        self.X, self.y = np.column_stack([np.ones(len(problem.y)), problem.design]), problem.y
        self.w = np.ones(len(self.y)) if problem.sample_weight is None else problem.relative_weight
        self.terms = ["intercept", *(term.name for term in problem.terms)]
        is_weight = np.arange(len(self.terms)) > 0
        self.l1, self.l2 = np.outer(settings.penalty.strengths(problem.total_weight), is_weight)

    def names(self):
        return self.terms

    def penalties(self):
        return self.l1, self.l2

    def value(self, theta):
        scores = self.X @ theta
        loss = np.mean(self.w * (np.exp(scores) - self.y * scores))
        return loss + self.l1 @ np.abs(theta) + self.l2 @ theta**2

    def gradient(self, theta, rows=None):
        rows = slice(None) if rows is None else rows
        errors = self.w[rows] * (np.exp(self.X[rows] @ theta) - self.y[rows])
        return errors @ self.X[rows] / len(errors) + 2 * self.l2 * theta

    def predictor(self, theta):
        return MeanCount(theta)


SPEC = ModelSpec(
    "poisson",
    "Poisson regression: the mean of a count is exp(θᵀx).",
    tasks=("regression",),
    objective=PoissonObjective,
    penalised=True,
    weighted=True,
    encoding="dummy",
)
