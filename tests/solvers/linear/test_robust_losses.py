"""The Huber and absolute losses, against SciPy and scikit-learn."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.optimize import least_squares
from sklearn.linear_model import QuantileRegressor
from sklearn.svm import SVR
from support.linear import GRADIENT_METHODS, penalty, real, theta

from fitscope.solvers import fit

X, Y, _ = real("diabetes")


def robust(loss, X=X, y=Y, delta=None, **keys):
    model = {"name": "linear", "loss": loss} | ({"delta": delta} if delta else {})
    return fit(X, y, task="regression", model=model, **keys)


@pytest.mark.parametrize("optimizer", ["auto", "newton", "lbfgs", "coordinate-descent"])
@pytest.mark.parametrize("delta", [5, 40])
def test_huber_is_scipys(optimizer, delta):
    rows = np.column_stack([np.ones(len(X)), X])
    tight = {"xtol": 1e-14, "ftol": 1e-14, "gtol": 1e-14}
    start = np.linalg.lstsq(rows, Y)[0]
    peer = least_squares(lambda t: rows @ t - Y, start, loss="huber", f_scale=delta, **tight)
    model = robust("huber", delta=delta, optimizer=optimizer)
    assert model.status == "converged"
    assert model.objective == approx(2 * peer.cost / len(Y), rel=1e-9)
    assert theta(model) == approx(peer.x, abs=0.01)


@pytest.mark.parametrize("delta", [1e4, 1e300])
@pytest.mark.parametrize("regularizer", [penalty(), penalty(30), penalty(2, 1)])
def test_huber_with_a_large_delta_is_the_squared_loss(delta, regularizer):
    huber, squared = (
        robust("huber", delta=delta, regularizer=regularizer),
        robust("squared", regularizer=regularizer),
    )
    assert theta(huber) == approx(theta(squared), abs=1e-4)
    assert ((huber.coefficients == 0) == (squared.coefficients == 0)).all()


@pytest.mark.parametrize("alpha", [0, 0.02])
@pytest.mark.parametrize("weights", [None, np.linspace(0.1, 2, len(Y))])
def test_the_absolute_loss_is_median_regression(alpha, weights):
    peer = QuantileRegressor(alpha=alpha).fit(X, Y, sample_weight=weights)
    model = robust("absolute", regularizer=penalty(alpha, 1), sample_weight=weights)
    assert (model.status, model.warnings) == ("converged", ())
    assert theta(model) == approx(np.append(peer.intercept_, peer.coef_), abs=1e-4)
    assert ((model.coefficients == 0) == (peer.coef_ == 0)).all()


def test_the_absolute_loss_with_ridge_is_an_svr_with_no_tube():
    peer = SVR(kernel="linear", epsilon=0, C=1 / (2 * 0.5), tol=1e-8).fit(X, Y)
    model = robust("absolute", regularizer=penalty(0.5))
    assert theta(model) == approx(np.append(peer.intercept_, peer.coef_), abs=1e-3)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_powers_of_years_fit_as_well_as_those_of_centred_years(loss, scale):
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 100)
    y = np.sin(4 * x) + 0.2 * random.standard_t(2, 100)
    model = robust(loss, 2000 + 20 * x, y, features={"degree": 4, "scale": scale})
    assert model.status == "converged"
    assert model.objective == approx(robust(loss, x, y, features={"degree": 4}).objective, rel=1e-4)


@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_the_rounding_between_celsius_and_kelvin_is_not_fitted(loss):
    celsius, noise = np.random.default_rng(0).normal(size=(2, 200))
    both, y = np.column_stack([celsius, celsius + 273.15]), 2 * celsius + noise
    model = robust(loss, both, y, features="standard")
    assert model.coefficients == approx(robust(loss, celsius, y).coefficients[0] / 2, rel=1e-4)


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
@pytest.mark.parametrize("loss", ["huber", "absolute"])
def test_gradient_descent_comes_within_a_thousandth(loss, optimizer):
    best = robust(loss).objective
    assert best * (1 - 1e-8) <= robust(loss, optimizer=optimizer).objective < 1.001 * best


@given(
    seed=st.integers(0, 10**6),
    n_samples=st.integers(4, 60),
    n_features=st.integers(1, 8),
    size=st.integers(-3, 7),
    alpha=st.sampled_from([0, 0.05]),
    ratio=st.sampled_from([0, 0.5, 1]),
)
def test_huber_meets_the_optimality_conditions_in_any_units(
    seed, n_samples, n_features, size, alpha, ratio
):
    random = np.random.default_rng(seed)
    X = random.normal(size=(n_samples, n_features)) + random.normal(size=n_features)
    y = (5 + X[:, 0] + random.standard_t(2, n_samples)) * 10.0**size
    keys = {"regularizer": penalty(alpha, ratio), "stop": {"tolerance": 1e-13}}
    model = robust("huber", X, y, **keys)
    derivatives, w = 2 * np.clip(model.predict(X) - y, -1, 1), model.coefficients
    gradient, l1 = (derivatives @ X + 2 * (1 - ratio) * alpha * w) / n_samples, 2 * alpha * ratio
    excess = np.where(w == 0, np.abs(gradient) - l1, np.abs(gradient + l1 * np.sign(w)))
    assert model.status == "converged"
    assert max(excess.max(), abs(derivatives.mean())) < 1e-4


@pytest.mark.parametrize("loss", ["huber", "absolute"])
@pytest.mark.parametrize("y", [[0, 0, 0, 0], [7, 7, 7, 7], [1, 3, 5, 7]])
def test_a_perfect_fit_converges(loss, y):
    model = robust(loss, [0, 1, 2, 3], y)
    assert model.status == "converged"
    assert model.predict([0, 1, 2, 3]) == approx(y, abs=1e-6)


@pytest.mark.parametrize(
    ("loss", "optimizer", "cause"),
    [
        ("huber", "normal-equation", "only least squares has a closed form"),
        ("absolute", "lbfgs", "has a corner"),
        ("absolute", {"name": "batch-gd", "schedule": "line-search"}, "stalls at the corner"),
        ("squared", "interior-point", "choose the optimizer auto"),
    ],
)
def test_an_optimizer_that_does_not_suit_is_refused(loss, optimizer, cause):
    with pytest.raises(ValueError, match=cause):
        robust(loss, optimizer=optimizer)
