"""Sample weights follow their rows through every study."""

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_diabetes
from sklearn.linear_model import Lasso, Ridge
from sklearn.metrics import mean_squared_error
from support.studies import column, last

from fitscope.solvers import studies
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.studies import TrialSetup, coefficient_path, fold_numbers
from fitscope.solvers.studies.folds import subsample
from fitscope.solvers.studies.trial import split_for_stopping

X, y = (part[:90] for part in load_diabetes(return_X_y=True))
WEIGHTS = np.random.default_rng(0).uniform(0.1, 5, len(y))
DATA = Data(X, y, tuple(Column(f"x{i}") for i in range(10)), Column("y"), WEIGHTS)
TRAIN, HELD_OUT = DATA.take(np.arange(60)), DATA.take(np.arange(60, 90))
GRID = {"alpha": [0.5]}


def build(values):
    settings = resolve({"regularizer": {"name": "ridge", "alpha": 0.5}}, "regression")
    return TrialSetup(settings, TRAIN, HELD_OUT)


def sklearn_error(train, held_out):
    model = Ridge(0.5).fit(train.X, train.y, train.sample_weight)
    predicted = model.predict(held_out.X)
    return mean_squared_error(held_out.y, predicted, sample_weight=held_out.sample_weight)


def splits(data):
    numbers = fold_numbers(data, 5, 0)
    for fold in range(5):
        yield data.take(np.flatnonzero(numbers != fold)), data.take(np.flatnonzero(numbers == fold))


def test_cross_validation_and_its_baseline():
    result = last(studies.cross_validate(build, "mse"))
    assert column(result, "validation.mse") == approx([sklearn_error(*s) for s in splits(DATA)])
    assert result.summary["baseline"] == approx(np.cov(y, aweights=WEIGHTS, ddof=0))


def test_a_learning_curve():
    row = last(studies.learning_curve(build, "mse")).rows[4]
    errors = [
        sklearn_error(subsample(train, row["rows"], fold), held_out)
        for fold, (train, held_out) in enumerate(splits(DATA))
    ]
    assert row["validation.mse"] == approx(np.mean(errors))


def test_a_search_and_its_refit():
    result = last(studies.search(build, GRID, "mse"))
    errors = [sklearn_error(*split) for split in splits(TRAIN)]
    assert result.rows[0]["validation.mse"] == approx(np.mean(errors))
    assert result.summary["validation.mse"] == approx(sklearn_error(TRAIN, HELD_OUT))


def test_a_path_and_a_comparison():
    for results in (
        studies.path(build, GRID, "mse"),
        studies.compare(build, [("", {})], {}, "mse"),
    ):
        (row,) = last(results).rows
        assert row["train.mse"] == approx(sklearn_error(TRAIN, TRAIN))
        assert row["validation.mse"] == approx(sklearn_error(TRAIN, HELD_OUT))


def test_bias_and_variance():
    (row,) = last(studies.bias_variance(build, GRID, 5)).rows
    random, errors = np.random.default_rng([0, 4]), []
    for _ in range(5):
        errors.append(sklearn_error(TRAIN.take(random.choice(60, 60)), HELD_OUT))
        random.standard_normal(30)
    assert row["error"] == approx(np.mean(errors))
    assert row["bias2"] + row["variance"] == approx(row["error"])


def test_the_rows_that_early_stopping_watches():
    settings = resolve({"optimizer": "sgd", "stop": {"patience": 2}}, "regression")
    weight_of = dict(zip(X[:, 2] + X[:, 4], WEIGHTS, strict=True))
    for part in split_for_stopping(settings, DATA):
        assert part.sample_weight.tolist() == [weight_of[k] for k in part.X[:, 2] + part.X[:, 4]]


@pytest.mark.parametrize(
    ("name", "estimator"), [("ridge", Ridge), ("lasso", lambda a: Lasso(a, tol=1e-12))]
)
def test_coefficient_path(name, estimator):
    alphas, stop = [1, 0.5, 0.1], {"tolerance": 1e-12}
    models = coefficient_path(
        X, y, alphas, task="regression", regularizer=name, stop=stop, sample_weight=WEIGHTS
    )
    for alpha, model in zip(alphas, models, strict=True):
        assert model.coefficients == approx(estimator(alpha).fit(X, y, WEIGHTS).coef_, abs=1e-3)
