"""Gradient descent says converged only near the optimum, and otherwise gives the cause."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import log_loss, mean_squared_error
from support.linear import GRADIENT_METHODS

from fitscope.solvers import fit

RANDOM = np.random.default_rng(0)
Z = RANDOM.normal(size=(100, 2))
SCORE = Z @ [2, -1] + RANDOM.logistic(size=100)


def optimum(task):
    if task == "regression":
        return mean_squared_error(SCORE, LinearRegression().fit(Z, SCORE).predict(Z))
    reference = LogisticRegression(C=np.inf, tol=1e-10).fit(Z, SCORE > 0)
    return log_loss(SCORE > 0, reference.predict_proba(Z))


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
@pytest.mark.parametrize("task", ["regression", "classification"])
@pytest.mark.parametrize(("offset", "unit"), [(2017, 1), (1.7e9, 1), (0, 1e-6), (0, 1e6)])
def test_a_column_that_needs_scaling_is_fitted_or_named(optimizer, task, offset, unit):
    X, y = Z * [unit, 1] + [offset, 0], SCORE if task == "regression" else SCORE > 0
    model = fit(X, y, task=task, optimizer=optimizer, stop={"max_steps": 500})
    if model.status == "converged":
        assert model.objective <= 1.011 * optimum(task)
    elif model.objective > 1.11 * optimum(task):
        assert "features.scale to standard" in " ".join([model.message, *model.warnings])


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
def test_tiny_steps_from_a_distant_start_are_no_convergence(optimizer):
    keys = {"name": optimizer, "learning_rate": 1e-9, "init": "given", "weights": [50, 50, 50]}
    model = fit(Z, SCORE, task="regression", optimizer=keys)
    assert model.status == "stalled"
    assert "η = 1e-9 is far too small" in model.message


@pytest.mark.parametrize("optimizer", ["mini-batch", "adam"])
def test_a_start_at_zero_far_from_the_target_is_no_convergence(optimizer):
    keys = {"name": optimizer, "init": "zero"}
    model = fit(Z, SCORE + 5e6, task="regression", optimizer=keys)
    assert model.status != "converged" or model.objective <= 1.011 * optimum("regression")


def test_a_tolerance_of_zero_takes_every_step():
    keys = {"name": "batch-gd", "learning_rate": 1e-9, "init": "given", "weights": [50, 50, 50]}
    model = fit(Z, SCORE, task="regression", optimizer=keys, stop={"tolerance": 0, "max_steps": 99})
    assert (model.status, model.steps) == ("max-steps", 99)


def test_separable_classes_are_the_cause_and_no_stall():
    model = fit(Z, Z[:, 0] > 0, task="classification", optimizer="mini-batch")
    assert model.status == "max-steps"
    assert "separable" in " ".join(model.warnings)
