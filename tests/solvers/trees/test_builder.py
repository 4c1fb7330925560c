from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.trees import mixed, sample, start, task_of

from fitscope.solvers import fit
from fitscope.solvers.trees import builder, parallel_subtrees


def tree_of(X, y, n_classes, **keys):
    run = start(X, y, task_of(n_classes), name="tree", **keys)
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
def test_every_tree_keeps_its_limits_and_consistent_nodes(seed, n_classes, keys):
    tree, design = tree_of(*mixed(n_classes, 80, seed), n_classes, **keys)
    assert 2 <= tree.n_leaves <= keys["max_leaves"]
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


@pytest.mark.parametrize("n_classes", [0, 2])
def test_two_groups_of_categories_are_the_best_possible(n_classes):
    X, y = mixed(n_classes)
    tree, design = tree_of(X[:, 1:2], y, n_classes, categories="two-way", max_depth=1)
    groups = (
        np.array([*marks, True])[design[:, 0].astype(int)]
        for marks in product([False, True], repeat=6)
    )
    least = min(y[g].var() * g.mean() + y[~g].var() * (~g).mean() for g in groups if not g.all())
    assert tree.impurity() == pytest.approx(least * (2 if n_classes else 1))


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


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_bins_are_exact_while_the_values_are_few(n_classes):
    X, y = sample(n_classes, 3000)
    X = X.round(1)
    (exact, _), (binned, _) = (tree_of(X, y, n_classes, bins=b, min_leaf=9) for b in ("none", 256))
    np.testing.assert_allclose(binned.predict(X + 0.03).values, exact.predict(X + 0.03).values)
    assert binned.summary() == {**exact.summary(), "bins": 256}


@pytest.mark.parametrize("bins", ["none", 32])
@pytest.mark.parametrize("categories", ["each", "two-way"])
def test_growing_two_subtrees_at_once_gives_the_same_trees(monkeypatch, bins, categories):
    X, y = mixed(0, 3000)
    keys = {"members": 4, "max_depth": 6, "min_leaf": 5, "bins": bins, "categories": categories}
    run = start(X, y, "regression", name="gradient-boosting", **keys)
    expected = run.finish().predict_design(run.problem.design)

    grafted, graft = [], parallel_subtrees._graft
    monkeypatch.setattr(builder, "THREADS_THRESHOLD", 0)
    monkeypatch.setattr(parallel_subtrees, "MIN_CELLS", 0)
    monkeypatch.setattr(parallel_subtrees, "_graft", lambda *given: grafted.append(graft(*given)))
    in_parallel = run.replay().finish().predict_design(run.problem.design)
    assert len(grafted) >= 4
    np.testing.assert_allclose(in_parallel.values, expected.values, atol=1e-12)
