"""`infer`, against statsmodels, NIST's certified values and exact arithmetic."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import linprog

from fitscope.presets.export.model_file import load_model, save_fit
from fitscope.solvers import fit
from fitscope.solvers.linear.inference import infer, validity

TASKS = ("regression", "classification")


def rows(task, n=200, seed=0):
    random = np.random.default_rng(seed)
    X = random.normal([0, 50, -3], [1, 10, 0.1], (n, 3))
    score = 0.5 + X[:, 0] - 0.05 * (X[:, 1] - 50)
    if task == "regression":
        return X, score + random.normal(size=n)
    return X, (score + random.logistic(size=n) > 0).astype(int)


def inferred(X, y, task="regression", sample_weight=None, **sections):
    model = fit(X, y, task=task, sample_weight=sample_weight, **sections)
    return infer(model, X, y, sample_weight=sample_weight)


def reference(terms, y, task="regression"):
    if task == "regression":
        return sm.OLS(y, terms).fit(method="qr")
    return sm.Logit(y, terms).fit(disp=0, tol=1e-12)


def assert_agrees(table, expected, kept=slice(None), rtol=1e-6):
    assert_allclose(table.estimates[kept], expected.params, rtol)
    assert_allclose(table.standard_errors[kept], expected.bse, rtol)
    assert_allclose(table.p_values[kept], expected.pvalues, 100 * rtol)
    assert_allclose(table.intervals[kept], expected.conf_int(), 100 * rtol)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax", "shared"])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("task", TASKS)
def test_powers_and_categories_agree_with_statsmodels(task, intercept, scale):
    X, y = rows(task)
    a, b, group = X[:, 0], X[:, 1], np.arange(len(y)) % 3
    frame = pd.DataFrame({"a": a, "b": b, "group": pd.Categorical(group)})
    model = {"name": "linear" if task == "regression" else "logistic", "intercept": intercept}
    features = {"degree": 2, "scale": scale}
    dummies = np.eye(3)[group][:, int(intercept) :]
    terms = np.c_[np.ones((len(y), int(intercept))), a, b, dummies, a * a, a * b, b * b]
    table = inferred(frame, y, task, model=model, features=features)
    assert_agrees(table, reference(terms, y, task), slice(not intercept, None))
    if not intercept:
        assert np.isnan([table.standard_errors[0], table.p_values[0], *table.intervals[0]]).all()
        table = inferred(a, y, task, model=model, features=features)
        assert_agrees(table, reference(np.c_[a, a * a], y, task), slice(1, None))


@pytest.mark.parametrize("task", TASKS)
def test_a_weight_of_two_counts_as_the_row_twice(task):
    X, y = rows(task)
    weights = np.arange(len(y)) % 4
    expected = reference(sm.add_constant(X.repeat(weights, 0)), y.repeat(weights), task)
    assert_agrees(inferred(X, y, task, weights), expected)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize(
    "name",
    ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
    + [f"Wampler{number}" for number in range(1, 6)],
)
def test_nist_to_ten_digits(public_data, name, scale):
    certified = json.loads((public_data / "nist/certified.json").read_text())[name]
    data = np.loadtxt(public_data / f"nist/{name}.csv", delimiter=",", skiprows=1)
    table = inferred(
        data[:, :-1],
        data[:, -1],
        model={"name": "linear", "intercept": certified["intercept"]},
        features={"degree": certified["degree"], "scale": scale},
    )
    errors = table.standard_errors[not certified["intercept"] :]
    assert_allclose(errors, certified["std_errors"], 1e-10)
    assert_allclose(table.residual_sd, certified["residual_sd"], 1e-10)


def exact_errors(x, y, degree):
    """Least squares in fractions, by Gauss-Jordan elimination."""
    terms = np.array([[Fraction(value) ** k for k in range(degree + 1)] for value in x.tolist()])
    y, size = np.array([Fraction(value) for value in y.tolist()]), degree + 1
    work = np.hstack([terms.T @ terms, np.eye(size, dtype=int).astype(object)])
    for j in range(size):
        pivot = work[j] / work[j, j]
        work -= np.outer(work[:, j], pivot)
        work[j] = pivot
    residuals = y - terms @ (work[:, size:] @ (y @ terms))
    return np.sqrt(
        (work[:, size:].diagonal() * (residuals @ residuals) / (len(y) - size)).astype(float)
    )


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize(("start", "step", "degree"), [(1990, 1, 2), (1990, 1, 6), (1.7e9, 60, 3)])
def test_powers_of_years_and_timestamps_keep_their_digits(start, step, degree, scale):
    x = start + step * np.arange(30.0)
    y = np.sin(np.arange(30) / 5) + np.random.default_rng(0).normal(0, 0.1, 30)
    table = inferred(x, y, features={"degree": degree, "scale": scale})
    assert_allclose(table.standard_errors, exact_errors(x, y, degree), 1e-9)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("task", TASKS)
def test_collinear_terms_have_none_of_their_own_and_the_reduced_fit_is_rs(task, scale):
    X, y = rows(task)
    wide = np.c_[X[:, :2], X[:, 0] + 3 * X[:, 1], X[:, 2]]
    table, expected = (
        inferred(wide, y, task, features=scale),
        reference(sm.add_constant(X), y, task),
    )
    assert table.aliased == ("x3",)
    assert np.isnan(table.p_values).tolist() == [False, True, True, True, False]
    assert_allclose(table.standard_errors[[0, 4]], expected.bse[[0, 3]], 1e-6)
    assert_agrees(table.reduced, expected, [0, 1, 2, 4])
    band = table.confidence_band([wide[0], wide[0] + [1, 0, 0, 0]])
    assert np.isnan(band).tolist() == [[False, False], [True, True]]


def test_constants_and_the_square_of_an_indicator_are_aliased():
    X, y = rows("regression")
    x, flag = X[:, 1], (X[:, 0] > 0) * 1.0
    table = inferred(np.c_[x, flag, np.full(len(y), 7)], y, features={"degree": 2})
    assert table.aliased == ("x3", "x1·x3", "x2²", "x2·x3", "x3²")
    expected = reference(sm.add_constant(np.c_[x, flag, x * x, x * flag]), y)
    assert_agrees(table.reduced, expected, [0, 1, 2, 4, 5])


def test_a_duration_is_aliased_with_the_timestamps_that_it_came_from():
    X, y = rows("regression")
    start, duration = 1.7e9 + 1000 * X[:, 0], X[:, 1]
    table = inferred(np.c_[start, start + duration, duration, X[:, 2]], y)
    assert table.aliased == ("x3",)
    expected = reference(sm.add_constant(X), y)
    assert table.standard_errors[4] == pytest.approx(expected.bse[3], rel=1e-6)


@pytest.mark.parametrize("task", TASKS)
def test_the_band_is_statsmodels(task):
    X, y = rows(task)
    at = np.linspace(-4, 4, 9)
    expected = reference(np.vander(X[:, 0], 4), y, task).get_prediction(np.vander(at, 4))
    table = inferred(X[:, 0], y, task, features={"degree": 3, "scale": "standard"})
    assert_allclose(table.confidence_band(at), expected.conf_int(), 1e-5)


def test_an_exact_fit_has_no_p_values():
    table = inferred([[1, 5], [2, 3], [3, 8], [4, 1], [5, 1]], [0.1, 0.2, 0.3, 0.4, 0.5])
    assert not table.standard_errors.any()
    assert np.isnan(table.p_values).all()
    assert "exact" in table.notes[0]


@pytest.mark.parametrize(
    ("task", "sections", "reason"),
    [
        ("regression", {"regularizer": "ridge"}, "a penalty"),
        ("classification", {"regularizer": "lasso"}, "a penalty"),
        ("regression", {"model": {"name": "linear", "loss": "huber"}}, "robust"),
        ("classification", {"model": {"name": "logistic", "class_weight": "balanced"}}, "balanced"),
        ("classification", {"optimizer": "dp-sgd", "stop": {"max_steps": 1}}, "dp-sgd"),
        ("classification", {"regularizer": "adversarial", "stop": {"max_steps": 1}}, "adversarial"),
        ("regression", {"optimizer": "batch-gd", "stop": {"max_steps": 3}}, "short of the optimum"),
        ("classification", {"stop": {"max_steps": 1}}, "short of the optimum"),
        ("regression", {"optimizer": {"name": "batch-gd", "learning_rate": 9}}, "diverged"),
        ("regression", {"sample_weight": np.full(200, 1 / 200)}, "add up to only 1 "),
        ("regression", {"features": {"degree": 40}}, "almost collinear"),
        ("regression", {"model": "wave"}, "needs a linear model"),
    ],
)
def test_invalid_ones_are_refused_with_the_reason(task, sections, reason):
    X, y = rows(task)
    with pytest.raises(ValueError, match=reason) as caught:
        inferred(X[:, 0], y, task, **sections)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_the_rows_can_rule_them_out(monkeypatch):
    X, y = rows("regression")
    with pytest.raises(ValueError, match="no residual degrees of freedom"):
        inferred(X[:4], y[:4])
    with pytest.raises(ValueError, match="over two classes"):
        inferred(X, np.arange(200) % 3, "classification")
    with pytest.raises(ValueError, match="the rows that it was trained on"):
        infer(fit(X, y, task="regression"), X[:100], y[:100])
    monkeypatch.setattr(validity, "MAX_OPERATIONS", 900)
    with pytest.raises(ValueError, match="With 3 terms, the limit is 100 training rows"):
        inferred(X, y)


def test_the_distance_from_the_optimum_decides_and_not_the_status():
    X, y = rows("regression")
    descent = {"task": "regression", "optimizer": "batch-gd", "features": "standard"}
    model = fit(X, y, **descent, stop={"tolerance": 0, "max_steps": 200})
    assert model.status == "max-steps"
    assert_agrees(infer(model, X, y), reference(sm.add_constant(X), y))
    model = fit(
        X,
        y,
        **descent | {"optimizer": {"name": "batch-gd", "learning_rate": 0.05}},
        stop={"tolerance": 0.01},
    )
    assert model.status == "converged"
    with pytest.raises(ValueError, match="short of the optimum"):
        infer(model, X, y)


@pytest.mark.parametrize("optimizer", ["newton", "lbfgs"])
def test_separation_is_found_exactly_when_a_linear_program_finds_it(optimizer):
    outcomes = set()
    for seed in range(40):
        random = np.random.default_rng(seed)
        X = np.c_[random.normal(size=24), np.eye(3)[random.permutation(24) % 3][:, 1:]]
        y = (2 * X[:, 0] + 2 * X[:, 1] + random.logistic(size=24) > 0).astype(int)
        margins = (2 * y - 1)[:, None] * sm.add_constant(X)
        is_separated = linprog(-margins.sum(0), -margins, 0 * y, bounds=(-1, 1)).fun < -1e-9
        outcomes.add(is_separated)
        if is_separated:
            with pytest.raises(ValueError, match="separation"):
                inferred(X, y, "classification", optimizer=optimizer)
        else:
            table = inferred(X, y, "classification", optimizer=optimizer)
            expected = reference(sm.add_constant(X), y, "classification")
            assert_allclose(table.standard_errors, expected.bse, 1e-4)
    assert outcomes == {True, False}


def test_a_saved_model_gives_the_same_table_and_notes_the_filled_values(tmp_path):
    X, y = rows("classification")
    X[:5, 1], labels = np.nan, np.where(y, "yes", "no")
    model = fit(X, labels, task="classification", features="standard")
    save_fit(model, tmp_path / "model")
    table, loaded = (infer(each, X, labels) for each in (model, load_model(tmp_path / "model")))
    assert (table.intervals == loaded.intervals).all()
    with pytest.raises(ValueError, match="Unknown class"):
        infer(model, X, y)
    assert table.notes == ("Filled values count as observed: 5 missing values in x2.",)
