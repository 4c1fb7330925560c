"""What every ensemble must do."""

import pickle

import numpy as np
import pytest
from support.trees import explanation, mixed, peer, restored, sample, start, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.trees import builder

OF_TREES = ("bagging", "forest", "adaboost", "gradient-boosting")
CASES = [
    (name, classes)
    for name in ("voting", *OF_TREES)
    for classes in (0, 2, 3)
    if classes or name != "adaboost"
]


def small(name, X, y, classes, **keys):
    size = {} if name == "voting" else {"members": 6}
    return start(X, y, task_of(classes), name=name, **size, **keys)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_held_out_scores_match_scikit_learn(name, classes):
    X, y = sample(classes, 2400)
    run = start(X[:400], y[:400], task_of(classes), name=name)
    guesses = run.finish().on_rows(X[400:]).values
    ours = (
        np.mean(guesses == y[400:])
        if classes
        else 1 - np.mean((guesses - y[400:]) ** 2) / y[400:].var()
    )
    assert ours == pytest.approx(peer(run).fit(X[:400], y[:400]).score(X[400:], y[400:]), abs=0.02)


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_stepping_extending_and_saving_change_nothing(name, classes):
    run = small(name, *mixed(classes, 120), classes)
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
    assert (empty.extend(design, running).values == at_first.values).all()
    assert len(whole.predict(design[:0]).values) == 0
    assert len(whole.member(len(whole.members()) - 1).predict(design).values) == len(design)


@pytest.mark.parametrize("name", OF_TREES)
@pytest.mark.parametrize("classes", [2, 3])
def test_the_number_of_threads_changes_nothing(name, classes, monkeypatch):
    X, y = sample(classes, 5000)
    monkeypatch.setattr(builder, "WORTH_THREADS", 0)
    results = []
    for threads in ("1", "3"):
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        run = small(name, X, y, classes, bins=64, max_depth=5)
        results.append(run.finish().on_rows(X).probabilities)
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
def test_large_data_is_binned_in_plain_sight(name):
    X, y = sample(2, 10_000)
    assert small(name, X, y, 2, max_depth=2).finish().predictor.summary()["bins"] == 256
    assert "bins" not in small(name, X, y, 2, max_depth=2, bins="none").finish().predictor.summary()


@pytest.mark.parametrize("name", ["voting", *OF_TREES])
def test_a_damaged_ensemble_is_refused(name):
    run = small(name, *sample(2, 60), 2)
    says = run.finish().predictor.says
    for damage in ({"says": -says}, {"says": np.append(says, 1)}, {"prior": np.ones(5)}):
        with pytest.raises(InputError, match="damaged"):
            restored(run, **damage)
