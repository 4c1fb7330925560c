"""Columns and targets that lie far from zero: years, timestamps and map coordinates."""

from fractions import Fraction
from itertools import combinations_with_replacement
from math import prod
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, r2_score
from support.linear import GRADIENT_METHODS, penalty

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.model_file import load_model, save_fit
from fitscope.presets.preparation import prepare
from fitscope.solvers import fit

CASES = Path(__file__).parents[3] / "cases"
SMOOTH = ["auto", "newton", "lbfgs", "coordinate-descent"]


def from_file(name, **keys):
    keys = {key.replace("_", ".", 1): value for key, value in keys.items()}
    prepared = prepare(Experiment().with_values({"data.file": str(CASES / name), **keys}))
    return prepared.train, prepared.start(history=False).finish()


def regress(X, y, **options):
    return fit(X, y, task="regression", **options)


def normal_rows(n_columns=1, n_rows=150):
    """Rows that an offset of 1.7e9 does not round, and a noisy score for each."""
    random = np.random.default_rng(0)
    Z = np.round(random.normal(size=(n_rows, n_columns)) * 1024) / 1024
    return Z, 2 * Z[:, 0] - Z[:, -1] ** 2 / 2 + random.logistic(size=n_rows)


@pytest.mark.parametrize("optimizer", SMOOTH)
@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_a_quartic_in_years_reaches_the_optimum(optimizer, scale):
    train, model = from_file(
        "years.csv", features_degree=4, features_scale=scale, optimizer_name=optimizer
    )
    powers = ((train.X - 2017) / 5) ** np.arange(1, 5)
    reference = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12)
    optimum = log_loss(train.y, reference.fit(powers, train.y).predict_proba(powers))
    assert (model.status, list(model.warnings)) == ("converged", [])
    assert model.objective == approx(optimum, rel=1e-7)
    assert model.objective == approx(0.361, abs=5e-4)
    assert log_loss(train.y, model.predict_encoded(train.X).probabilities) == approx(optimum)


def test_a_cubic_in_the_hours_of_one_day():
    train, model = from_file("hourly.csv", features_degree=3, data_validation=0)
    assert (model.status, list(model.warnings)) == ("converged", [])
    assert r2_score(train.y, model.predict_encoded(train.X).values) == approx(0.968, abs=5e-4)


@pytest.mark.parametrize("optimizer", SMOOTH)
@pytest.mark.parametrize("degree", [3, 7, 12])
def test_a_sine_over_the_years_matches_numpy(optimizer, degree):
    years = np.arange(1980.0, 2021)
    y, between = np.sin((years - 1980) / 7), years + 0.5
    model = regress(years, y, features={"degree": degree}, optimizer=optimizer)
    assert (model.status, list(model.warnings)) == ("converged", [])
    expected = np.polynomial.Polynomial.fit(years, y, degree)(between)
    assert model.predict(between) == approx(expected, abs=1e-5)


@pytest.mark.parametrize(
    ("model", "optimizer", "regularizer"),
    [
        *(("logistic", name, "none") for name in SMOOTH),
        *(("linear", name, "none") for name in SMOOTH),
        ("logistic", "auto", "lasso"),
        ("linear", "auto", "lasso"),
        ("linear-svm", "auto", "ridge"),
        ({"name": "linear", "loss": "huber"}, "auto", "none"),
        ({"name": "linear", "loss": "absolute"}, "auto", "ridge"),
    ],
)
def test_a_timestamp_fits_as_its_deviations_do(model, optimizer, regularizer):
    Z, score = normal_rows()
    task = "classification" if model in ("logistic", "linear-svm") else "regression"
    y = score > 0 if task == "classification" else score
    regularizer = {"name": regularizer} | ({} if regularizer == "none" else {"alpha": 0.02})
    near, far = (
        fit(X, y, task=task, model=model, optimizer=optimizer, regularizer=regularizer)
        for X in (Z, Z + 1.7e9)
    )
    assert (far.status, list(far.warnings)) == ("converged", [])
    assert far.objective == approx(near.objective, rel=1e-8)
    assert far.coefficients == approx(near.coefficients, rel=1e-4)
    assert far.predict(Z + 1.7e9) * 1.0 == approx(near.predict(Z) * 1.0, abs=1e-4)


@pytest.mark.parametrize("optimizer", [*GRADIENT_METHODS, *SMOOTH])
def test_a_northing_as_the_target(optimizer):
    train, model = from_file("northing.csv", optimizer_name=optimizer)
    assert model.status == "converged"
    assert r2_score(train.y, model.predict_encoded(train.X).values) == approx(0.927, abs=5e-4)


def exact_ridge(X, y, degree, alpha, weights, intercept):
    """The fitted values of ridge on the raw terms, by elimination in rational arithmetic."""
    terms = [
        term
        for power in range(0 if intercept else 1, degree + 1)
        for term in combinations_with_replacement(range(X.shape[1]), power)
    ]
    A = np.array([[Fraction(prod(Fraction(row[j]) for j in term)) for term in terms] for row in X])
    weighted = A.T * np.array([Fraction(int(weight)) for weight in weights])
    system = np.column_stack([weighted @ A, weighted @ np.array([Fraction(v) for v in y])])
    for j, term in enumerate(terms):
        system[j, j] += Fraction(alpha) if term else 0
    for j in range(len(terms)):
        pivot = system[j] / system[j, j]
        system -= np.outer(system[:, j], pivot)
        system[j] = pivot
    return (A @ system[:, -1]).astype(float), system[int(intercept) :, -1].astype(float)


@pytest.mark.parametrize("optimizer", ["auto", "newton"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("alpha", [0, 1e-6, 1, 1e4])
@pytest.mark.parametrize(("offsets", "degree"), [([2000], 6), ([5e4, 3], 3)])
def test_ridge_still_acts_on_the_raw_weights(optimizer, intercept, alpha, offsets, degree):
    Z, y = normal_rows(len(offsets), n_rows=30)
    X, weights = Z + offsets, np.arange(30) % 3 + 1
    model = regress(
        X,
        y,
        model={"name": "linear", "intercept": intercept},
        features={"degree": degree},
        regularizer=penalty(alpha),
        optimizer=optimizer,
        sample_weight=weights,
    )
    fitted, coefficients = exact_ridge(X, y, degree, alpha, weights, intercept)
    assert model.status == "converged"
    assert model.predict(X) == approx(fitted, abs=1e-5)
    assert np.linalg.norm(model.coefficients - coefficients) < 1e-4 * np.linalg.norm(coefficients)


@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_the_lasso_keeps_scaled_powers_of_years_from_cancelling(loss):
    Z, y = normal_rows()
    model = regress(
        Z + 2017,
        y,
        model={"name": "linear", "loss": loss},
        features={"degree": 3, "scale": "standard"},
        regularizer=penalty(0.01, 1),
    )
    assert (model.status, list(model.warnings)) == ("converged", [])


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_lasso_on_unscaled_powers_of_a_timestamp_names_the_cause(task):
    Z, score = normal_rows()
    y = score if task == "regression" else np.digitize(score, [-1, 1])
    model = fit(Z + 1.7e9, y, task=task, features={"degree": 3}, regularizer=penalty(0.01, 1))
    assert model.status in ("stalled", "max-steps")
    assert "the powers of x are huge and nearly alike" in model.message


@pytest.mark.parametrize("optimizer", SMOOTH)
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_celsius_and_kelvin_share_one_weight(optimizer, task):
    random = np.random.default_rng(1)
    celsius = random.normal(15, 8, size=200)
    score = celsius / 4 - 4 + random.logistic(size=200)
    y = score if task == "regression" else score > 0
    alone = fit(celsius, y, task=task)
    both = fit(np.column_stack([celsius, celsius + 273.15]), y, task=task, optimizer=optimizer)
    assert both.objective == approx(alone.objective, rel=1e-8)
    assert np.abs(both.coefficients).sum() == approx(alone.coefficients[0], rel=1e-4)


def test_more_powers_than_distinct_years_fit_the_mean_of_each():
    years, y = np.repeat([2019.0, 2020, 2021, 2022], 3), np.arange(12.0) ** 2
    model = regress(years, y, features={"degree": 6})
    assert model.predict([2019, 2020, 2021, 2022]) == approx(y.reshape(4, 3).mean(axis=1))
    assert "rank 3 of 6 terms" in " ".join(model.warnings)


NO_INTERCEPT = {"name": "linear", "intercept": False}


def shops_over_years():
    years, shops = np.repeat(np.arange(2010.0, 2025), 3), np.arange(45) % 3
    y = np.sin((years - 2017) / 2) + shops + np.random.default_rng(0).normal(0, 0.1, 45)
    return years, np.eye(3)[shops], pd.DataFrame({"year": years, "shop": pd.Categorical(shops)}), y


@pytest.mark.parametrize("optimizer", SMOOTH)
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_categories_stand_in_for_the_intercept_of_distant_powers(optimizer, scale, tmp_path):
    years, dummies, X, y = shops_over_years()
    features = {"degree": 7, "scale": scale}
    model = regress(X, y, model=NO_INTERCEPT, features=features, optimizer=optimizer)
    terms = np.column_stack([dummies, (years[:, None] - 2017) ** np.arange(1, 8)])
    assert (model.status, list(model.warnings)) == ("converged", [])
    assert model.predict(X) == approx(terms @ np.linalg.lstsq(terms, y)[0], abs=1e-5)
    save_fit(model, tmp_path / "shops.fitscope")
    assert load_model(tmp_path / "shops.fitscope").predict(X) == approx(model.predict(X))


@pytest.mark.parametrize("alpha", [0, 1e-9, 1])
def test_categories_without_an_intercept_keep_their_raw_weights(alpha):
    years, dummies, X, y = shops_over_years()
    model = regress(X, y, model=NO_INTERCEPT, features={"degree": 5}, regularizer=penalty(alpha))
    rows = [[int(x), *map(int, marks)] for x, marks in zip(years, dummies, strict=True)]
    terms = np.array([row + [row[0] ** power for power in range(2, 6)] for row in rows], object)
    _, coefficients = exact_ridge(terms, y, 1, alpha, np.ones(45), intercept=False)
    assert np.linalg.norm(model.coefficients - coefficients) < 1e-4 * np.linalg.norm(coefficients)


@pytest.mark.parametrize("optimizer", ["batch-gd", "momentum", "mini-batch"])
def test_without_an_intercept_the_targets_offset_does_not_loosen_the_test(optimizer):
    Z, y = normal_rows(2)
    X, y = np.column_stack([np.ones(150), Z]), y + 1e6
    model = regress(X, y, model=NO_INTERCEPT, optimizer=optimizer)
    minimum = np.linalg.lstsq(X, y)[1][0] / 150
    assert (model.status == "converged") == (model.objective < 1.01 * minimum)


@pytest.mark.parametrize("optimizer", ["batch-gd", "mini-batch", "adam"])
def test_descent_on_scaled_powers_of_years_names_the_cause(optimizer):
    _, model = from_file(
        "years.csv", features_degree=4, optimizer_name=optimizer, stop_max_steps=300
    )
    assert model.status in ("stalled", "max-steps")
    assert "The powers of year are nearly alike, since it lies far from zero" in model.message
    assert "the optimum is 0.361" in model.message
