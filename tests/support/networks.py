"""Small networks to test, and a reference for them in plain NumPy."""

import numpy as np

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.neural.objective import NetworkObjective
from fitscope.solvers.training.problem import make_problem

FUNCTIONS = {
    "relu": lambda z: np.where(z.real > 0, z, 0),
    "leaky-relu": lambda z: np.where(z.real > 0, z, 0.01 * z),
    "tanh": np.tanh,
    "sigmoid": lambda z: 1 / (1 + np.exp(-z)),
    "linear": lambda z: z,
}


def task_of(n_classes):
    return "classification" if n_classes else "regression"


def rows(n_classes, n_rows=23, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_rows, 3))
    return X, np.arange(n_rows) % n_classes if n_classes else X[:, 0] + random.normal(size=n_rows)


def objective_for(X, y, n_classes, model, weights=None, **sections):
    columns = tuple(Column(f"x{j + 1}") for j in range(X.shape[1]))
    data = Data(X, y * 1.0, columns, Column("y", tuple("abcdefghij"[:n_classes])), weights)
    sections = {"model": {"name": "mlp", **model}, **sections}
    settings = resolve(sections, task_of(n_classes), n_classes)
    return NetworkObjective(make_problem(settings, data), settings)


def reference_loss(theta, widths, activation, X, y, n_classes):
    """The mean loss. It takes a complex θ, so that a complex step gives its exact derivative."""
    a, start = X, 0
    for layer, width in enumerate(widths):
        stop = start + (1 + a.shape[1]) * width
        block, start = theta[start:stop].reshape(-1, width), stop
        a = a @ block[1:] + block[0]
        a = FUNCTIONS[activation](a) if layer < len(widths) - 1 else a
    if not n_classes:
        return np.mean((a[:, 0] - y) ** 2)
    a = np.c_[np.zeros(len(a)), a] if n_classes == 2 else a
    return np.mean(np.log(np.exp(a).sum(axis=1)) - a[np.arange(len(y)), y])


def reference_gradient(theta, *arguments):
    steps = 1e-20j * np.eye(len(theta))
    return np.array([reference_loss(theta + step, *arguments).imag for step in steps]) * 1e20
