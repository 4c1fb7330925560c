"""The compiled epoch is the plain loop, in single precision."""

import numpy as np
import pytest
from pytest import approx
from support.networks import reference_gradient, rows, task_of

from fitscope.solvers import fit
from fitscope.solvers.neural.objective import NetworkObjective
from fitscope.solvers.runtime import pausing

RULES = [
    {"name": "mini-batch"},
    {"name": "momentum"},
    {"name": "momentum", "nesterov": True},
    {"name": "adagrad"},
    {"name": "rmsprop"},
    {"name": "adam"},
]


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(
    ("n_classes", "activation", "regularizer", "dropout"),
    [(0, "tanh", "none", 0), (2, "sigmoid", "ridge", 0.3), (3, "leaky-relu", "elastic-net", 0)],
)
def test_it_equals_the_plain_loop(rule, n_classes, activation, regularizer, dropout, monkeypatch):
    keys = {
        "task": task_of(n_classes),
        "model": {"name": "mlp", "hidden": [4, 3], "activation": activation, "dropout": dropout},
        "optimizer": rule | {"learning_rate": 0.02, "schedule": "inverse", "batch_size": 5},
        "regularizer": regularizer,
        "stop": {"max_steps": 4, "tolerance": 0},
        "sample_weight": np.linspace(0.2, 3, 23),
    }
    fused = fit(*rows(n_classes), **keys).predictor.theta
    monkeypatch.setattr(NetworkObjective, "fused_epoch", lambda *_: None)
    plain = fit(*rows(n_classes), **keys).predictor.theta
    assert fused == approx(plain, abs=2e-5)
    assert np.array_equal(fused, fused.astype(np.float32)) and not np.array_equal(fused, plain)


@pytest.mark.parametrize(("batch_size", "tolerance"), [(23, 1e-10), (8, 1e-5)])
def test_adam_from_given_weights_follows_a_plain_numpy_version(batch_size, tolerance):
    (X, y), start = rows(3, 24), np.random.default_rng(1).normal(size=31)
    X, y = (X[:23], y[:23]) if batch_size == 23 else (X, y)
    theta, mean, squares, t = start, 0, 0, 0
    for _ in range(5):
        for first in range(0, len(y), batch_size):
            batch, t = slice(first, first + batch_size), t + 1
            g = reference_gradient(theta, [4, 3], "relu", X[batch], y[batch], 3)
            mean, squares = 0.9 * mean + 0.1 * g, 0.999 * squares + 0.001 * g**2
            theta = theta - 0.01 * mean / (1 - 0.9**t) / ((squares / (1 - 0.999**t)) ** 0.5 + 1e-8)
    optimizer = {"name": "adam", "learning_rate": 0.01, "init": "given", "weights": start}
    optimizer |= {"batch_size": batch_size, "sampling": "in-order"}
    model, stop = {"name": "mlp", "hidden": [4]}, {"max_steps": 5}
    found = fit(X, y, task="classification", model=model, optimizer=optimizer, stop=stop)
    assert found.predictor.theta == approx(theta, abs=tolerance)


def test_an_epoch_is_the_same_taken_update_by_update_or_in_slices(monkeypatch):
    def theta(step, n_steps):
        optimizer = {"batch_size": 5, "step": step}
        model, stop = {"name": "mlp", "hidden": [4], "dropout": 0.2}, {"max_steps": n_steps}
        keys = {"model": model, "optimizer": optimizer, "stop": stop}
        return fit(*rows(2), task="classification", **keys).predictor.theta

    whole = theta("epoch", 3)
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 1)
    assert np.array_equal(theta("update", 15), whole) and np.array_equal(theta("epoch", 3), whole)
