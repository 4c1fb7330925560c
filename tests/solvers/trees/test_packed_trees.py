import pickle

import numpy as np
import pytest
from support.trees import sample, start

from fitscope.solvers import train
from fitscope.solvers.trees import packed_trees
from fitscope.solvers.trees.packed_trees import PackedTrees


def leaf_of(tree, row):
    index = 0
    while (node := tree.node(index)).split:
        value, groups = row[node.split.term], node.split.branches
        if groups:
            listed = (branch for branch, group in enumerate(groups) if value in group)
            index = node.children[next(listed, tree.nodes["default_branch"][index])]
        else:
            index = node.children[int(value > node.split.threshold)]
    return index


@pytest.mark.parametrize("n_categories", [0, 5, 63, 64, 200])
@pytest.mark.parametrize("categories", ["each", "two-way"])
def test_packed_trees_lead_to_the_leaves_that_their_nodes_do(n_categories, categories):
    random = np.random.default_rng(n_categories)
    x, codes = random.normal(size=600), np.arange(600) % max(n_categories, 1)
    X = [[a, f"c{code:03}" if n_categories else a * a] for a, code in zip(x, codes, strict=True)]
    keys = {"name": "forest", "members": 3, "categories": categories}
    trees = start(X, x + np.sin(codes), "regression", **keys).finish().predictor.estimators
    # The code −1 is a category that training never saw.
    design = np.column_stack([x[:205], np.resize(np.arange(-1.0, n_categories), 205)])
    design[:2, 0] = -1e300, 1e300
    rows, root = np.arange(len(design), dtype=np.uint32), 0
    for tree, leaves in zip(trees, PackedTrees(trees).leaves(design, rows, 0, 3), strict=True):
        expected = [leaf_of(tree, row) for row in design]
        assert (leaves[: len(rows)] - root).tolist() == expected
        assert tree.predict_rows(design, rows).tolist() == tree.nodes["value"][expected].tolist()
        root += len(tree.nodes)


def test_snapshots_neither_keep_nor_pickle_a_pack_each():
    X, y = sample(0)
    models = list(train(X, y, task="regression", model={"name": "forest", "members": 12}))
    sizes = [len(pickle.dumps(model.predictor)) for model in models]
    assert len({model.predict(X[:1])[0] for model in models}) > packed_trees.MAX_KEPT_PACKS
    assert list(packed_trees._recent) == [model.predictor for model in models[-4:]]
    assert [len(pickle.dumps(model.predictor)) for model in models] == sizes
    del models
    assert not packed_trees._recent
