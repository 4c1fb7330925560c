import math
import threading

import numpy as np
import pytest
from support.trees import explanation, restored, sample, start, task_of

from fitscope.solvers.runtime import pausing
from fitscope.solvers.training.loop import Run
from fitscope.solvers.trees.builder import TreeBuilder

ENDLESS = {"name": "logistic", "optimizer": "sgd", "stop": {"max_steps": 10**9, "tolerance": 0}}
NAMES = ["voting", "bagging", "forest", "adaboost", "gradient-boosting"]


@pytest.mark.parametrize(
    "keys",
    [
        {"name": "voting", "voters": [ENDLESS]},
        {"name": "bagging", "base": ENDLESS},
        {"name": "adaboost", "base": ENDLESS},
        {"name": "voting", "voters": [{"name": "bagging", "base": ENDLESS}]},
    ],
    ids=["voting", "bagging", "adaboost", "nested"],
)
def test_a_time_limit_ends_a_member_that_never_would(keys):
    X, y = sample(2)
    started = start(X, y, "classification", **keys)
    started.settings.stop["seconds"] = 0.05
    model = Run(started.settings, started.problem).finish()
    assert (model.status, model.steps) == ("time-limit", 0)
    np.testing.assert_allclose(model.predict_proba(X[:1]), [np.bincount(y) / len(y)])


@pytest.mark.parametrize(
    ("name", "n_classes"), [(n, k) for n in NAMES for k in (0, 2, 3) if k or n != "adaboost"]
)
def test_stopped_before_its_set_up_it_predicts_the_prior(name, n_classes):
    X, y = sample(n_classes)
    run = start(X, y, task_of(n_classes), name=name)
    run.stepper = run.settings.start(run.problem)
    run.interrupt()
    assert math.isfinite(run.snapshot().objective) and explanation(run)
    for predictor in (run.snapshot().predictor, restored(run)):
        prediction = predictor.predict(X[:1])
        if n_classes:
            np.testing.assert_allclose(prediction.probabilities, [np.bincount(y) / len(y)])
        else:
            np.testing.assert_allclose(prediction.values, y.mean())


@pytest.mark.parametrize(
    "keys",
    [
        {"name": "forest"},
        {"name": "adaboost", "max_depth": 4},
        {"name": "gradient-boosting", "bins": 32},
        {"name": "bagging", "base": "knn"},
        {"name": "adaboost", "base": "knn"},
        {"name": "adaboost", "base": "naive-bayes"},
    ],
    ids=str,
)
def test_members_trained_in_the_background_are_the_same(keys, monkeypatch):
    X, y = sample(3, 2100)
    run = start(X, y, "classification", members=3, **keys)
    expected = run.finish()
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 20_000)
    paused = run.replay()
    while not paused.ending:
        paused.advance(seconds=0)
        paused.snapshot()
    assert paused.snapshot().objective == expected.objective
    np.testing.assert_array_equal(paused.snapshot().predict_proba(X), expected.predict_proba(X))


def test_a_cancelled_tree_stops_growing(monkeypatch):
    run = start(*sample(0, 20_000), "regression", name="forest", members=1)
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 20)
    monkeypatch.setattr(pausing, "POLL_SECONDS", 0)
    finished = []
    monkeypatch.setattr(TreeBuilder, "tree", finished.append)
    stepper = run.settings.start(run.problem)
    stepper.advance(0)
    assert stepper.advance_until(1, -math.inf)
    stepper.cancel()
    for thread in threading.enumerate():
        if thread.name == pausing.THREAD_NAME:
            thread.join()
    assert not finished
