"""Data and an independent objective for the tests of the linear models."""

from functools import cache

import numpy as np
from scipy.special import expit, log_expit, log_softmax, softmax
from sklearn import datasets
from sklearn.preprocessing import scale

from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.preprocessing.input_arrays import as_data
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem

GRADIENT_METHODS = ("batch-gd", "sgd", "mini-batch", "momentum", "adagrad", "rmsprop", "adam")


def book(name):
    """The data of chapter 4 of Géron's Hands-On Machine Learning, from its recipes."""
    random = np.random.RandomState(42)
    x = random.rand(20 if name == "noisy-line" else 100)
    noise = random.randn(len(x))
    if name == "line":
        return 2 * x[:, None], 4 + 6 * x + noise
    if name == "noisy-line":
        return 3 * x[:, None], 1 + 1.5 * x + noise / 1.5
    x = 6 * x - 3
    return x[:, None], 0.5 * x**2 + x + 2 + noise


@cache
def real(name):
    """Standardised rows, the target and the task."""
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    return scale(X), y, "regression" if name == "diabetes" else "classification"


def penalty(alpha=0.0, ratio=0.0):
    if not alpha:
        return {"name": "none"}
    if ratio in (0, 1):
        return {"name": "lasso" if ratio else "ridge", "alpha": alpha}
    return {"name": "elastic-net", "alpha": alpha, "l1_ratio": ratio}


def started(X, y, task="regression", seed=0, **sections):
    data, _ = as_data(X, y, task)
    settings = resolve(sections, task, data.n_classes, seed)
    return Run(settings, make_problem(settings, data))


def theta(model):
    return np.append(model.intercept, model.coefficients)


def loss_and_derivatives(kind, scores, y):
    """Scores are rows by outputs."""
    if kind == "linear":
        return np.mean((scores[:, 0] - y) ** 2), 2 * (scores - y[:, None])
    marks = y[:, None] == (np.arange(scores.shape[1]) if scores.shape[1] > 1 else 1)
    signs = 2.0 * marks - 1
    if kind == "linear-svm":
        return np.maximum(0, 1 - signs * scores).sum() / len(y), -signs * (signs * scores < 1)
    if scores.shape[1] == 1:
        return -log_expit(signs * scores).mean(), expit(scores) - marks
    return -log_softmax(scores, axis=1)[marks].mean(), softmax(scores, axis=1) - marks


def objective(kind, X, y, intercept, weights, alpha=0.0, ratio=0.0):
    w = np.atleast_2d(weights)
    loss, _ = loss_and_derivatives(kind, X @ w.T + intercept, y)
    return loss + ratio * 2 * alpha * np.abs(w).sum() + (1 - ratio) * alpha / len(y) * np.sum(w**2)


def violation(kind, X, y, model, alpha=0.0, ratio=0.0):
    """How far zero is from being a subgradient at the model's weights."""
    w, l1 = np.atleast_2d(model.coefficients), 2 * alpha * ratio
    _, slopes = loss_and_derivatives(kind, X @ w.T + model.intercept, y)
    gradient = (slopes.T @ X + 2 * (1 - ratio) * alpha * w) / len(y)
    excess = np.where(w == 0, np.abs(gradient) - l1, np.abs(gradient + l1 * np.sign(w)))
    return max(excess.max(), np.abs(slopes.mean(axis=0)).max())
