"""Gradient descent: its rules, schedules, sampling and starts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support.linear import (
    GRADIENT_METHODS,
    book,
    loss_and_derivatives,
    penalty,
    real,
    started,
    theta,
)

from fitscope.solvers import fit, train

X, Y = book("line")


def epochs(count, X=X, y=Y, task="regression", **options):
    return fit(X, y, task=task, stop={"max_steps": count, "tolerance": 0}, **options)


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
@pytest.mark.parametrize(
    ("data", "model", "alpha", "ratio"),
    [
        ("diabetes", "linear", 0, 0),
        ("diabetes", "linear", 1, 0.5),
        ("breast_cancer", "logistic", 1, 0),
        ("breast_cancer", "logistic", 0.01, 1),
        ("wine", "logistic", 1, 0),
        ("iris", "logistic", 0, 0),
        ("iris", "logistic", 0.02, 0.5),
        ("iris", "linear-svm", 1, 0),
    ],
)
def test_the_defaults_come_within_one_percent(data, model, alpha, ratio, optimizer):
    X, y, task = real(data)
    options = {"task": task, "model": model, "regularizer": penalty(alpha, ratio)}
    best = fit(X, y, **options).objective
    assert best * (1 - 1e-8) <= fit(X, y, optimizer=optimizer, **options).objective < 1.01 * best


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
def test_the_proximal_step_makes_the_lassos_exact_zeros(optimizer):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 10))
    y = X[:, :3] @ [3, -2, 1] + random.normal(size=200)
    model = fit(X, y, task="regression", regularizer=penalty(0.3, 1), optimizer=optimizer)
    assert np.flatnonzero(model.coefficients).tolist() == [0, 1, 2]


def by_hand(kind, X, y, rule, batch, rate_at, alpha):
    """Three epochs of the textbook's formulas, through the rows in order."""
    A = np.column_stack([np.ones(len(X)), X])
    w = np.zeros((1 if kind == "linear" or y.max() == 1 else 3, A.shape[1]))
    v, s = np.zeros_like(w), np.zeros_like(w)
    for t, first in enumerate(3 * list(range(0, len(y), batch))):
        rows, at = slice(first, first + batch), w + 0.9 * v if rule == "nesterov" else w
        g = loss_and_derivatives(kind, A[rows] @ at.T, y[rows])[1].T @ A[rows] / batch
        g[:, 1:] += 2 * alpha / len(y) * at[:, 1:]
        if rule in ("momentum", "nesterov"):
            v = 0.9 * v - rate_at(t) * g
            w = w + v
            continue
        if rule == "adam":
            v, s = 0.9 * v + 0.1 * g, 0.999 * s + 0.001 * g**2
            g = v / (1 - 0.9 ** (t + 1)) / (np.sqrt(s / (1 - 0.999 ** (t + 1))) + 1e-8)
        elif rule in ("adagrad", "rmsprop"):
            s = s + g**2 if rule == "adagrad" else 0.9 * s + 0.1 * g**2
            g = g / (np.sqrt(s) + 1e-8)
        w = w - rate_at(t) * g
    return np.append(w[:, 0], w[:, 1:])


@pytest.mark.parametrize("rule", [*GRADIENT_METHODS, "nesterov"])
@pytest.mark.parametrize(
    ("kind", "n_classes", "schedule", "rate_at"),
    [
        ("linear", 0, "constant", lambda t: 0.05),
        ("logistic", 2, "inverse", lambda t: 0.05 / (1 + t / 7)),
        ("logistic", 3, "exponential", lambda t: 0.05 * 0.1 ** (t / 7)),
        ("linear-svm", 2, "constant", lambda t: 0.05),
        ("linear-svm", 3, "inverse", lambda t: 0.05 / (1 + t / 7)),
    ],
)
def test_every_rule_and_schedule_follows_its_formula(rule, kind, n_classes, schedule, rate_at):
    random = np.random.default_rng(3)
    X = random.normal(size=(20, 3))
    y = random.integers(n_classes, size=20) if n_classes else random.normal(size=20)
    batch = {"sgd": 1, "batch-gd": 20}.get(rule, 5)
    optimizer = {"name": rule, "learning_rate": 0.05, "schedule": schedule, "decay_steps": 7}
    optimizer |= {"name": "momentum", "nesterov": True} if rule == "nesterov" else {}
    optimizer |= {"sampling": "in-order"} if batch < 20 else {}
    optimizer |= {"batch_size": 5} if batch == 5 else {}
    task = "classification" if n_classes else "regression"
    model = epochs(3, X, y, task, model=kind, optimizer=optimizer, regularizer=penalty(2))
    assert theta(model) == approx(by_hand(kind, X, y, rule, batch, rate_at, 2), abs=1e-9)


def visits(sampling, seed=0):
    """Row i alone moves weight i, and each visit halves its distance from 1."""
    optimizer = {"name": "sgd", "learning_rate": 0.25, "sampling": sampling}
    model = {"name": "linear", "intercept": False}
    fitted = epochs(4, np.eye(30), np.ones(30), model=model, optimizer=optimizer, seed=seed)
    return (-np.log2(1 - fitted.coefficients)).round().tolist()


def test_only_sampling_with_replacement_visits_rows_unevenly():
    assert visits("shuffle") == visits("in-order") == [4] * 30
    assert sum(visits("replacement")) == 120
    assert len(set(visits("replacement"))) > 3
    assert visits("replacement") != visits("replacement", seed=1)


def test_each_epoch_is_shuffled_anew_and_file_order_ignores_the_seed():
    def ends(sampling, seed):
        optimizer = {"name": "sgd", "learning_rate": 0.1, "sampling": sampling}
        stop = {"max_steps": 9, "tolerance": 0}
        models = train(X, Y, task="regression", optimizer=optimizer, stop=stop, seed=seed)
        return [model.intercept for model in models][4:]

    assert ends("in-order", 0) == ends("in-order", 1)
    assert ends("shuffle", 0) == ends("shuffle", 0) != ends("shuffle", 1)
    assert np.ptp(ends("in-order", 0)) < 1e-3 < 0.1 < np.ptp(ends("shuffle", 0))


@pytest.mark.parametrize("rate", [1e-9, 2.0, 1e9])
@pytest.mark.parametrize("regularizer", ["none", "lasso"])
def test_a_line_search_goes_only_downhill_from_any_rate(rate, regularizer):
    options = {"task": "regression", "regularizer": regularizer}
    optimizer = {"name": "batch-gd", "learning_rate": rate, "schedule": "line-search"}
    values = [model.objective for model in train(X, Y, optimizer=optimizer, **options)]
    assert (np.diff(values) <= 0).all()
    assert values[-1] == approx(fit(X, Y, **options).objective, rel=1e-6)


def test_zero_given_and_random_starts():
    def start(seed=0, **keys):
        return theta(
            started(X, Y, seed=seed, optimizer={"name": "adam", **keys}).snapshot()
        ).tolist()

    assert start() == start(init="zero") == [0, 0]
    assert start(init="given", weights=[1, -2]) == [1, -2]
    assert start(init="random") == start(init="random") != start(seed=1, init="random")
    with pytest.raises(ValueError, match=r"must hold 2 numbers \(intercept, x\)"):
        start(init="given", weights=[1])


def test_the_tolerance_bounds_the_last_relative_change():
    stop = {"tolerance": 1e-3}
    path = [theta(m) for m in train(X, Y, task="regression", optimizer="batch-gd", stop=stop)]
    changes = np.linalg.norm(np.diff(path, axis=0), axis=1) / np.linalg.norm(path[1:], axis=1)
    assert changes[-1] <= 1e-3 < changes[:-1].min()


@given(
    seed=st.integers(0, 10**6),
    optimizer=st.sampled_from(GRADIENT_METHODS),
    size=st.integers(-4, 5),
    n_classes=st.sampled_from([0, 2, 3]),
)
def test_the_automatic_rate_makes_progress_in_any_units(seed, optimizer, size, n_classes):
    random = np.random.default_rng(seed)
    X = random.normal(size=(60, 3))
    y = 2 + X @ [1, 2, 0] + random.normal(size=60)
    y = np.digitize(y, [1, 3][: n_classes - 1]) if n_classes else y
    run = started(
        X * 10.0**size, y, "classification" if n_classes else "regression", optimizer=optimizer
    )
    at_first = run.snapshot().objective
    model = run.finish()
    assert model.status != "diverged"
    assert model.objective < at_first


@pytest.mark.parametrize("cells", [1, 7, 1000])
def test_prefetching_rows_on_another_core_changes_nothing(cells, monkeypatch):
    options = {"optimizer": "sgd", "regularizer": "ridge"}
    plain = epochs(5, **options).coefficients
    monkeypatch.setenv("FITSCOPE_THREADS", "2")
    monkeypatch.setattr("fitscope.solvers.linear.sgd_prefetch.PREFETCH_THRESHOLD", 0)
    monkeypatch.setattr("fitscope.solvers.linear.sgd_prefetch.BLOCK_CELLS", cells)
    np.testing.assert_allclose(epochs(5, **options).coefficients, plain, rtol=1e-12)
