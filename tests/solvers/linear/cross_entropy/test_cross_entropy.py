"""Truncated Newton steps on large problems, against exact steps and the optimality conditions."""

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from support.linear import objective, penalty, real, started, violation

from fitscope.solvers import fit
from fitscope.solvers.linear.basis.row_space import RowSpace
from fitscope.solvers.linear.cross_entropy import costs, parts
from fitscope.solvers.linear.cross_entropy.objective import CrossEntropyObjective

SHAPES = {2: (1500, 80), 4: (600, 30)}
KINDS = ("plain", "sparse", "units", "offsets", "repeated", "constant", "outlier", "correlated")


def table(n_classes, kind="plain", shape=None):
    random, shape = np.random.default_rng(0), shape or SHAPES[n_classes]
    X = random.normal(size=shape)
    if kind == "sparse":
        X *= random.random(shape) < 0.06
    if kind == "correlated":
        X = X / 100 + random.normal(size=(len(X), 3)) @ random.normal(size=(3, shape[1]))
    scores = X[:, :10] @ random.normal(0, 0.3, (10, n_classes))
    y = (scores + random.gumbel(size=scores.shape)).argmax(axis=1)
    if kind == "units":
        X *= np.geomspace(1e-5, 1e5, shape[1])
    if kind == "offsets":
        X += np.geomspace(1, 1e6, shape[1])
    if kind == "repeated":
        X[:, -10:] = X[:, :10]
    if kind == "constant":
        X[:, :2] = 0, 7
    if kind == "outlier":
        X[0] *= 1e6
    return X, y


def classify(X, y, alpha=0.5, **sections):
    return fit(X, y, task="classification", regularizer=penalty(alpha), **sections)


def risk_of(X, y, **sections):
    return started(X, y, "classification", regularizer="ridge", **sections).stepper.risk


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("kind", ["plain", "sparse"])
@pytest.mark.parametrize("n_classes", SHAPES)
def test_the_compiled_passes_agree_with_numpy(n_classes, kind, intercept, monkeypatch):
    X, y = table(n_classes, kind)
    model = {"name": "logistic", "intercept": intercept}
    compiled = risk_of(X, y, model=model)
    monkeypatch.setattr(costs, "MAX_SMALL_COST", np.inf)
    plain = risk_of(X, y, model=model)
    assert isinstance(compiled, CrossEntropyObjective) and type(plain) is not type(compiled)

    theta, vector = np.random.default_rng(0).normal(size=(2, plain.size))
    for point in (theta, 1000 * theta):
        assert compiled.value(point) == approx(plain.value(point), rel=1e-13)
        assert compiled.gradient(point) == approx(plain.gradient(point), abs=1e-12)
    matrix, hessian = plain.hessian(theta).matrix(), compiled.hessian(theta)
    assert hessian.matrix() == approx(matrix, abs=1e-14)
    assert hessian.times(vector) == approx(matrix @ vector, abs=1e-6)


@pytest.mark.parametrize("alpha", [0, 1e-4, 10])
@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n_classes", SHAPES)
def test_truncated_steps_reach_what_exact_steps_do(n_classes, kind, alpha, monkeypatch):
    X, y = table(n_classes, kind)
    truncated = classify(X, y, alpha)
    monkeypatch.setattr(costs, "MAX_SMALL_COST", np.inf)
    exact = classify(X, y, alpha)
    assert (truncated.status, exact.status) == ("converged", "converged")
    assert truncated.objective == approx(exact.objective, rel=1e-8)


@pytest.mark.parametrize("optimizer", ["auto", "lbfgs"])
def test_digits_reach_scikit_learns_objective(optimizer):
    X, y = load_digits(return_X_y=True)
    X, y = X[:600] / 16, y[:600]
    model = classify(X, y, optimizer=optimizer)
    peer = LogisticRegression(solver="newton-cg", tol=1e-9).fit(X, y)
    lowest = objective("logistic", X, y, peer.intercept_, peer.coef_, 0.5)
    assert model.status == "converged" and model.objective == approx(lowest, rel=1e-9)
    assert np.array_equal(model.predict(X), peer.predict(X))


@pytest.mark.parametrize("kind", ["plain", "sparse"])
def test_more_columns_than_rows_reach_the_optimum(kind):
    X, y = table(3, kind, (100, 400))
    model = classify(X, y)
    assert model.status == "converged" and violation("logistic", X, y, model, 0.5) < 1e-7


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_span_of_weighted_and_repeated_rows_holds_the_optimum(n_classes, intercept):
    X, y = table(n_classes, shape=(60, 300))
    X[:10], X[20], weights = X[10:20], 0, 1 + np.arange(60) % 3
    X[:, :5] += 100 * intercept
    model = {"name": "logistic", "intercept": intercept}
    basis = risk_of(X, y, model=model).basis
    assert isinstance(basis, RowSpace) and basis.X.shape[1] <= 50
    fitted = classify(X, y, model=model, sample_weight=weights)
    peer = LogisticRegression(solver="newton-cg", tol=1e-10, fit_intercept=intercept)
    peer.fit(X, y, weights)
    assert fitted.predict_proba(X + 0.1) == approx(peer.predict_proba(X + 0.1), abs=1e-5)


def test_weights_pass_into_the_span_of_the_rows_and_back():
    risk = risk_of(*table(3, "offsets", (60, 300)))
    theta = np.random.default_rng(0).normal(size=risk.size)
    declared = risk.to_declared(theta)
    assert risk.size == 3 * 61 and risk.from_declared(declared) == approx(theta, abs=1e-6)
    assert risk.as_declared().value(declared) == approx(risk.value(theta))


@pytest.mark.parametrize("n_classes", SHAPES)
def test_a_weight_counts_as_repeating_the_row(n_classes):
    X, y = table(n_classes)
    counts = np.arange(len(y)) % 4
    weighted = classify(X, y, sample_weight=counts)
    repeated = classify(X.repeat(counts, axis=0), y.repeat(counts))
    assert weighted.coefficients == approx(repeated.coefficients, abs=1e-6)


def test_the_number_of_threads_changes_nothing(monkeypatch):
    monkeypatch.setattr(parts, "MIN_PART_COST", 200_000)
    X, y = table(4)
    found = []
    for threads in ("1", "3"):
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        found.append(classify(X, y).coefficients)
    assert np.array_equal(*found)


def test_only_a_large_problem_takes_truncated_steps_and_says_so():
    def mentions_them(X, y):
        run = started(X, y, "classification", regularizer="ridge")
        run.advance(2)
        return any("Conjugate gradients" in line for line in run.stepper.explain()[-1].lines)

    assert mentions_them(*table(4))
    assert not any(mentions_them(*real(name)[:2]) for name in ("iris", "wine", "breast_cancer"))
