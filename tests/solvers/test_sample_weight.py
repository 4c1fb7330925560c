"""A weight of 2 counts as the row twice, in every model."""

import numpy as np
import pytest
from pytest import approx

from fitscope.solvers import fit

RIDGE = {"regularizer": {"name": "ridge", "alpha": 2}}
LASSO = {"regularizer": {"name": "lasso", "alpha": 0.02}}
TIGHT = {"stop": {"tolerance": 1e-10}}
EITHER, NUMBERS, CLASSES = (0, 2, 3), (0,), (2, 3)
CASES = [
    ("linear", NUMBERS, {}),
    ("linear", NUMBERS, RIDGE | {"features": {"degree": 2, "scale": "standard"}}),
    ("linear", NUMBERS, LASSO),
    ("linear", NUMBERS, RIDGE | {"optimizer": "batch-gd"}),
    ("linear", NUMBERS, {"optimizer": "adam", "stop": {"max_steps": 20}}),
    ({"name": "linear", "loss": "huber"}, NUMBERS, RIDGE),
    ({"name": "linear", "loss": "absolute"}, NUMBERS, LASSO),
    ("logistic", CLASSES, RIDGE),
    ("logistic", CLASSES, LASSO),
    ("linear-svm", CLASSES, RIDGE),
    ("svm", EITHER, TIGHT),
    ("naive-bayes", CLASSES, {}),
    ("knn", EITHER, {}),
    ("tree", EITHER, {}),
    ({"name": "tree", "min_leaf": 6, "max_depth": 4}, EITHER, {}),
    ({"name": "forest", "members": 5}, EITHER, {}),
    ({"name": "bagging", "members": 5}, EITHER, {}),
    ({"name": "adaboost", "members": 5}, CLASSES, {}),
    ({"name": "gradient-boosting", "members": 5}, EITHER, {}),
    ({"name": "voting", "voters": ["tree", "knn", {"name": "svm", **TIGHT}]}, EITHER, {}),
]
EVERY = [
    pytest.param(model, n_classes, keys, id=f"{name}-{n_classes}-{number}")
    for number, (model, tasks, keys) in enumerate(CASES)
    for name in [model if isinstance(model, str) else model["name"]]
    for n_classes in tasks
]


def rows(n_classes, seed=0):
    """Two numbers, one with gaps, and a category; the target; and weights from 0 to 3."""
    random = np.random.default_rng(seed)
    x, kind = random.normal(size=(90, 2)), random.integers(3, size=90)
    y = x[:, 0] - x[:, 1] ** 2 / 2 + kind / 2 + random.normal(0, 0.7, 90)
    X = np.column_stack([x * (1, 5), np.array(list("abc"), dtype=object)[kind]])
    X[::17, 1] = None
    y = np.digitize(y, [-0.5, 1][: n_classes - 1]) if n_classes else y
    return X, y, random.integers(4, size=90)


def outputs(model, X):
    if not len(model.classes):
        return model.predict(X)
    for method in (model.decision_function, model.predict_proba):
        try:
            return method(X)
        except ValueError:
            continue
    return model.predict(X)


@pytest.mark.parametrize(("model", "n_classes", "keys"), EVERY)
def test_whole_weights_equal_repeated_rows(model, n_classes, keys):
    X, y, weights = rows(n_classes)
    task = "classification" if n_classes else "regression"
    keys = {"task": task, "model": model, "features": "standard"} | keys
    weighted = fit(X, y, sample_weight=weights, **keys)
    repeated = fit(X.repeat(weights, axis=0), y.repeat(weights), **keys)
    new = rows(n_classes, seed=1)[0]
    assert outputs(weighted, new) == approx(outputs(repeated, new), abs=1e-5)
    assert outputs(weighted, new) != approx(outputs(fit(X, y, **keys), new), abs=1e-3)


@pytest.mark.parametrize(
    ("weights", "cause"),
    [
        ([1, 2], "one value per row"),
        ([1, -1, 1], "negative"),
        ([1, np.nan, 1], "missing or infinite"),
        ([1, None, 1], "missing or infinite"),
        ([0, 0, 0], "0 for every row"),
        (["a", "b", "c"], "must hold numbers"),
        ([1, 1e300, 1], "Multiply all the weights"),
        ([0, 0, 1], "only 1 row"),
    ],
)
def test_bad_weights_are_refused_with_the_cause(weights, cause):
    with pytest.raises(ValueError, match=cause):
        fit([1, 2, 3], [1, 2, 4], task="regression", sample_weight=weights)


def test_class_weights_on_a_regression_model_name_the_models_that_take_them():
    with pytest.raises(ValueError, match="choose one that has it: logistic"):
        fit([1, 2], [1, 2], task="regression", model={"class_weight": "balanced"})
