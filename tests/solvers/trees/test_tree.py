import csv
from importlib.resources import files

import numpy as np
import pytest
from support.trees import explanation, mixed, peer, restored, sample, start, task_of

from fitscope.solvers import fit, train
from fitscope.solvers.common.errors import InputError


def grown(X, y, task="classification", **keys):
    run = start(X, y, task, name="tree", **keys)
    return run, run.finish().predictor


def nodes_of(tree):
    return [tree.node(index) for index in range(len(tree.nodes))]


def tennis():
    _, *rows = csv.reader(
        (files("fitscope.presets.data.datasets") / "tennis.csv").read_text().splitlines()
    )
    return [row[:-1] for row in rows], [row[-1] for row in rows]


@pytest.mark.parametrize(
    "keys",
    [{"max_depth": 3}, {"min_leaf": 12}, {"max_leaves": 9}, {"pruning": 0.01, "min_leaf": 4}],
    ids=str,
)
@pytest.mark.parametrize(
    ("n_classes", "criterion"),
    [(0, "gini"), (2, "gini"), (2, "entropy"), (3, "gini"), (5, "entropy")],
)
def test_it_agrees_with_scikit_learn(n_classes, criterion, keys):
    X, y = sample(n_classes)
    # No two gains tie, and sums are exact: rounding makes scikit-learn split pure nodes.
    weights = np.random.default_rng(0).integers(2**19, 2**21, len(y)) / 2**20
    run, tree = grown(X, y, task_of(n_classes), weights=weights, criterion=criterion, **keys)
    theirs, ours = peer(run).fit(X, y, sample_weight=weights), tree.predict(X)
    assert tree.summary() == {"leaves": theirs.get_n_leaves(), "depth": theirs.get_depth()}
    np.testing.assert_allclose(ours.values, theirs.predict(X))
    if n_classes:
        np.testing.assert_allclose(ours.probabilities, theirs.predict_proba(X), atol=1e-12)
    assert tree.node(0).split.threshold == pytest.approx(theirs.tree_.threshold[0])
    assert tree.node(0).impurity == pytest.approx(theirs.tree_.impurity[0])


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_importances_and_new_rows_agree_with_scikit_learn(n_classes):
    X, y = sample(n_classes, 600)
    run, tree = grown(X[:400], y[:400], task_of(n_classes), max_depth=3, min_leaf=15)
    theirs = peer(run).fit(X[:400], y[:400])
    np.testing.assert_allclose(tree.importances(), theirs.feature_importances_, atol=1e-12)
    np.testing.assert_allclose(tree.predict(X[400:]).values, theirs.predict(X[400:]))


def test_play_tennis():
    run, tree = grown(*tennis(), criterion="entropy")
    assert tree.node(0).impurity == pytest.approx(0.9403, abs=5e-5)
    candidates = run.stepper.candidates(0)
    assert [split.term for split in candidates] == [0, 2, 3, 1]
    gains = [split.gain for split in candidates]
    assert gains == pytest.approx([0.2467, 0.1518, 0.0481, 0.0292], abs=5e-5)
    assert tree.node(0).split.branches == ((0,), (1,), (2,))
    assert tree.summary() == {"leaves": 5, "depth": 2}


def test_a_split_is_explained_with_its_entropies():
    run = start(*tennis(), "classification", name="tree", criterion="entropy")
    assert "log₂" in explanation(run)
    run.advance(1)
    assert "gain = 0.9403 − (4/14·0 + 5/14·0.971 + 5/14·0.971) = 0.2467" in explanation(run)
    assert "x3: gain 0.1518" in explanation(run)


@pytest.mark.parametrize("bins", ["none", 256])
@pytest.mark.parametrize(
    "x",
    [
        (1.0000000000000002, 1.0000000000000004),
        (1e308, 1.7e308),
        (-1.7e308, 1.7e308),
        (1700000000, 1700000001),
        (1e-9, 2e-9),
        (0.0, 5e-324),
    ],
)
def test_distinct_values_stay_distinct(x, bins):
    model = fit(x, [0, 1], task="classification", model={"name": "tree", "bins": bins})
    assert model.predict(x).tolist() == [0, 1]
    assert [node.rows for node in nodes_of(model.predictor)] == [2, 1, 1]


def test_ties_go_to_the_first_feature_and_the_lowest_threshold():
    x = np.arange(4.0)
    split = grown(np.column_stack([x, -x, x]), [0, 1, 1, 0])[1].node(0).split
    assert (split.term, split.threshold) == (0, 0.5)


def test_xor_is_solved_though_its_first_split_gains_nothing():
    X, y = np.array([[0.0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    assert grown(X, y)[1].predict(X).values.tolist() == y


def test_rows_with_the_same_features_stay_together():
    run, tree = grown([1, 1, 1, 1], [0, 0, 0, 1])
    assert tree.predict(np.ones((1, 1))).probabilities.tolist() == [[0.75, 0.25]]
    assert "same features" in run.ending.message
    assert tree.importances() is None


def test_the_best_split_is_made_first():
    X, y = sample(0)
    steps = list(
        train(X, y, task="regression", model="tree", optimizer="greedy", stop={"max_steps": 8})
    )
    for leaves, model in enumerate(steps, 2):
        theirs = peer(start(X, y, "regression", name="tree", max_leaves=leaves)).fit(X, y)
        np.testing.assert_allclose(model.predict(X), theirs.predict(X))
        assert model.objective == pytest.approx(np.mean((model.predict(X) - y) ** 2))


def test_a_large_offset_in_the_target_costs_no_digits():
    X, y = sample(0)
    plain, shifted = (grown(X, y + offset, "regression", max_depth=4)[1] for offset in (0, 1.7e9))
    np.testing.assert_allclose(
        shifted.predict(X).values - 1.7e9, plain.predict(X).values, atol=1e-4
    )
    assert shifted.impurity() == pytest.approx(plain.impurity(), rel=1e-5)


def test_a_target_too_large_to_square_is_refused():
    with pytest.raises(InputError, match="larger units"):
        grown([1, 2], [0, 1e200], "regression")


def test_whole_weights_equal_repeated_rows():
    X, y = sample(3)
    copies = np.random.default_rng(0).integers(0, 4, len(y))
    weighted = grown(X, y, weights=copies.astype(float))[1]
    repeated = grown(X.repeat(copies, axis=0), y.repeat(copies))[1]
    assert nodes_of(weighted) == nodes_of(repeated)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize(
    "keys", [{}, {"categories": "two-way"}, {"bins": 16}, {"pruning": 0.01}], ids=str
)
def test_chunks_and_saving_change_nothing(n_classes, keys):
    X, y = mixed(n_classes)
    run, whole = grown(X, y, task_of(n_classes), **keys)
    stepped = run.replay()
    first = stepped.snapshot().predictor
    while not stepped.ending:
        stepped.advance(1)
    assert stepped.steps == run.steps
    assert nodes_of(stepped.snapshot().predictor) == nodes_of(whole) == nodes_of(restored(run))
    assert first.n_leaves == 1
    assert explanation(run)
    for index, node in list(enumerate(nodes_of(whole)))[:8]:
        if node.split:
            assert run.stepper.candidates(index)[0].gain == pytest.approx(node.split.gain)


@pytest.mark.parametrize(
    "damage",
    [
        {"child": lambda a: a * 0},
        {"child": lambda a: a + 1},
        {"term": lambda a: a + 3},
        {"branches": lambda a: a[::-1]},
        {"routes": lambda a: a * 0},
        {"route": lambda a: a + 10**6},
        {"fallback": lambda a: a + 9},
        {"table": lambda a: a + 9},
        {"value": lambda a: a + 2},
        {"tallies": lambda a: a[:, :2]},
        {"tallies": lambda a: a * 0},
    ],
)
def test_a_damaged_tree_is_refused(damage):
    run, tree = grown(*mixed(2))
    with pytest.raises(InputError, match="damaged"):
        restored(run, **{name: change(tree.arrays()[name]) for name, change in damage.items()})
