"""Inputs on which other tools give a wrong answer in silence."""

import numpy as np
import pytest
from pytest import approx
from support.linear import GRADIENT_METHODS, penalty, real, theta

from fitscope.solvers import fit
from fitscope.solvers.linear.predictor import LogisticPredictor


def regress(X, y, **options):
    return fit(X, y, task="regression", **options)


@pytest.mark.parametrize("name", ["batch-gd", "sgd", "mini-batch", "momentum"])
@pytest.mark.parametrize("steps", [1, 3, "auto"])
def test_unscaled_descent_diverges_with_the_cause_and_a_remedy(name, steps):
    optimizer = {"name": name, "learning_rate": 0.01}
    model = regress([1000, 2000, 3000], [1, 2, 3], optimizer=optimizer, stop={"max_steps": steps})
    assert model.status == "diverged"
    assert "η = 0.01 is above" in model.message
    assert "set features.scale to standard" in model.message
    with pytest.warns(UserWarning, match="mean nothing"):
        assert np.isfinite(model.predict([1000])).all()


@pytest.mark.parametrize("keys", [{}, {"nesterov": True}])
def test_momentums_stable_limit_is_sharp(keys):
    x = np.array([-1.0, 1.0])  # the Hessian is 2·I
    limit = 1.9 / (2.8 if keys else 1)
    below, above = (
        regress(x, 3 * x + 1, optimizer={"name": "momentum", "learning_rate": rate, **keys})
        for rate in (0.99 * limit, 1.01 * limit)
    )
    assert theta(below) == approx([1, 3], abs=1e-4)
    assert above.status == "diverged"
    assert f"stable limit {limit:.3g}" in above.message


@pytest.mark.parametrize("optimizer", ["auto", "coordinate-descent", "newton", "lbfgs", "batch-gd"])
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_constant_column_harms_nothing(optimizer, scale):
    X = [[0.1, 1], [0.1, 2], [0.1, 3]]
    model = regress(X, [3, 5, 7], optimizer=optimizer, features=scale)
    assert model.predict(X) == approx([3, 5, 7], abs=1e-3)
    assert abs(model.coefficients[0]) < (1e-12 if scale == "standard" else 10)


@pytest.mark.parametrize("optimizer", ["auto", "coordinate-descent"])
@pytest.mark.parametrize(("alpha", "ratio"), [(2, 0), (2, 1), (0, 0.5)])
def test_the_ends_of_the_elastic_net(alpha, ratio, optimizer):
    X, y, _ = real("diabetes")
    net = {"name": "elastic-net", "alpha": alpha, "l1_ratio": ratio}
    model = regress(X, y, regularizer=net, optimizer=optimizer)
    assert model.status == "converged"
    assert theta(model) == approx(theta(regress(X, y, regularizer=penalty(alpha, ratio))), abs=1e-6)


def test_very_low_scores_still_give_probabilities():
    predictor = LogisticPredictor(np.array([-800.0, -900, -1000]), np.zeros((3, 1)))
    assert predictor.predict(np.zeros((1, 1))).probabilities[0] == approx([1, 0, 0], abs=1e-40)


@pytest.mark.parametrize("optimizer", ["newton", "lbfgs", "coordinate-descent", *GRADIENT_METHODS])
@pytest.mark.parametrize("y", [[0, 0, 0, 1, 1, 1], [0, 0, 1, 1, 2, 2]])
def test_separable_classes_end_with_finite_weights_and_the_reason(optimizer, y):
    x = np.arange(6.0) - 2
    model = fit(x, y, task="classification", optimizer=optimizer)
    assert model.status in ("converged", "max-steps")
    assert np.isfinite(theta(model)).all()
    assert model.predict(x).tolist() == y
    assert "separable" in model.warnings[0]


def test_a_new_category_predicts_as_the_most_frequent_and_warns():
    model = regress([["a"], ["b"], ["b"], ["c"]], [1, 5, 5, 9])
    with pytest.warns(UserWarning, match="never saw"):
        assert model.predict([["z"], ["c"]]) == approx([5, 9])


def test_too_many_terms_are_refused_with_the_limit():
    with pytest.raises(ValueError, match="limit is 20,000 terms"):
        regress(np.eye(60), np.arange(60), features={"degree": 30})


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "optimizer", ["auto", "newton", "lbfgs", "coordinate-descent", "sgd", "adam"]
)
@pytest.mark.parametrize(
    ("x_unit", "y_unit"), [(1e200, 1), (1, 1e200), (1e-200, 1), (1, 1e-200), (1e-9, 1e9)]
)
@pytest.mark.parametrize("scale", ["none", "standard"])
def test_extreme_units_never_pass_a_wrong_fit_as_converged(optimizer, x_unit, y_unit, scale):
    x = np.arange(1.0, 9)
    try:
        model = regress(x * x_unit, (2 * x + 1) * y_unit, optimizer=optimizer, features=scale)
    except ValueError as error:
        assert "units" in str(error)
        return
    if model.status == "converged" and not model.warnings:
        assert model.predict(x * x_unit) / y_unit == approx(2 * x + 1, rel=0.01)


@pytest.mark.parametrize(
    "optimizer", ["auto", "newton", "lbfgs", "coordinate-descent", "sgd", "adam"]
)
@pytest.mark.parametrize("level", [0, 7])
def test_a_constant_target_is_fitted(optimizer, level):
    model = regress([-1, 0, 1], [level] * 3, optimizer=optimizer)
    assert model.status == "converged"
    assert theta(model) == approx([level, 0], abs=0.01)


def test_descent_that_stalls_on_tiny_units_warns_and_its_advice_works():
    x = np.arange(1.0, 9)
    stalled = regress(x * 1e-8, 2 * x, optimizer="batch-gd")
    assert "features.scale to standard" in stalled.warnings[0]
    scaled = regress(x * 1e-8, 2 * x, optimizer="batch-gd", features="standard")
    assert (scaled.warnings, scaled.coefficients[0]) == ((), approx(2e8))
