"""What every ensemble must do."""

import pickle

import numpy as np
import pytest
from sklearn.ensemble import RandomForestRegressor
from support.trees import explanation, mixed, peer, restored, sample, start, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.trees import builder, parallel_subtrees

OF_TREES = ("bagging", "forest", "adaboost", "gradient-boosting")
CASES = [
    (name, n_classes)
    for name in ("voting", *OF_TREES)
    for n_classes in (0, 2, 3)
    if n_classes or name != "adaboost"
]


def small(name, X, y, n_classes, **keys):
    size = {} if name == "voting" else {"members": 6}
    return start(X, y, task_of(n_classes), name=name, **size, **keys)


@pytest.mark.parametrize(("name", "n_classes"), CASES)
def test_held_out_scores_match_scikit_learn(name, n_classes):
    X, y = sample(n_classes, 2400)
    run = start(X[:400], y[:400], task_of(n_classes), name=name)
    predicted = run.finish().predict_encoded(X[400:]).values
    ours = (
        np.mean(predicted == y[400:])
        if n_classes
        else 1 - np.mean((predicted - y[400:]) ** 2) / y[400:].var()
    )
    assert ours == pytest.approx(peer(run).fit(X[:400], y[:400]).score(X[400:], y[400:]), abs=0.02)


@pytest.mark.parametrize(("name", "n_classes"), CASES)
def test_stepping_extending_and_saving_change_nothing(name, n_classes):
    run = small(name, *mixed(n_classes, 120), n_classes)
    design, stepped = run.problem.design, run.replay()
    whole = run.finish().predictor
    expected = whole.predict(design)

    empty = stepped.snapshot().predictor
    at_first = running = empty.predict(design)
    assert empty.importances() is None and np.isfinite(stepped.stepper.objective())
    assert (restored(stepped).predict(design).values == at_first.values).all()
    while not stepped.ending:
        assert explanation(stepped)
        stepped.advance(1)
        running = stepped.snapshot().predictor.extend(design, running)
    assert stepped.steps == whole.summary()["members"]
    assert stepped.stepper.objective() == run.stepper.objective()

    copies = restored(run), pickle.loads(pickle.dumps(whole))
    for prediction in (running, *(copy.predict(design) for copy in copies)):
        np.testing.assert_array_equal(prediction.values, expected.values)
        np.testing.assert_array_equal(prediction.probabilities, expected.probabilities)
    assert copies[0].summary() == whole.summary()
    np.testing.assert_array_equal(copies[0].importances(), whole.importances())
    assert (empty.extend(design, running).values == at_first.values).all()
    assert len(whole.predict(design[:0]).values) == 0
    assert len(whole.member(len(whole.members()) - 1).predict(design).values) == len(design)


@pytest.mark.parametrize("name", OF_TREES)
@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_number_of_threads_changes_nothing(name, n_classes, monkeypatch):
    X, y = sample(n_classes, 5000)
    monkeypatch.setattr(builder, "THREADS_THRESHOLD", 0)
    monkeypatch.setattr(parallel_subtrees, "MIN_CELLS", 0)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        run = small(name, X, y, n_classes, bins=64, max_depth=5)
        results.append(run.finish().predict_encoded(X).probabilities)
    np.testing.assert_array_equal(*results)


@pytest.mark.parametrize("name", OF_TREES)
def test_tree_keys_work_on_the_ensemble_itself(name):
    X, y = sample(2)
    keys = {"name": name, "members": 3, "max_depth": 2, "min_leaf": 30}
    model = fit(X, y, task="classification", model=keys, optimizer="greedy")
    assert len(model.predictor.members()) == 3
    tree = model.predictor.member(0)
    assert tree.depth == 2
    assert min(tree.node(index).rows for index in range(len(tree.nodes))) >= 30
    assert model.predictor.importances().sum() == pytest.approx(1)


@pytest.mark.parametrize("name", OF_TREES[:3])
def test_the_criterion_reaches_the_trees(name):
    tree = small(name, *sample(2), 2, criterion="entropy").finish().predictor.member(0)
    assert tree.node(0).impurity == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("name", ["forest", "gradient-boosting"])
def test_large_data_is_binned_and_the_summary_says_so(name):
    X, y = sample(2, 10_000)
    assert small(name, X, y, 2, max_depth=2).finish().predictor.summary()["bins"] == 256
    assert "bins" not in small(name, X, y, 2, max_depth=2, bins="none").finish().predictor.summary()


@pytest.mark.parametrize("name", ["voting", *OF_TREES])
def test_a_damaged_ensemble_is_refused(name):
    run = small(name, *sample(2, 60), 2)
    weights = run.finish().predictor.estimator_weights
    for damage in ({"says": -weights}, {"says": np.append(weights, 1)}, {"prior": np.ones(5)}):
        with pytest.raises(InputError, match="damaged"):
            restored(run, **damage)


@pytest.mark.parametrize("name", ["forest", "bagging"])
def test_importances_are_the_mean_of_the_trees_as_in_scikit_learn(name):
    X, y = sample(0, 1000)
    model = fit(X, y, task="regression", model={"name": name, "members": 60})
    theirs = RandomForestRegressor(60, random_state=0).fit(X, y)
    np.testing.assert_allclose(model.importances, theirs.feature_importances_, atol=0.015)
    each = [model.predictor.member(j).importances() for j in range(60)]
    np.testing.assert_allclose(model.importances, np.mean(each, axis=0))


def test_trees_whose_samples_lack_a_class_still_give_importances():
    X, y = np.c_[[0.0, 1, 2, 3, 9], np.zeros(5)], [0, 0, 1, 1, 2]
    keys = {"name": "bagging", "base": {"name": "tree", "class_weight": "balanced"}}
    assert fit(X, y, task="classification", model=keys).importances.tolist() == [1, 0]
