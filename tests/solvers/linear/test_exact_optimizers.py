"""The exact optimizers against scikit-learn, and against the conditions for an optimum."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn.datasets import load_breast_cancer
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge
from sklearn.svm import SVC
from support.linear import objective, penalty, real, started, theta, violation

from fitscope.solvers import fit
from fitscope.solvers.training.loop import Run

SMOOTH = ("auto", "newton", "lbfgs", "coordinate-descent")
CASES = [("diabetes", 0, 0, name) for name in SMOOTH]
CASES += [("diabetes", 3, 0, name) for name in SMOOTH]
CASES += [("diabetes", 0.5, ratio, "auto") for ratio in (0.3, 1)]
for data in ("breast_cancer", "wine", "iris"):
    CASES += [(data, 0.5, 0, name) for name in SMOOTH[1:]]
    CASES += [(data, 0.02, ratio, "auto") for ratio in (0.3, 1)]


@cache
def peer_objective(data, alpha, ratio):
    X, y, task = real(data)
    tight = {"tol": 1e-10, "max_iter": 100_000}
    if task == "classification":
        strength = 2 * alpha * (ratio * len(y) + 1 - ratio)
        mix, solver = 2 * alpha * ratio * len(y) / strength, "saga" if ratio else "lbfgs"
        peer = LogisticRegression(C=1 / strength, l1_ratio=mix, solver=solver, **tight)
        peer.set_params(random_state=0, tol=1e-7 if ratio else 1e-10)
    elif ratio:
        strength = ratio * alpha + (1 - ratio) * alpha / len(y)
        peer = ElasticNet(alpha=strength, l1_ratio=ratio * alpha / strength, **tight)
    else:
        peer = Ridge(alpha=alpha) if alpha else LinearRegression()
    peer.fit(X, y)
    kind = "linear" if task == "regression" else "logistic"
    return objective(kind, X, y, peer.intercept_, peer.coef_, alpha, ratio)


@pytest.mark.parametrize(("data", "alpha", "ratio", "optimizer"), CASES)
def test_real_data_reaches_scikit_learns_objective_and_the_optimum(data, alpha, ratio, optimizer):
    X, y, task = real(data)
    model = fit(X, y, task=task, regularizer=penalty(alpha, ratio), optimizer=optimizer)
    kind = model.settings.model["name"]
    reached = objective(kind, X, y, model.intercept, model.coefficients, alpha, ratio)
    assert model.status == "converged"
    assert model.objective == approx(reached, rel=1e-11)
    assert reached == approx(peer_objective(data, alpha, ratio), rel=1e-6)
    assert violation(kind, X, y, model, alpha, ratio) < 1e-6 * y.std()


@pytest.mark.parametrize("optimizer", SMOOTH[1:])
def test_unscaled_columns_and_no_penalty_are_solved_too(optimizer):
    X, y = load_breast_cancer(return_X_y=True)
    X = X[:, :10]
    peer = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(X, y)
    best = objective("logistic", X, y, peer.intercept_, peer.coef_)
    assert fit(X, y, task="classification", optimizer=optimizer).objective == approx(best, rel=1e-6)


@pytest.mark.parametrize("alpha", [0.05, 0.5, 20])
def test_hinge_with_ridge_is_the_linear_kernel_svm(alpha):
    X, y, task = real("breast_cancer")
    hinge = fit(X, y, task=task, model="linear-svm", regularizer=penalty(alpha))
    box = {"kernel": "linear", "C": 1 / (2 * alpha)}
    peer = SVC(**box, tol=1e-8).fit(X, y)
    dual = fit(X, y, task=task, model={"name": "svm", **box}, stop={"tolerance": 1e-8})
    assert (hinge.status, hinge.warnings) == ("converged", ())
    assert theta(hinge) == approx(np.append(peer.intercept_, peer.coef_), abs=1e-3)
    assert theta(hinge) == approx(theta(dual), abs=1e-3)
    # Any multipliers inside the box bound the optimum from below.
    bound = (np.abs(peer.dual_coef_).sum() - np.sum(peer.coef_**2) / 2) * 2 * alpha / len(y)
    assert hinge.objective == approx(bound, rel=1e-6)


def test_other_hinge_fits_say_that_they_are_approximate():
    X, y, task = real("iris")
    model = fit(X, y, task=task, model="linear-svm", regularizer="lasso", stop={"max_steps": 5})
    assert "approximate" in model.warnings[0]


@given(
    seed=st.integers(0, 10**6),
    n_samples=st.integers(6, 40),
    n_features=st.integers(1, 12),
    n_classes=st.sampled_from([0, 2, 3]),
    alpha=st.sampled_from([1e-3, 0.05, 2.0]),
    ratio=st.sampled_from([0, 0.4, 1]),
)
def test_auto_meets_the_optimality_conditions(seed, n_samples, n_features, n_classes, alpha, ratio):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_samples, n_features)) + random.normal(size=(n_samples, 1))
    X = X * 10 ** random.uniform(-1, 1, n_features) + random.normal(size=n_features)
    X[:, -1] = X[:, random.integers(n_features)]
    y = np.arange(n_samples) % n_classes if n_classes else X[:, 0] + random.normal(size=n_samples)
    task, kind = ("classification", "logistic") if n_classes else ("regression", "linear")
    model = fit(X, y, task=task, regularizer=penalty(alpha, ratio))
    assert model.status == "converged"
    assert violation(kind, X, y, model, alpha, ratio) < 1e-5


@pytest.mark.parametrize(
    ("n_samples", "n_features", "n_classes", "alpha", "ratio"),
    [
        (30_000, 20, 0, 1, 0),
        (30_000, 20, 2, 0, 0),
        (30_000, 20, 2, 0.5, 0),
        (30_000, 20, 3, 0.5, 0),
        (30_000, 20, 2, 0.003, 1),
        (700, 300, 0, 0.01, 1),
        (60, 700, 0, 0.1, 1),
        (60, 700, 2, 0.5, 0),
        (40, 1600, 0, 1, 0),
    ],
)
@pytest.mark.parametrize("offset", [0, 5])
def test_the_shortcuts_for_large_tables_keep_the_optimum(
    n_samples, n_features, n_classes, alpha, ratio, offset
):
    random = np.random.default_rng(1)
    X = random.normal(size=(n_samples, n_features))
    y = X[:, :5].sum(axis=1) + 2 * random.normal(size=n_samples)
    y = np.digitize(y, [0, 2][: n_classes - 1]) if n_classes else y
    task, kind = ("classification", "logistic") if n_classes else ("regression", "linear")
    model = fit(X + offset, y, task=task, regularizer=penalty(alpha, ratio))
    assert model.status == "converged"
    assert violation(kind, X + offset, y, model, alpha, ratio) < 1e-5


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_number_of_threads_changes_nothing(task, monkeypatch):
    X = np.random.default_rng(0).normal(size=(30_000, 21))
    y = X[:, 0] + X[:, 20] > 0
    fits = []
    for threads in "13":
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        fits.append(theta(fit(X[:, :20], y, task=task)).tolist())
    assert fits[0] == fits[1]


@pytest.mark.parametrize(
    ("data", "model", "ratio"),
    [("diabetes", "linear", 0), ("diabetes", "linear", 1), ("iris", "logistic", 0)],
)
@pytest.mark.parametrize("copies", [1, 900])
def test_a_row_of_weight_two_counts_as_two_rows(data, model, ratio, copies):
    X, y, task = real(data)
    X, y = np.tile(X[-150:], (copies, 1)), np.tile(y[-150:], copies)
    weights = np.tile([0, 2], len(y) // 2)
    sections = {"model": model, "regularizer": penalty(0.5 if ratio else copies, ratio)}
    run = started(X, y, task, **sections)
    weighted = Run(run.settings, replace(run.problem, row_weights=weights * 1.0)).finish()
    repeated = fit(X.repeat(weights, axis=0), y.repeat(weights), task=task, **sections)
    assert theta(weighted) == approx(theta(repeated), abs=1e-4)
