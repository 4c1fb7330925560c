"""The exact attack on a tree, against every box of scikit-learn's tree and against a fine grid."""

import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier
from support.attacks import NORMS, adversarial, attacker_of, mixed_table, trained


def _boxes(tree, node, low, high):
    if tree.children_left[node] < 0:
        yield low, high, tree.value[node].argmax()
        return
    is_split = np.arange(len(low)) == tree.feature[node]
    cut = tree.threshold[node]
    yield from _boxes(tree, tree.children_left[node], low, np.where(is_split, cut, high))
    yield from _boxes(tree, tree.children_right[node], np.where(is_split, cut, low), high)


@pytest.mark.parametrize("scale", ["none", "standard"])
@pytest.mark.parametrize("norm", NORMS)
def test_the_distance_is_that_to_the_nearest_box_of_another_class(norm, scale):
    tree = {"model.name": "tree", "model.min_leaf": 20, "model.criterion": "gini"}
    data = {"data.name": "moons", "data.rows": 800, "data.noise": 0.35, "features.scale": scale}
    prepared, model, rows = trained(tree | data)
    peer = DecisionTreeClassifier(min_samples_leaf=20, random_state=0).fit(
        prepared.train.X, prepared.train.y
    )
    assert (peer.predict(rows.X) == model.predict_encoded(rows.X).values).all()
    expected = np.full(len(rows), np.inf)
    for low, high, label in _boxes(peer.tree_, 0, np.full(2, -np.inf), np.full(2, np.inf)):
        gaps = np.linalg.norm(np.clip(rows.X, low, high) - rows.X, norm, axis=1)
        expected = np.where(rows.y != label, np.minimum(expected, gaps), expected)

    attacker = attacker_of(prepared, model, norm=norm)
    X, distances = adversarial(attacker, rows)
    assert attacker.is_exact
    assert distances == pytest.approx(expected, abs=1e-6)
    assert np.linalg.norm(X - rows.X, norm, axis=1) == pytest.approx(distances)
    assert (model.predict_encoded(X).values != rows.y).all()


@pytest.mark.parametrize(
    "extra", [{}, {"model.threshold": 0.9, "model.max_depth": 4}, {"attack.bounds": "range"}]
)
def test_with_categories_and_gaps_no_point_of_a_grid_is_nearer(tmp_path, extra):
    prepared, model, rows = trained({**mixed_table(tmp_path), "model.name": "tree", **extra})
    attacker = attacker_of(prepared, model, units="sd", bounds=extra.get("attack.bounds", "none"))
    X, distances = adversarial(attacker, rows)
    is_found = np.isfinite(distances)
    assert (model.predict_encoded(X).values != rows.y)[is_found].all() and is_found.sum() > 20

    free = np.flatnonzero(attacker.threat.unit)
    cube = np.stack(np.meshgrid(*[np.linspace(-1, 1, 13)] * len(free)), -1).reshape(-1, len(free))
    for row in np.flatnonzero(distances > 0):
        deltas = np.zeros((len(cube), rows.X.shape[1]))
        deltas[:, free] = cube * min(distances[row] * (1 - 1e-6), 20)
        inputs = attacker.threat.around(rows.X[[row] * len(cube)], rows.y[[row] * len(cube)])
        assert (model.predict_encoded(inputs.perturbed(deltas)).values == rows.y[row]).all()


def test_a_tree_of_one_leaf_cannot_be_fooled():
    values = {"data.name": "moons", "model.name": "tree", "model.min_leaf": 200}
    prepared, model, rows = trained(values)
    X, distances = adversarial(attacker_of(prepared, model), rows)
    assert set(distances) == {0, np.inf} and (X == rows.X).all()
