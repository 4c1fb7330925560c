"""Sorted rows, exact bins, modes and subtracted histograms must all find the same splits."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from support.trees import start, task_of, untidy

from fitscope.solvers import fit
from fitscope.solvers.trees import builder, presort

TARGETS = [(0, {}), (2, {}), (3, {}), (30, {})] + [(k, {"criterion": "entropy"}) for k in (2, 9)]


def trees_of(X, y, n_classes, weights=None, **keys):
    predictor = start(X, y, task_of(n_classes), weights, **keys).finish().predictor
    return getattr(predictor, "estimators", [predictor])


def assert_same(trees, others):
    for tree, other in zip(trees, others, strict=True):
        for field in ("feature", "threshold", "first_child"):
            np.testing.assert_array_equal(tree.nodes[field], other.nodes[field])
        for field in ("value", "impurity", "gain"):
            np.testing.assert_allclose(tree.nodes[field], other.nodes[field], 1e-9, 1e-12)


@pytest.mark.filterwarnings("ignore:The number of unique classes")
@pytest.mark.parametrize(("n_classes", "keys"), TARGETS)
@pytest.mark.parametrize("min_leaf", [1, 12])
def test_each_split_gains_as_much_as_scikit_learns_best(n_classes, keys, min_leaf):
    X, y = untidy(n_classes)
    weights = np.random.default_rng(0).lognormal(size=len(y))
    (tree,) = trees_of(X, y, n_classes, weights, name="tree", min_leaf=min_leaf, **keys)
    stump = DecisionTreeClassifier if n_classes else DecisionTreeRegressor
    rows_at = {0: np.arange(len(y))}
    for index in range(40):
        node, rows = tree.node(index), rows_at[index]
        if not node.split:
            continue
        best = stump(max_depth=1, min_samples_leaf=min_leaf, **keys)
        best = best.fit(X[rows], y[rows], weights[rows]).tree_
        costs = best.impurity * best.weighted_n_node_samples / weights[rows].sum()
        assert node.impurity == pytest.approx(costs[0])
        assert node.split.gain == pytest.approx(costs[0] - costs[1:].sum())
        is_left = X[rows, node.split.term] <= node.split.threshold
        rows_at |= zip(node.children, (rows[is_left], rows[~is_left]), strict=True)


@pytest.mark.parametrize(("n_classes", "keys"), TARGETS)
@pytest.mark.parametrize("model", [{"name": "forest", "max_features": 2}, {"name": "bagging"}])
def test_codes_give_the_trees_of_sorted_rows(monkeypatch, n_classes, keys, model):
    X, y = untidy(n_classes, seed=1)
    coded = trees_of(X, y, n_classes, members=2, **model, **keys)
    monkeypatch.setattr(presort, "LARGE_DESIGN", X.size + 1)
    assert_same(coded, trees_of(X, y, n_classes, members=2, **model, **keys))


@pytest.mark.parametrize("n_classes", [0, 2, 6])
@pytest.mark.parametrize("categories", ["each", "two-way"])
def test_a_common_category_changes_no_tree(monkeypatch, n_classes, categories):
    X, y = untidy(n_classes, seed=2)
    X = [[*row[:7], *(f"c{value}" for value in row[7:])] for row in (X.round() + 0).tolist()]
    keys = {"name": "forest", "members": 2, "max_features": "all", "categories": categories}
    coded = trees_of(X, y, n_classes, **keys)
    monkeypatch.setattr(presort, "LARGE_DESIGN", 10**6)
    assert_same(coded, trees_of(X, y, n_classes, **keys))


@pytest.mark.parametrize("n_classes", [0, 3])
def test_a_common_category_of_almost_no_weight_keeps_its_branch(n_classes):
    for seed in range(6):
        random = np.random.default_rng(seed)
        codes = random.choice(4, 4000, p=[0.7, 0.1, 0.1, 0.1])
        X = [[f"c{code}", *random.normal(size=2)] for code in codes]
        weights = random.random(len(X)) * np.array([1e-20, 1, 1, 1])[codes]
        (tree,) = trees_of(X, codes % 3, n_classes, weights, name="tree", max_depth=1)
        assert tree.node(0).split.branches == ((0,), (1,), (2,), (3,))


def test_exhausted_features_are_passed_down_beyond_the_first_64(monkeypatch):
    random = np.random.default_rng(0)
    X = 1.0 * (random.random((800, 150)) < random.random(150) ** 2 / 2)
    y = X @ random.normal(size=150)
    keys = {"name": "gradient-boosting", "members": 3, "max_depth": 7, "min_leaf": 10}
    coded = trees_of(X, y, 0, **keys)
    monkeypatch.setattr(presort, "LARGE_DESIGN", X.size + 1)
    assert_same(coded, trees_of(X, y, 0, **keys))


@pytest.mark.parametrize("extreme", ["target", "weight"])
def test_subtracting_extreme_rows_costs_the_others_no_digits(extreme):
    X, y = untidy(0, 4000)
    X, weights, is_extreme = X[:, 2:9].copy(), np.ones(len(y)), np.arange(len(y)) < 5
    X[:, 0] = is_extreme
    y[is_extreme] = 1e13 if extreme == "target" else 1e3
    weights[is_extreme] = 1 if extreme == "target" else 1e12
    rest = ~is_extreme
    whole, without = (
        fit(X[rows], y[rows], task="regression", sample_weight=weights[rows], model=model)
        for rows, model in [
            (slice(None), {"name": "tree", "max_depth": 5}),
            (rest, {"name": "tree", "max_depth": 4}),
        ]
    )
    np.testing.assert_allclose(whole.predict(X[rest]), without.predict(X[rest]), atol=1e-12)


def test_a_large_child_with_one_target_is_a_leaf():
    x = np.arange(5000.0)
    (tree,) = trees_of(x[:, None], np.where(x < 100, 0.7, 0.1), 0, name="tree")
    assert [tree.node(leaf).value for leaf in (1, 2)] == [0.7, 0.1]
    assert (tree.n_leaves, tree.impurity()) == (2, 0)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_two_threads_find_the_same_stumps(monkeypatch, n_classes):
    X, y = untidy(n_classes, 300)
    X = np.hstack([X, X])  # every split ties with one in the other half
    X[:, 0] = 0
    alone = trees_of(X, y, n_classes, name="adaboost", members=15)
    monkeypatch.setattr(builder, "THREADS_THRESHOLD", 0)
    shared = trees_of(X, y, n_classes, name="adaboost", members=15)
    assert_same(alone, shared)
    assert {tree.node(0).split.term >= 12 for tree in shared} == {False, True}
