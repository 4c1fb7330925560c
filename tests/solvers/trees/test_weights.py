import numpy as np
import pytest
from sklearn.tree import DecisionTreeClassifier
from support.trees import mixed, sample, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError


def tree(X, y, n_classes, weights=None, **keys):
    model = {"name": "tree", **keys}
    return fit(X, y, task=task_of(n_classes), model=model, sample_weight=weights)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
@pytest.mark.parametrize(
    "keys",
    [{"min_leaf": 7}, {"bins": 8, "min_leaf": 3}, {"pruning": 0.01}, {"max_leaves": 12}],
    ids=str,
)
def test_whole_weights_give_the_tree_of_repeated_rows(n_classes, keys):
    X, y = mixed(n_classes, 150)
    weights = np.random.default_rng(0).integers(0, 6, len(y))
    weighted = tree(X, y, n_classes, weights, **keys)
    repeated = tree(X.repeat(weights, axis=0), y.repeat(weights), n_classes, **keys)
    new = mixed(n_classes, 500, seed=1)[0]
    np.testing.assert_allclose(weighted.predict(new), repeated.predict(new))
    np.testing.assert_allclose(weighted.importances, repeated.importances)
    assert weighted.objective == pytest.approx(repeated.objective)
    assert weighted.predictor.summary() == repeated.predictor.summary()


def test_an_unseen_category_takes_the_branch_with_the_most_weight():
    X, y = [[0, "a"], [0, "b"], [0, "b"], [1, "a"], [1, "b"], [1, "c"]], [0, 1, 1, 9, 9, 9]
    assert tree(X, y, 0, [3, 1, 1, 1, 1, 1]).predict([[0, "c"]]).tolist() == [0]


def test_weights_count_toward_automatic_bins():
    X, y = sample(2, 100)
    summary = tree(X, y, 2, np.full(100, 100), bins="auto").predictor.summary()
    assert summary["bins"] == 256


@pytest.mark.parametrize("scale", [1e-25, 1 / 300, 0.5])
def test_a_row_lighter_than_one_still_counts_as_one(scale):
    X, y = sample(0)
    scaled = tree(X, y, 0, np.full(len(y), scale), min_leaf=5)
    np.testing.assert_allclose(scaled.predict(X), tree(X, y, 0, min_leaf=5).predict(X))


@pytest.mark.parametrize("scale", [1, 1e5, 1e25])
def test_fractional_counts_leave_no_rounding_error_in_empty_bins(scale):
    X, y = sample(0, 3000)
    X, weights = X.round(1), scale * np.random.default_rng(0).uniform(1, 3, len(y))
    binned, exact = (tree(X, y, 0, weights, bins=bins) for bins in (256, "none"))
    assert binned.predictor.summary()["leaves"] == exact.predictor.summary()["leaves"]
    np.testing.assert_allclose(binned.predict(X), exact.predict(X))


def test_balanced_classes_agree_with_scikit_learn():
    X, y = sample(2, 600)
    y = y * (X[:, 5] > 0)
    ours = tree(X, y, 2, class_weight="balanced", max_depth=3, min_leaf=20)
    theirs = DecisionTreeClassifier(class_weight="balanced", max_depth=3, min_samples_leaf=20)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.fit(X, y).predict_proba(X))
    np.testing.assert_allclose(ours.importances, theirs.feature_importances_, atol=1e-12)


def test_a_target_that_overflows_with_its_weights_is_refused():
    with pytest.raises(InputError, match="larger units"):
        tree([1, 2], [0, 1e130], 0, [1e30, 1e30])
