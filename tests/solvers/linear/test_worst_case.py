"""Adversarial training of a linear model with one score reaches the true optimum."""

from itertools import product

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from fitscope.solvers import fit
from fitscope.solvers.runtime.blas import single_threaded_blas

RANDOM, N_ROWS = np.random.default_rng(0), 24
X = RANDOM.normal(size=(N_ROWS, 3)) * [1, 2, 0.5] + [0, 3, -1]
NUMBERS = X @ [1, -0.5, 0.3] + RANDOM.normal(0, 0.7, N_ROWS)
CLASSES = (np.median(NUMBERS) < NUMBERS).astype(int)
WEIGHTS = RANDOM.uniform(0.2, 3, N_ROWS)
EPSILON = 0.2
CORNERS = {"inf": np.array(list(product([-1, 1], repeat=3))), 1: np.r_[np.eye(3), -np.eye(3)]}
# Each model with its target, and the smooth functions of the score whose largest is its loss.
MODELS = {
    "logistic": ("logistic", CLASSES, lambda s: [np.logaddexp(0, (1 - 2 * CLASSES) * s)]),
    "hinge": ("linear-svm", CLASSES, lambda s: [0 * s, 1 + (1 - 2 * CLASSES) * s]),
    "squared": ("linear", NUMBERS, lambda s: [(s - NUMBERS) ** 2]),
    "absolute": (
        {"name": "linear", "loss": "absolute"},
        NUMBERS,
        lambda s: [s - NUMBERS, NUMBERS - s],
    ),
}


def trained(loss="logistic", rows=X, norm="inf", epsilon=EPSILON, units="data", **keys):
    model, y, _ = MODELS[loss]
    regularizer = {"name": "adversarial", "epsilon": epsilon, "norm": norm, "units": units}
    task = "classification" if y is CLASSES else "regression"
    return fit(rows, y, task=task, model=model, regularizer=regularizer, **keys)


def candidate_losses(loss, norm, theta):
    """Each row's loss at every point of the ball that could be its worst."""
    w = theta[1:]
    moves = np.outer([1, -1], w / np.linalg.norm(w)) if norm == 2 else CORNERS[norm]
    return np.concatenate(MODELS[loss][2](theta[0] + X @ w + EPSILON * (moves @ w)[:, None]))


@pytest.mark.parametrize("norm", ["inf", 2, 1])
@pytest.mark.parametrize("loss", MODELS)
def test_the_optimum_is_that_of_a_general_solver(loss, norm):
    shares = WEIGHTS / WEIGHTS.sum()
    with single_threaded_blas:
        peer = minimize(
            lambda v: shares @ v[4:],
            np.r_[0, 1, -1, 1, np.full(N_ROWS, 50.0)],
            jac=lambda v: np.r_[np.zeros(4), shares],
            constraints={
                "type": "ineq",
                "fun": lambda v: (v[4:] - candidate_losses(loss, norm, v[:4])).ravel(),
            },
            method="SLSQP",
            options={"ftol": 1e-10, "maxiter": 300},
        )
    model = trained(loss, norm=norm, features="standard", sample_weight=WEIGHTS)
    worst = candidate_losses(loss, norm, np.r_[model.intercept, model.coefficients]).max(axis=0)
    assert model.status == "converged"
    assert model.objective == approx(shares @ worst, rel=1e-10)
    assert model.objective == approx(peer.fun, rel=1e-6)


def test_with_no_attack_it_is_the_plain_fit():
    peer = LogisticRegression(C=np.inf, tol=1e-10).fit(X, CLASSES)
    assert trained(epsilon=0).coefficients == approx(peer.coef_[0], abs=1e-3)


@pytest.mark.parametrize("scale", ["none", "minmax"])
def test_epsilon_in_deviations_ignores_the_units_of_the_columns(scale):
    mean = np.average(X, axis=0, weights=WEIGHTS)
    standard = (X - mean) / np.sqrt(np.average((X - mean) ** 2, axis=0, weights=WEIGHTS))
    odd = X * [1e6, 1e-6, 1] + [0, 0, 1e6]
    found = trained(rows=odd, units="sd", features=scale, sample_weight=WEIGHTS)
    assert found.objective == approx(trained(rows=standard, sample_weight=WEIGHTS).objective)


def test_categories_and_booleans_cannot_be_attacked():
    frame = pd.DataFrame({"x": X[:, 2], "kind": np.where(X[:, 0] > 0, "a", "b"), "on": X[:, 1] > 3})
    model = trained(rows=frame, epsilon=100)
    plain = fit(frame[["kind", "on"]], CLASSES, task="classification")
    assert model.coefficients[0] == 0
    assert model.objective == approx(plain.objective)


@pytest.mark.parametrize("optimizer", ["batch-gd", "adam", "lbfgs"])
def test_gradient_optimizers_approach_the_same_optimum(optimizer):
    model = trained(optimizer=optimizer, features="standard")
    assert model.objective == approx(trained().objective, rel=0.01)


def test_a_run_that_is_cut_short_does_not_claim_the_optimum():
    assert trained(stop={"max_steps": 3}).status == "max-steps"


def test_classes_that_are_separable_under_attack_end_with_no_loss():
    model = trained(rows=np.c_[X, 10.0 * CLASSES])
    assert model.objective < 1e-8
    assert "no training row can be moved across" in model.message
