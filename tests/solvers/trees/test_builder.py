from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.trees import mixed, sample, start, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.data import Column
from fitscope.solvers.trees import builder
from fitscope.solvers.trees.columns import index_columns


def tree_of(X, y, classes, **keys):
    run = start(X, y, task_of(classes), name="tree", **keys)
    return run.finish().predictor, run.problem.design


@given(
    st.integers(0, 10**6),
    st.sampled_from([0, 2, 4]),
    st.fixed_dictionaries(
        {
            "min_leaf": st.integers(1, 8),
            "max_depth": st.integers(1, 9),
            "max_leaves": st.integers(2, 40),
            "criterion": st.sampled_from(["gini", "entropy"]),
            "categories": st.sampled_from(["each", "two-way"]),
            "bins": st.sampled_from(["none", 2, 5, 64]),
        }
    ),
)
def test_every_tree_keeps_its_limits_and_its_books(seed, classes, keys):
    tree, design = tree_of(*mixed(classes, 80, seed), classes, **keys)
    assert 2 <= tree.leaves <= keys["max_leaves"]
    assert tree.depth <= keys["max_depth"]

    def check(index, rows):
        node = tree.node(index)
        assert node.rows == len(rows) >= keys["min_leaf"]
        if not node.split:
            assert (tree.predict(rows).values == node.value).all()
            return
        values, children = rows[:, node.split.term], [tree.node(i) for i in node.children]
        after = sum(child.rows * child.impurity for child in children) / node.rows
        assert node.split.gain == pytest.approx(node.impurity - after, abs=1e-9)
        sides = [np.isin(values, codes) for codes in node.split.branches]
        sides = sides or [values <= node.split.threshold, values > node.split.threshold]
        for child, side in zip(node.children, sides, strict=True):
            check(child, rows[side])

    check(0, design)


@pytest.mark.parametrize("classes", [0, 2])
def test_two_groups_of_categories_are_the_best_possible(classes):
    X, y = mixed(classes)
    tree, design = tree_of(X[:, 1:2], y, classes, categories="two-way", max_depth=1)
    groups = (
        np.array([*marks, True])[design[:, 0].astype(int)]
        for marks in product([False, True], repeat=6)
    )
    least = min(y[g].var() * g.mean() + y[~g].var() * (~g).mean() for g in groups if not g.all())
    assert tree.impurity() == pytest.approx(least * (2 if classes else 1))


def test_a_category_that_a_node_never_saw_takes_its_largest_branch():
    X = [[0, "a"], [0, "b"], [0, "b"], [1, "a"], [1, "b"], [1, "c"]]
    model = fit(X, [0, 1, 1, 9, 9, 9], task="regression", model="tree")
    assert model.predict([[0, "c"]]).tolist() == [1]
    with pytest.warns(UserWarning, match="never saw"):
        assert model.predict([[0, "z"]]).tolist() == [1]


def test_many_splits_on_many_categories_find_room():
    random = np.random.default_rng(0)
    X, y = np.array([[f"k{i}"] for i in range(400)]), random.normal(size=400)
    tree, design = tree_of(X, y, 0, categories="two-way")
    assert len(tree.routes) > 2 * len(y)
    assert (tree.predict(design).values == y).all()


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_bins_are_exact_while_the_values_are_few(classes):
    X, y = sample(classes, 3000)
    X = X.round(1)
    (exact, _), (binned, _) = (tree_of(X, y, classes, bins=b, min_leaf=9) for b in ("none", 256))
    np.testing.assert_allclose(binned.predict(X + 0.03).values, exact.predict(X + 0.03).values)
    assert binned.summary() == {**exact.summary(), "bins": 256}


@pytest.mark.parametrize("bins", [2, 7, 256])
def test_bins_are_ordered_and_about_equal(bins):
    x = np.random.default_rng(0).lognormal(size=(60_000, 1))
    columns = index_columns(x, [Column("x")], bins)
    codes = columns.codes[0]
    assert (columns.lowest[codes] <= x).all() and (x <= columns.highest[codes]).all()
    assert (columns.highest[:-1] < columns.lowest[1:]).all()
    np.testing.assert_allclose(np.bincount(codes), len(x) / bins, rtol=0.35)


def test_a_rare_value_keeps_its_own_bin():
    x = np.repeat([0.0, 1.0, 2.0], [1001, 1, 1000])[:, None]
    assert index_columns(x, [Column("x")], 4).highest[:3, 0].tolist() == [0, 1, 2]


@pytest.mark.parametrize("bins", ["none", 32])
@pytest.mark.parametrize("categories", ["each", "two-way"])
def test_growing_on_two_cores_gives_the_same_trees(monkeypatch, bins, categories):
    X, y = mixed(0, 3000)
    keys = {"members": 4, "max_depth": 6, "min_leaf": 5, "bins": bins, "categories": categories}
    alone = start(X, y, "regression", name="gradient-boosting", **keys)
    monkeypatch.setattr(builder, "WORTH_THREADS", 0)
    ours, theirs = (run.finish().on_design(run.problem.design) for run in (alone.replay(), alone))
    np.testing.assert_allclose(ours.values, theirs.values, atol=1e-12)
