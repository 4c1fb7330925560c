from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import Lasso, LogisticRegression, Ridge
from sklearn.preprocessing import OneHotEncoder

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers import fit
from fitscope.solvers.studies import coefficient_path

CASES = Path(__file__).parents[2] / "cases"
RIDGE = {"name": "ridge", "alpha": 4}


def table(names=("abcd", "ab", "abc")):
    """Rows with a tie for the most frequent category, two categories, and many missing values."""
    random = np.random.default_rng(0)
    codes = [random.permutation(np.arange(120) % len(each)) for each in names]
    x = random.normal(size=120)
    y = x + codes[0] % 3 - codes[1] + codes[2] / 2 + random.normal(size=120)
    X = np.empty((120, 4), object)
    X[:, 3] = x
    for index, each in enumerate(names):
        X[:, index] = np.array(list(each))[codes[index]]
    X[[np.argmax(codes[0] == code) for code in range(4)], 0] = None
    X[:20, 2] = None
    return X, y


def test_without_an_intercept_the_fit_is_each_categorys_mean():
    shops, sales = list("aabbcc"), [100, 101, 50, 51, 20, 21]
    model = fit(shops, sales, task="regression", model={"name": "linear", "intercept": False})
    assert model.predict(list("abc")) == pytest.approx([100.5, 50.5, 20.5])


def test_without_an_intercept_several_columns_give_the_same_fit_and_independent_terms():
    X, y = table()
    model = fit(X, y, task="regression", model={"name": "linear", "intercept": False})
    assert model.predict(X) == pytest.approx(fit(X, y, task="regression").predict(X))
    assert not model.warnings


@pytest.mark.parametrize("names", ["abc", "cab", "bca"])
def test_ridge_shrinks_every_category_alike(names):
    groups, y = np.repeat(list(names), 4), np.repeat([0, 10, 20], 4)
    model = fit(groups, y, task="regression", regularizer=RIDGE)
    assert model.predict(list(names)) == pytest.approx([5, 10, 15])
    assert not model.warnings


@pytest.mark.parametrize(
    ("regularizer", "peer"),
    [(RIDGE, Ridge(4)), ({"name": "lasso", "alpha": 0.02}, Lasso(0.02, tol=1e-12, max_iter=10**5))],
)
def test_a_penalised_fit_equals_scikit_learns_on_every_category(regularizer, peer):
    X, y = table()
    X = X[:, 1:3]
    design = OneHotEncoder(sparse_output=False).fit_transform(X)
    model = fit(X, y, task="regression", regularizer=regularizer)
    assert model.terms == ["x1=a", "x1=b", "x2=a", "x2=b", "x2=c", "x2=(missing)"]
    assert model.predict(X) == pytest.approx(peer.fit(design, y).predict(design), abs=1e-4)


def test_penalised_logistic_regression_equals_scikit_learns():
    X, y = table()
    X, design = X[:, 1:3], OneHotEncoder().fit_transform(X[:, 1:3])
    model = fit(X, y > 1, task="classification", regularizer=RIDGE)
    peer = LogisticRegression(C=1 / 8, tol=1e-10).fit(design, y > 1)
    np.testing.assert_allclose(model.predict_proba(X), peer.predict_proba(design), atol=1e-6)


@pytest.mark.parametrize("regularizer", [None, {"name": "ridge", "alpha": 0}])
def test_an_unpenalised_fit_keeps_a_reference_category(regularizer):
    model = fit(list("aabbcc"), [0, 0, 10, 10, 20, 20], task="regression", regularizer=regularizer)
    assert dict(zip(model.terms, model.coefficients.round(9), strict=True)) == {
        "x=b": 10,
        "x=c": 20,
    }


def test_a_path_through_zero_gives_the_fits_that_stand_alone():
    X, y = table()
    alphas = [4, 0, 1]
    path = coefficient_path(X, y, alphas, task="regression", regularizer="ridge")
    for alpha, model in zip(alphas, path, strict=True):
        alone = fit(X, y, task="regression", regularizer={"name": "ridge", "alpha": alpha})
        assert model.terms == alone.terms
        assert model.coefficients == pytest.approx(alone.coefficients)


@pytest.mark.parametrize(
    ("task", "options", "within"),
    [
        ("regression", {"features": {"degree": 2, "scale": "standard"}}, 1e-9),
        ("regression", {"regularizer": "elastic-net", "features": {"degree": 2}}, 1e-4),
        ("classification", {"regularizer": "ridge"}, 1e-7),
        ("classification", {"model": "linear-svm", "regularizer": "ridge"}, 1e-4),
        ("regression", {"model": "knn"}, 1e-12),
        ("regression", {"model": "svm"}, 1e-2),
        ("regression", {"model": {"name": "svm", "kernel": "poly"}}, 2e-2),
        ("classification", {"model": "naive-bayes"}, 1e-12),
        ("classification", {"model": {"name": "adaboost", "members": 10}}, 1e-12),
        ("regression", {"model": {"name": "gradient-boosting", "members": 20}}, 1e-12),
        ("classification", {"model": "voting"}, 1e-6),
    ],
)
def test_renaming_categories_changes_no_fit(task, options, within):
    def predictions(names):
        X, y = table(names)
        model = fit(X, y if task == "regression" else y > 1, task=task, **options)
        X[:, 3] = X[::-1, 3]  # new rows, which reach the branches that no training row took
        if task == "regression":
            return model.predict(X)
        has_scores = options.get("model") == "linear-svm"
        return model.decision_function(X) if has_scores else model.predict_proba(X)

    first, renamed = predictions(("abcd", "ab", "abc")), predictions(("dbac", "ba", "cab"))
    np.testing.assert_allclose(renamed, first, atol=within)


@pytest.mark.parametrize("names", ["ab", "ba"])
@pytest.mark.parametrize("step", [1, -1])
def test_neither_names_nor_row_order_break_a_tie_for_the_most_frequent(names, step):
    groups, y = [names[0], names[1]] * 3, [1, 0] * 3
    model = fit(groups[::step], y[::step], task="regression")
    assert model.predict([None]) == pytest.approx([0])


@pytest.mark.parametrize(
    ("n_missing", "weight", "is_category"), [(5, 1, False), (6, 1, True), (3, 2, True)]
)
def test_missing_is_a_category_above_five_percent_of_the_weight(n_missing, weight, is_category):
    groups = [None] * n_missing + ["a"] * 30 + ["b"] * (70 - n_missing)
    weights = [weight if group is None else 1 for group in groups]
    model = fit(groups, np.arange(100), task="regression", sample_weight=weights)
    assert model.terms == ["x=b", "x=(missing)"][: 1 + is_category]


@pytest.mark.parametrize("name", ["linear", "tree"])
def test_houses_with_no_pool_are_not_given_a_good_one(name):
    keys = {"data.file": str(CASES / "mostly-missing.csv"), "data.task": "regression"}
    prepared = prepare(Experiment().with_values(keys | {"data.validation": 0, "model.name": name}))
    model = prepared.start().finish()
    assert model.predict([None, "fair", "good"]) == pytest.approx([100, 200, 300])
    assert "are a category" in prepared.source.notes[-1]
    with pytest.warns(UserWarning, match="most frequent, good"):
        assert model.predict(["indoor"]) == pytest.approx([300])
