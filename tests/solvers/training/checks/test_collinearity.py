import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from fitscope.solvers import fit


@pytest.fixture
def rows():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(20, 8, size=(600, 4)), columns=["celsius", "rent", "food", "z"])
    return X, X.sum(axis=1) + 20 * random.normal(size=600)


EXACT, NEAR = "are linearly dependent", "are almost linearly dependent"


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-9, 0), (1e6, 1.7e9)])
@pytest.mark.parametrize(
    ("derive", "words"),
    [
        (lambda X: X.celsius + 273.15, f"celsius and extra {EXACT}"),
        (lambda X: (1.8 * X.celsius + 32).round(), f"celsius and extra {NEAR}"),
        (lambda X: X.rent + X.food, f"rent, food and extra {EXACT}"),
        (lambda X: X.rent + X.food / 1000, f"rent, food and extra {EXACT}"),
        (lambda X: (X.rent + X.food).round(1), f"rent, food and extra {NEAR}"),
    ],
)
def test_collinear_terms_are_named_once_in_any_units(rows, derive, words, scale, offset):
    X, y = rows
    (warning,) = fit(X.assign(extra=scale * derive(X) + offset), y, task="regression").warnings
    assert warning.startswith(f"Collinear terms: {words}.")


@pytest.mark.parametrize(
    ("keys", "warns"),
    [
        ({"model": "logistic"}, True),
        ({"model": "logistic", "features": {"degree": 2, "scale": "standard"}}, True),
        ({"model": "logistic", "regularizer": "ridge"}, False),
        ({"model": "tree"}, False),
    ],
)
def test_only_unpenalised_weights_are_warned_of(rows, keys, warns):
    X, y = rows
    model = fit(X.assign(kelvin=X.celsius + 273.15), y > 80, task="classification", **keys)
    assert any("celsius and kelvin" in text for text in model.warnings) == warns


def test_a_category_and_its_number_are_collinear_but_its_own_terms_are_not(rows):
    X, y = rows
    grade = np.arange(600) % 4
    X = X.assign(grade=np.array(list("abcd"))[grade])
    assert fit(X, y, task="regression").warnings == ()
    assert fit(X, y, task="regression", model={"name": "linear", "intercept": False}).warnings == ()
    (warning,) = fit(X.assign(points=grade**2), y, task="regression").warnings
    assert f"points and grade {EXACT}" in warning


def test_powers_of_years_are_not_collinear_terms():
    years = np.arange(1980.0, 2021)
    y, other = np.sin(years / 5), np.random.default_rng(0).normal(size=41)
    for X, degree in ((np.c_[years, other], 3), (np.c_[years, years**2, years**3, other], 1)):
        model = fit(X, y, task="regression", features={"degree": degree})
        assert not any("Collinear" in text for text in model.warnings)


def test_correlated_measurements_and_wide_tables_name_no_terms():
    X, y = load_breast_cancer(return_X_y=True)
    assert fit(X, y, task="regression").warnings == ()
    (warning,) = fit(
        np.random.default_rng(0).normal(size=(20, 50)), y[:20] + X[:20, 0], task="regression"
    ).warnings
    assert "more weights than rows" in warning
