"""Every metric equals scikit-learn's on the same predictions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import metrics as theirs
from sklearn.dummy import DummyClassifier, DummyRegressor

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.evaluation import metrics

SEEDS = st.integers(0, 2**32 - 1)


def random_predictions(seed, n_classes, n_samples=40):
    """Every class occurs, and coarse probabilities make ties."""
    random = np.random.default_rng(seed)
    y = np.append(np.arange(n_classes), random.integers(n_classes, size=n_samples - n_classes))
    votes = random.integers(4, size=(n_samples, n_classes)) + np.eye(n_classes)[
        y
    ] * random.integers(1, 3)
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    return y.astype(float), Prediction(probabilities.argmax(axis=1).astype(float), probabilities)


@given(SEEDS, st.sampled_from([1e-6, 1, 1e9]))
def test_regression_scores(seed, scale):
    y, predicted = scale * np.random.default_rng(seed).standard_normal((2, 30))
    expected = {
        "mse": theirs.mean_squared_error(y, predicted),
        "rmse": theirs.root_mean_squared_error(y, predicted),
        "mae": theirs.mean_absolute_error(y, predicted),
        "r2": theirs.r2_score(y, predicted),
    }
    assert metrics.score(y, Prediction(predicted), 0) == approx(expected, rel=1e-12, abs=0)


@given(SEEDS, st.integers(2, 5))
def test_class_scores(seed, n_classes):
    y, prediction = random_predictions(seed, n_classes)
    values, probabilities = prediction.values, prediction.probabilities
    average = "binary" if n_classes == 2 else "macro"
    each = theirs.precision_recall_fscore_support(y, values, average=average, zero_division=0)
    found = metrics.score(y, prediction, n_classes)
    assert found.pop("confusion") == theirs.confusion_matrix(y, values).tolist()
    assert found == approx(
        {
            "accuracy": theirs.accuracy_score(y, values),
            **dict(zip(("precision", "recall", "f1"), each, strict=False)),
            "roc_auc": theirs.roc_auc_score(
                y, probabilities[:, 1] if n_classes == 2 else probabilities, multi_class="ovr"
            ),
            "log_loss": theirs.log_loss(y, probabilities),
        },
        rel=1e-12,
    )


@given(SEEDS)
def test_scores_of_each_class(seed):
    y, prediction = random_predictions(seed, 4, n_samples=8)
    found = metrics.per_class(metrics.confusion(y, prediction.values, 4))
    expected = theirs.precision_recall_fscore_support(y, prediction.values, zero_division=np.nan)
    table = np.array([list(row.values()) for row in found], dtype=float)
    np.testing.assert_allclose(table.T, expected)


@given(SEEDS)
def test_curves_and_their_areas(seed):
    y, prediction = random_predictions(seed, 2)
    scores = prediction.probabilities[:, 1]
    fpr, tpr, _ = theirs.roc_curve(y, scores, drop_intermediate=False)
    np.testing.assert_allclose(metrics.roc_curve(y == 1, scores), [fpr, tpr])
    precision, recall, _ = theirs.precision_recall_curve(y, scores)
    curve = metrics.precision_recall_curve(y == 1, scores)
    np.testing.assert_allclose(curve, [recall[::-1], precision[::-1]])
    area = theirs.average_precision_score(y, scores)
    assert metrics.average_precision(y == 1, scores) == approx(area)


def test_a_certain_mistake_has_the_same_finite_log_loss():
    y, probabilities = np.array([0.0, 1.0]), np.array([[0.0, 1.0], [0.0, 1.0]])
    found = metrics.score(y, Prediction(np.ones(2), probabilities), 2)
    assert found["log_loss"] == approx(theirs.log_loss(y, probabilities))


def test_an_undefined_score_is_none():
    assert metrics.score(np.ones(3), Prediction(np.arange(3.0)), 0)["r2"] is None
    found = metrics.score(np.zeros(3), Prediction(np.zeros(3), np.tile([0.8, 0.2], (3, 1))), 2)
    assert [found[name] for name in ("precision", "recall", "f1", "roc_auc")] == [None] * 4


@pytest.mark.parametrize("categories", [(), ("a", "b", "c")])
def test_the_baseline_is_a_dummy_model(categories):
    X, y = np.zeros((6, 1)), np.array([0.0, 2, 2, 2, 1, 1])
    baseline = metrics.baseline_prediction(Data(X, y, (Column("x"),), Column("y", categories)), 6)
    dummy = (DummyClassifier() if categories else DummyRegressor()).fit(X, y)
    np.testing.assert_allclose(baseline.values, dummy.predict(X))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_weighted_class_scores_are_scikit_learns(n_classes):
    random = np.random.default_rng(0)
    y, weights = random.integers(n_classes, size=80), random.lognormal(size=80)
    p = random.dirichlet(np.ones(n_classes), 80)
    predicted, keys = p.argmax(axis=1), {"sample_weight": weights}
    found = metrics.score(y * 1.0, Prediction(predicted * 1.0, p), n_classes, weights)
    average, ranked = ("binary", p[:, 1]) if n_classes == 2 else ("macro", p)
    assert found.pop("confusion") == approx(theirs.confusion_matrix(y, predicted, **keys))
    assert found == approx(
        {
            "accuracy": theirs.accuracy_score(y, predicted, **keys),
            "precision": theirs.precision_score(y, predicted, average=average, **keys),
            "recall": theirs.recall_score(y, predicted, average=average, **keys),
            "f1": theirs.f1_score(y, predicted, average=average, **keys),
            "roc_auc": theirs.roc_auc_score(y, ranked, multi_class="ovr", **keys),
            "log_loss": theirs.log_loss(y, p, **keys),
        }
    )
    assert metrics.average_precision(y == 1, p[:, 1], weights) == approx(
        theirs.average_precision_score(y == 1, p[:, 1], **keys)
    )


def test_weighted_regression_scores_are_scikit_learns():
    y, predicted, weights = np.random.default_rng(0).lognormal(size=(3, 50))
    found, keys = metrics.score(y, Prediction(predicted), 0, weights), {"sample_weight": weights}
    assert found["mse"] == approx(theirs.mean_squared_error(y, predicted, **keys))
    assert found["mae"] == approx(theirs.mean_absolute_error(y, predicted, **keys))
    assert found["r2"] == approx(theirs.r2_score(y, predicted, **keys))
