"""Pooled scores against scikit-learn's cross_val_predict."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from sklearn.datasets import load_diabetes, load_iris
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneOut, PredefinedSplit, cross_val_predict
from support.studies import column, last

from fitscope.solvers import studies
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.studies import TrialSetup, fold_numbers

X, Y = (part[:30] for part in load_diabetes(return_X_y=True))
LOGISTIC = LogisticRegression(C=1, solver="newton-cholesky", tol=1e-12)


def table(X, y, n_classes=0):
    columns = tuple(Column(f"x{i}") for i in range(X.shape[1]))
    return Data(X.astype(float), y.astype(float), columns, Column("y", tuple("abc"[:n_classes])))


def build_for(data):
    def build(values):
        sections = {"regularizer": {"name": "ridge", "alpha": values.get("alpha", 0.5)}}
        return TrialSetup(resolve(sections, data.task, data.n_classes), data)

    return build


def splits(data, folds):
    return LeaveOneOut() if folds == "all" else PredefinedSplit(fold_numbers(data, folds, 0))


@pytest.mark.parametrize("weights", [None, 1.0 + np.arange(30) % 4], ids=["plain", "weighted"])
@pytest.mark.parametrize("folds", ["all", 20, 7])
def test_small_folds_pool_every_regression_score(folds, weights):
    data = replace(table(X, Y), sample_weight=weights)
    result = last(studies.cross_validate(build_for(data), "rmse", folds))
    predicted = cross_val_predict(
        Ridge(0.5), X, Y, cv=splits(data, folds), params={"sample_weight": weights}
    )
    for name, scorer in {
        "mse": metrics.mean_squared_error,
        "rmse": metrics.root_mean_squared_error,
        "mae": metrics.mean_absolute_error,
        "r2": metrics.r2_score,
    }.items():
        expected = scorer(Y, predicted, sample_weight=weights)
        assert result.summary[f"validation.{name}"] == approx(expected)
    assert (result.summary["pooled"], result.summary["spread"]) == (True, None)
    assert "pooled" in result.message


def class_scores(data, folds):
    probabilities = cross_val_predict(
        LOGISTIC, data.X, data.y, cv=splits(data, folds), method="predict_proba"
    )
    y, predicted = data.y, probabilities.argmax(axis=1)
    average = "binary" if data.n_classes == 2 else "macro"
    ranking = probabilities[:, 1] if data.n_classes == 2 else probabilities
    return {
        "accuracy": metrics.accuracy_score(y, predicted),
        "precision": metrics.precision_score(y, predicted, average=average, zero_division=0),
        "recall": metrics.recall_score(y, predicted, average=average),
        "f1": metrics.f1_score(y, predicted, average=average),
        "roc_auc": metrics.roc_auc_score(y, ranking, multi_class="ovr"),
        "log_loss": metrics.log_loss(y, probabilities),
    }


@pytest.mark.parametrize("n_classes", [2, 3])
def test_leave_one_out_pools_every_class_score(n_classes):
    X, y = (part[150 - 50 * n_classes :: 5] for part in load_iris(return_X_y=True))
    data = table(X[:, :2], y - y.min(), n_classes)
    summary = last(studies.cross_validate(build_for(data), "f1", "all")).summary
    for name, expected in class_scores(data, "all").items():
        assert summary[f"validation.{name}"] == approx(expected, rel=1e-6)


def test_a_class_that_some_folds_lack_pools_the_scores_that_are_by_class():
    X, y = (part[:103] for part in load_iris(return_X_y=True))
    data = table(X, y, 3)
    result = last(studies.cross_validate(build_for(data), "accuracy"))
    expected = class_scores(data, 5)
    for name in ("precision", "recall", "f1", "roc_auc"):
        assert result.summary[f"validation.{name}"] == approx(expected[name], rel=1e-6)
    assert result.summary["validation.accuracy"] == column(result, "validation.accuracy").mean()
    assert "pooled" not in result.summary


def test_a_score_that_one_fold_lacks_is_pooled():
    y = np.r_[np.zeros(6), Y[6:]]
    build = build_for(table(X, y))
    result = last(studies.cross_validate(lambda v: replace(build(v), shuffle=False), "r2"))
    assert result.rows[0]["validation.r2"] is None
    expected = metrics.r2_score(y, cross_val_predict(Ridge(0.5), X, y, cv=5))
    assert result.summary["validation.r2"] == approx(expected)
    assert result.summary["validation.rmse"] == column(result, "validation.rmse").mean()


def test_grids_and_learning_curves_pool_too():
    build, alphas = build_for(table(X, Y)), [0.01, 0.5, 100]
    expected = [
        metrics.r2_score(Y, cross_val_predict(Ridge(alpha), X, Y, cv=LeaveOneOut()))
        for alpha in alphas
    ]
    curve = last(studies.validation_curve(build, {"alpha": alphas}, "r2", "all"))
    assert column(curve, "validation.r2") == approx(expected)
    assert curve.winner == {"alpha": alphas[np.argmax(expected)]}
    end = last(studies.learning_curve(build, "r2", "all", sizes=2)).rows[-1]
    assert end["validation.r2"] == approx(expected[1])
    assert "pooled" in last(studies.search(build, {"alpha": alphas}, "r2", "all")).message
