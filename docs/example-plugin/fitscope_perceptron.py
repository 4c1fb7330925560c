"""Rosenblatt's perceptron: each misclassified row pulls the boundary toward its own side."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.plugin import ModelSpec, Parameter, Prediction, StepSpec, Termination, Weights


@dataclass(frozen=True)
class Boundary:
    theta: np.ndarray

    def predict(self, design):
        scores = self.theta[0] + design @ self.theta[1:]
        return Prediction((scores > 0).astype(float), scores=scores)

    def weights(self):
        return Weights(self.theta[:1], self.theta[None, 1:])


class Perceptron:
    def __init__(self, problem, settings):
        signs, ones = 2 * problem.y - 1, np.ones(len(problem.y))
        self.rows = signs[:, None] * np.column_stack([ones, problem.design])
        self.theta = np.zeros(self.rows.shape[1])
        self.random = np.random.default_rng(settings.seed) if settings.model["shuffle"] else None
        self.steps, self.ending = 0, None

    def advance(self, steps):
        for _ in range(steps):
            for row in self.random.permutation(self.rows) if self.random else self.rows:
                if row @ self.theta <= 0:
                    self.theta += row
            self.steps += 1
            if self.objective() == 0:
                self.ending = Termination("converged", "Every training row is on its own side.")
                return

    def objective(self):
        return float(np.mean(self.rows @ self.theta <= 0))

    def snapshot(self):
        return Boundary(self.theta.copy())


def refuses(settings):
    return "it separates two classes only; set data.positive" if settings.n_classes > 2 else None


SPEC = ModelSpec(
    "perceptron",
    "Moves a straight boundary toward each row that it gets wrong.",
    tasks=("classification",),
    parameters=(Parameter("shuffle", "bool", True, "Visit the rows in a new order each epoch."),),
    start=Perceptron,
    steps=StepSpec("epoch", limit=100, objective="error rate"),
    refuses=refuses,
)
