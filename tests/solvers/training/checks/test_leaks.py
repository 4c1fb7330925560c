import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from fitscope.solvers import fit
from fitscope.solvers.studies import coefficient_path


def leak_warning(X, y, task):
    model = fit(X, y, task=task, model={"name": "tree", "max_depth": 1})
    return "".join(text for text in model.warnings if "leak" in text)


def table(n_samples, seed, n_features=3):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(n_samples, n_features))).add_prefix("honest")
    return X, X["honest0"].to_numpy() + random.normal(size=n_samples), random


CLASS_LEAKS = {
    "copy": lambda y, random: y,
    "words": lambda y, random: np.array(["no", "yes", "maybe"])[y],
    "noisy copy": lambda y, random: 1e9 + y + 0.05 * random.normal(size=len(y)),
    "codes": lambda y, random: y + 3 * random.integers(2, size=len(y)),
    "amount": lambda y, random: (y > 0) * (y + random.random(len(y))),
    "missing": lambda y, random: np.where(y == 0, np.nan, y + random.random(len(y))),
}
NUMBER_LEAKS = {
    "other unit": lambda y, random: 1.2 * y + 273,
    "rounded": lambda y, random: y.round(2),
    "noisy copy": lambda y, random: y + 0.01 * random.normal(size=len(y)),
    "exponential": lambda y, random: np.exp(-y),
}


@pytest.mark.parametrize("n_samples", [60, 3000])
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("kind", CLASS_LEAKS)
def test_a_column_that_gives_the_class_away_is_named(kind, n_classes, n_samples):
    X, score, random = table(n_samples, 0)
    y = np.digitize(score, [0, 1][: n_classes - 1])
    assert not leak_warning(X, y, "classification")
    warning = leak_warning(X.assign(refund=CLASS_LEAKS[kind](y, random)), y, "classification")
    assert "refund alone predicts" in warning


@pytest.mark.parametrize(("n_samples", "n_features"), [(40, 3), (3000, 3), (200, 300)])
@pytest.mark.parametrize("kind", NUMBER_LEAKS)
def test_a_column_that_gives_a_number_away_is_named(kind, n_samples, n_features):
    X, y, random = table(n_samples, 1, n_features)
    assert not leak_warning(X, y, "regression")
    warning = leak_warning(X.assign(tax=NUMBER_LEAKS[kind](y, random)), y, "regression")
    assert "tax alone predicts" in warning


def test_two_leaks_do_not_hide_each_other_nor_does_a_rare_class():
    X, score, _ = table(5000, 2)
    y = score > np.quantile(score, 0.99)
    X = X.assign(flag=y * 1.0, outcome=np.where(y, "fraud", "fine"))
    assert "flag and outcome each predict" in leak_warning(X, y, "classification")


@pytest.mark.parametrize("numbers", [np.arange(1, 151), 7000 + 13 * np.arange(150)])
def test_a_row_number_is_named_even_beside_strong_features(numbers):
    X, y = datasets.load_iris(return_X_y=True, as_frame=True)
    assert "Specimen looks like a row number" in leak_warning(
        X.assign(Specimen=numbers), y, "classification"
    )
    shuffled = np.random.default_rng(0).permutation(numbers)
    assert not leak_warning(X.assign(Specimen=shuffled), y, "classification")


def test_a_row_number_is_named_where_a_numeric_target_is_sorted_but_a_trend_is_not():
    X, y, _ = table(80, 3)
    assert "row number" in leak_warning(X.assign(n=np.arange(80)), np.sort(y), "regression")
    assert not leak_warning(
        X.assign(year=np.arange(1940, 2020)), y + np.arange(80) / 8, "regression"
    )


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "digits"])
def test_an_easy_class_is_no_leak(name):
    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    for target in (y, y == 0, y == 1):
        assert not leak_warning(X, target, "classification")


def test_copied_rows_and_sorted_labels_are_no_leak():
    X, _, _ = table(40, 4)
    X = pd.concat([X.assign(constant=1, flag=np.arange(40) % 2)] * 10).sort_index()
    assert not leak_warning(X, X.index >= 20, "classification")


def test_a_curve_or_a_smooth_trend_is_no_leak():
    X, _, _ = table(400, 5)
    assert not leak_warning(X, np.sin(2 * X["honest0"]), "regression")
    years = np.arange(1600, 2000)
    assert not leak_warning(X.assign(year=years), 1.02**years, "regression")


def test_a_path_of_coefficients_names_a_noisy_copy_of_a_skewed_target():
    X, score, random = table(400, 6)
    y = np.exp(score)
    X = X.assign(tax=y + 0.01 * y.std() * random.normal(size=400))
    for model in coefficient_path(X, y, [1, 0.1], task="regression"):
        assert "tax alone predicts" in model.warnings[0]
