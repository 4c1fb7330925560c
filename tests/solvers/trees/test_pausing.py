import math

import numpy as np
import pytest
from support.trees import explanation, mixed, restored, start, task_of

from fitscope.solvers.runtime import pausing
from fitscope.solvers.trees import stepper as tree_stepper


@pytest.mark.parametrize(
    ("n_classes", "criterion"), [(0, "gini"), (2, "gini"), (3, "gini"), (3, "entropy")]
)
def test_before_its_set_up_a_tree_is_the_same_single_leaf(n_classes, criterion):
    X, y = mixed(n_classes)
    weights = np.linspace(0.5, 2, len(y))
    run = start(X, y, task_of(n_classes), weights, name="tree", criterion=criterion)
    expected, run.stepper = run.stepper.snapshot().node(0), run.settings.start(run.problem)
    for root in (run.stepper.snapshot().node(0), restored(run).node(0)):
        assert root.split is None
        assert [root.rows, root.impurity, root.value, *root.counts] == pytest.approx(
            [expected.rows, expected.impurity, expected.value, *expected.counts]
        )
    assert run.stepper.candidates(0) == []
    assert "gain" in explanation(run)


@pytest.mark.parametrize("keys", [{"pruning": 0.01}, {"max_leaves": 11}, {"bins": 8}], ids=str)
def test_looking_during_every_split_changes_nothing(keys, monkeypatch):
    run = start(*mixed(2, 120), "classification", name="tree", **keys)
    expected = {0: run.stepper.explain()}
    while not run.ending:
        run.advance(1)
        expected[run.steps] = run.stepper.explain()

    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 20)
    monkeypatch.setattr(pausing, "POLL_SECONDS", 0)
    stepper = run.settings.start(run.problem)
    while not stepper.ending:
        stepper.advance_until(1000, -math.inf)
        assert stepper.explain() == expected[stepper.steps]
    assert stepper.ending == run.ending


def test_the_explanation_of_a_huge_node_does_not_search_it_again(monkeypatch):
    run = start(*mixed(2), "classification", name="tree")
    run.advance(1)
    assert "other features" in explanation(run)
    monkeypatch.setattr(tree_stepper, "MAX_COMPARED_OPERATIONS", 0)
    assert "other features" not in explanation(run)
