"""A row of frequency f fills f of the k places, and votes with its sample weight."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from support.trees import explanation, peer, restored, sample, task_of

from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.preprocessing.input_arrays import as_data
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem


def knn(X, y, n_classes, sample_weight=None, **keys):
    data, _ = as_data(X, y, task_of(n_classes), sample_weight)
    settings = resolve({"model": {"name": "knn", **keys}}, data.task, data.n_classes)
    run = Run(settings, make_problem(settings, data))
    run.finish()
    return run


def outputs(model, X, n_classes):
    return model.predict_proba(X) if n_classes else model.predict(X)


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("k", [1, 4, 70, 500])
@pytest.mark.parametrize("n_classes", [0, 3])
def test_whole_weights_equal_scikit_learn_on_repeated_rows(n_classes, k, weights):
    X, y = sample(n_classes, 150)
    times = np.random.default_rng(0).integers(1, 5, 50)
    rows, queries = (X[:50].repeat(times, axis=0), y[:50].repeat(times)), X[50:]
    run = knn(X[:50], y[:50], n_classes, times, k=k, weights=weights)
    expected = outputs(peer(run).fit(*rows), queries, n_classes)
    np.testing.assert_allclose(outputs(run.snapshot(), queries, n_classes), expected)
    repeated = knn(*rows, n_classes, k=k, weights=weights)
    assert run.steps == repeated.steps
    assert run.stepper.objective() == pytest.approx(repeated.stepper.objective())
    np.testing.assert_array_equal(
        restored(run).predict(queries).values, run.snapshot().predict_encoded(queries).values
    )


def test_a_light_row_fills_one_place_and_the_last_row_votes_in_part():
    run = knn([1, 2, 3, 4], [10, 20, 40, 80], 0, [0.5, 1.5, 4, 1], k=4)
    assert run.snapshot().predict([0]) == pytest.approx((0.5 * 10 + 1.5 * 20 + 1.5 * 40) / 3.5)
    assert "row 3 at d = 2:  40, weight 2.5" in explanation(run)


def test_class_weights_weigh_the_vote_and_fill_no_places():
    X, y = sample(3)
    kept = (y > 0) | (np.arange(len(y)) < 60)
    run = knn(X[kept], y[kept], 3, class_weight="balanced")
    votes = KNeighborsClassifier().fit(X[kept], y[kept]).predict_proba(X) / np.bincount(y[kept])
    expected = votes / votes.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(run.snapshot().predict_proba(X), expected)
    np.testing.assert_allclose(restored(run).predict(X).probabilities, expected)


@pytest.mark.parametrize("weight", [1e-30, 1 / 300, 1])
def test_equal_weights_up_to_one_change_nothing(weight):
    X, y = sample(0)
    weighted, plain = knn(X, y, 0, np.full(len(y), weight)), knn(X, y, 0)
    np.testing.assert_allclose(weighted.snapshot().predict(X), plain.snapshot().predict(X))
    assert weighted.stepper.objective() == pytest.approx(plain.stepper.objective())


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_weights_over_many_orders_of_magnitude_give_probabilities(weights):
    X, y = sample(3)
    sample_weight = 10 ** np.random.default_rng(0).uniform(-320, 30, len(y))
    run = knn(X, y, 3, sample_weight, weights=weights)
    np.testing.assert_allclose(run.snapshot().predict_proba(X + 0.1).sum(axis=1), 1)
    assert 0 <= run.stepper.objective() <= 1


def test_weights_that_each_fill_all_the_places_are_warned_of():
    X, y = sample(2)
    model = knn(X, y, 2, np.full(len(y), 1000)).snapshot()
    assert "nearest alone fills all k = 5 places" in model.warnings[0]
    assert (model.predict_encoded(X).values == y).all()
