"""The fitted SVM's scores, and its saved arrays."""

import pickle

import numpy as np
import pytest
from support.svm import fit_svm, mostly_zeros
from support.trees import peer, restored, sample

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.runtime import pausing
from fitscope.solvers.svm.config import KERNELS


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [0, 2])
def test_scores_match_scikit_learn(n_classes, kernel):
    X, y = sample(n_classes, 700)
    run = fit_svm(X[:150], y[:150], n_classes, {"tolerance": 1e-8}, kernel=kernel)
    ours, theirs = run.snapshot().predict_encoded(X), peer(run).fit(X[:150], y[:150])
    expected = theirs.decision_function(X) if n_classes else theirs.predict(X)
    np.testing.assert_allclose(ours.scores if n_classes else ours.values, expected, atol=1e-3)
    assert set(run.snapshot().predictor.support().rows) == set(theirs.support_)
    if kernel == "linear":
        np.testing.assert_allclose(run.snapshot().coefficients, theirs.coef_[0], atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [2, 3, 5])
def test_the_decision_function_is_scikit_learns(n_classes, kernel):
    X, y = sample(n_classes, 700)
    run = fit_svm(X[:150], y[:150], n_classes, {"tolerance": 1e-8}, kernel=kernel)
    expected = peer(run).fit(X[:150], y[:150]).decision_function(X)
    np.testing.assert_allclose(run.snapshot().decision_function(X), expected, atol=1e-3)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("n_features", "density"), [(100, 1), (100, 0.1), (400, 0.3)])
def test_wide_and_sparse_rows_score_as_in_scikit_learn(n_features, density, kernel):
    X = mostly_zeros(200, n_features, density)
    y = X[:, :40].reshape(-1, 4, 10).sum(axis=2).argmax(axis=1)
    run = fit_svm(X[:150], y[:150], 4, {"tolerance": 1e-8}, kernel=kernel)
    expected = peer(run).fit(X[:150], y[:150]).decision_function(X)
    np.testing.assert_allclose(run.snapshot().decision_function(X), expected, atol=1e-4)


def test_a_huge_row_is_far_from_every_sparse_vector():
    X = mostly_zeros(60, 40, 0.1)
    model = fit_svm(X, X[:, 0], 0).snapshot().predictor
    huge = np.repeat([[1e308], [-1e308], [1e200]], 40, axis=1)
    assert (model.predict(huge).values == model.intercepts[0]).all()


def test_predicting_in_short_calls_changes_no_bit(monkeypatch):
    X, y = sample(3, 600)
    model = fit_svm(X, y, 3).snapshot()
    expected = model.decision_function(X)
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 5000)
    assert (model.decision_function(X) == expected).all()


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("gamma", lambda array: -array),
        ("rows", lambda array: array - 10**6),
        ("vectors", lambda array: array[:, 1:]),
        ("multipliers", lambda array: array[1:]),
        ("multipliers", lambda array: array * np.nan),
        ("machines", lambda array: array + 1),
        ("machines", lambda array: array - 1),
        ("machines", lambda array: array * 1.0),
        ("intercepts", lambda array: array[1:]),
        ("slopes", lambda array: array.T),
        ("sample_weight", lambda array: array * 0),
        ("sample_weight", lambda array: array[1:]),
    ],
)
def test_damaged_arrays_are_refused(name, damage):
    run = fit_svm(*sample(3, 60), 3, weights=np.ones(60), kernel="linear")
    with pytest.raises(InputError, match="damaged"):
        restored(run, **{name: damage(run.snapshot().predictor.arrays()[name])})


def test_predicting_adds_nothing_to_a_pickle():
    X = np.random.default_rng(0).normal(size=(60, 3))
    model = fit(X, np.arange(60) % 3, task="classification", model="svm")
    before, predicted = pickle.dumps(model.predictor), model.predictor.predict(X).values
    assert len(pickle.dumps(model.predictor)) == len(before)
    np.testing.assert_array_equal(pickle.loads(before).predict(X).values, predicted)
