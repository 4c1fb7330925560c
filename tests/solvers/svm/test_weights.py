"""A row of weight w has the bound C·w."""

import numpy as np
import pytest
from sklearn.svm import SVC
from support.svm import assert_optimal, fit_svm
from support.trees import peer, restored, sample

from fitscope.solvers.svm.config import KERNELS

TIGHT = {"tolerance": 1e-9}


def scores(model, X, n_classes):
    return model.decision_function(X) if n_classes else model.predict(X)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_sample_weights_match_scikit_learn(n_classes, kernel):
    X, y = sample(n_classes, 120)
    weights = np.random.default_rng(0).uniform(0.1, 4, len(y))
    run = fit_svm(X, y, n_classes, TIGHT, weights, kernel=kernel)
    expected = scores(peer(run).fit(X, y, sample_weight=weights), X, n_classes)
    np.testing.assert_allclose(scores(run.snapshot(), X, n_classes), expected, atol=2e-3)


@pytest.mark.parametrize("n_classes", [2, 3])
def test_balanced_classes_match_scikit_learn(n_classes):
    X, y = sample(n_classes)
    kept = (y > 0) | (np.arange(len(y)) < 60)
    run = fit_svm(X[kept], y[kept], n_classes, TIGHT, class_weight="balanced")
    expected = SVC(class_weight="balanced", tol=1e-9).fit(X[kept], y[kept]).decision_function(X)
    np.testing.assert_allclose(run.snapshot().decision_function(X), expected, atol=1e-4)


@pytest.mark.parametrize("C", [0.001, 0.03, 0.1, 10])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [0, 2])
def test_whole_weights_equal_repeated_rows_even_without_a_free_vector(n_classes, kernel, C):
    for seed in range(10):
        X, y = sample(n_classes, 20, seed)
        times = np.random.default_rng(seed).integers(1, 4, len(y))
        weighted = fit_svm(X, y, n_classes, TIGHT, times, kernel=kernel, C=C).snapshot()
        rows = X.repeat(times, axis=0), y.repeat(times)
        repeated = fit_svm(*rows, n_classes, TIGHT, kernel=kernel, C=C).snapshot()
        expected = scores(repeated, X, n_classes)
        np.testing.assert_allclose(scores(weighted, X, n_classes), expected, atol=1e-6)


@pytest.mark.parametrize(("low", "high"), [(-30, -29), (-12, 2), (-300, 0)])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [0, 2])
def test_weights_of_any_size_reach_the_optimum(n_classes, kernel, low, high):
    X, y = sample(n_classes, 150)
    weights = 10 ** np.random.default_rng(0).uniform(low, high, len(y))
    assert_optimal(fit_svm(X, y, n_classes, weights=weights, kernel=kernel), 1e-3)


@pytest.mark.parametrize("heavy", [0, 1])
def test_a_class_whose_bounds_underflow_is_never_predicted(heavy):
    X, y = sample(2, 40)
    model = fit_svm(X, y, weights=np.where(y == heavy, 1, 1e-320), C=1e-9).snapshot()
    assert (model.predict_encoded(X).values == heavy).all()
    assert np.isfinite(model.decision_function(X)).all()


def test_vectors_at_their_own_bound_are_counted_and_saved():
    X, y = sample(2, 150)
    weights = np.random.default_rng(0).uniform(0.1, 4, len(y))
    run = fit_svm(X, y, 2, TIGHT, weights, C=0.7)
    theirs = peer(run).fit(X, y, sample_weight=weights)
    at_bound = np.isclose(np.abs(theirs.dual_coef_[0]), 0.7 * weights[theirs.support_], 1e-12, 0)
    for model in (run.snapshot().predictor, restored(run)):
        support = model.support()
        assert support.multipliers.max() == support.box == 0.7
        assert set(support.rows[support.multipliers == 0.7]) == set(theirs.support_[at_bound])
        assert model.summary()["at_bound"] == at_bound.sum()
