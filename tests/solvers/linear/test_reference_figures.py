"""Figures that we did not compute: a textbook's and scikit-learn's."""

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_iris
from support.linear import book, penalty, theta

from fitscope.solvers import fit, train


def regress(name, **options):
    return fit(*book(name), task="regression", **options)


@pytest.mark.parametrize(
    ("optimizer", "stop"),
    [
        ("normal-equation", None),
        ({"name": "batch-gd", "learning_rate": 0.1}, {"max_steps": 1000, "tolerance": 0}),
        ("newton", None),
        ("lbfgs", None),
        ("coordinate-descent", None),
    ],
)
def test_the_line(optimizer, stop):
    model = regress("line", optimizer=optimizer, stop=stop)
    assert theta(model) == approx([4.21509616, 2.77011339], abs=5e-9)


def test_the_stable_limit_of_the_line_is_sharp():
    def at(rate):
        return regress("line", optimizer={"name": "batch-gd", "learning_rate": rate})

    assert [at(rate).status for rate in (0.48, 0.4843, 0.5)] == ["converged", *["diverged"] * 2]
    assert "above the stable limit 0.484" in at(0.5).message
    assert "stable limit 0.484255" in at(0.4842554).message


@pytest.mark.parametrize("seed", range(3))
def test_stochastic_descent_with_the_books_schedule(seed):
    optimizer = {"name": "sgd", "learning_rate": 0.1, "schedule": "inverse", "decay_steps": 50}
    model = regress("line", optimizer=optimizer, stop={"max_steps": 50, "tolerance": 0}, seed=seed)
    assert theta(model) == approx([4.21, 2.75], abs=0.04)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_the_parabola(scale):
    model = regress("quadratic", features={"degree": 2, "scale": scale})
    assert theta(model) == approx([1.78134581, 0.93366893, 0.56456263], abs=5e-9)


@pytest.mark.parametrize(("ratio", "value"), [(0, 1.55325833), (1, 1.53788174), (0.5, 1.54559371)])
def test_the_penalised_lines(ratio, value):
    model = regress("noisy-line", regularizer=penalty(0.1, ratio))
    assert model.predict([[1.5]])[0] == approx(value, abs=5e-9)


def test_degree_90_is_best_near_epoch_200_and_early_stopping_keeps_that_model():
    X, y = book("quadratic")
    options = {
        "task": "regression",
        "features": {"degree": 90, "scale": "standard"},
        "optimizer": {"name": "sgd", "learning_rate": 1.7e-4},
    }
    stop = {"max_steps": 600, "tolerance": 0}
    snapshots = list(train(X[:50], y[:50], stop=stop, **options))
    errors = [np.mean((model.predict(X[50:]) - y[50:]) ** 2) for model in snapshots]
    best = int(np.argmin(errors))
    assert best == approx(200, abs=40)
    assert errors[-1] > 2 * errors[best]

    stop |= {"patience": 300}
    stopped = fit(X[:50], y[:50], stop=stop, validation=(X[50:], y[50:]), **options)
    assert (stopped.status, stopped.steps) == ("early-stopped", best + 301)
    assert theta(stopped).tolist() == theta(snapshots[best]).tolist()


def test_degrees_1_2_and_300_underfit_fit_and_overfit():
    X, y = book("quadratic")
    grid = np.linspace(-3, 3, 200)
    seen, unseen = [], []
    for degree in (1, 2, 300):
        model = regress("quadratic", features={"degree": degree, "scale": "standard"})
        seen.append(np.mean((model.predict(X) - y) ** 2))
        unseen.append(np.mean((model.predict(grid) - (0.5 * grid**2 + grid + 2)) ** 2))
    assert seen[0] > seen[1] > seen[2]
    assert 10 * unseen[1] < min(unseen[0], unseen[2])
    assert np.isfinite(unseen[2])


@pytest.mark.parametrize("optimizer", ["newton", "lbfgs", "coordinate-descent"])
def test_iris(optimizer):
    X, y = load_iris(return_X_y=True)
    rows = np.random.RandomState(42).permutation(150)[38:]
    petals, y = X[rows, 2:], y[rows]

    def classify(X, y, alpha):
        return fit(X, y, task="classification", regularizer=penalty(alpha), optimizer=optimizer)

    width = classify(petals[:, 1], y == 2, 0.5)
    assert -width.intercept / width.coefficients[0] == approx(1.650758, abs=1e-6)
    both = classify(petals, y == 2, 0.25)
    assert theta(both) == approx([-19.390715, 3.059156, 2.702973], rel=1e-6)
    probabilities = classify(petals, y, 1 / 60).predict_proba([[5, 2]])[0]
    assert probabilities == approx([0, 0.04, 0.96], abs=0.005)


def test_life_satisfaction(public_data):
    table = np.loadtxt(public_data / "files/lifesat.csv", delimiter=",", skiprows=1, usecols=(1, 2))
    model = fit(table[:, 0], table[:, 1], task="regression")
    assert theta(model) == approx([3.74904943, 6.77889969e-05], rel=2e-9)
