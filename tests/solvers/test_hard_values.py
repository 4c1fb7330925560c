"""Far offsets and extreme units, on tables larger than those of the invariance checks."""

import numpy as np
import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeRegressor
from support.trees import peer, sample, start

from fitscope.solvers import fit

TREES = [
    {"name": "tree", "min_leaf": 2},
    {"name": "tree", "bins": 32, "max_leaves": 50},
    {"name": "forest", "members": 5},
    {"name": "bagging", "members": 5},
    {"name": "gradient-boosting", "members": 20, "max_depth": 6},
]


@pytest.mark.parametrize("model", [*TREES, {"name": "knn"}], ids=str)
@pytest.mark.parametrize(
    ("offset", "factor"), [(1e9, 1), (-1e12, 1), (0, 1e-12), (0, 1e-250), (0, 1e149)]
)
def test_predictions_follow_the_targets_offset_and_unit(model, offset, factor):
    X, y = sample(0, 2000)
    y = np.round(y * 1024) / 1024
    expected = fit(X[::2], y[::2], task="regression", model=model)
    found = fit(X[::2], y[::2] * factor + offset, task="regression", model=model)
    assert found.status == "converged"
    restored = (found.predict(X) - offset) / factor
    np.testing.assert_allclose(restored, expected.predict(X), atol=1e-9 + 3e-15 * abs(offset))
    if factor > 1e-100:  # its square is a number
        assert found.objective / factor**2 == pytest.approx(expected.objective, rel=1e-4)


@pytest.mark.parametrize(("offset", "factor"), [(1e9, 1), (0, 1e-30), (0, 1e149)])
def test_pruning_and_gains_are_in_the_targets_units(offset, factor):
    X, y = sample(0)
    theirs = DecisionTreeRegressor(ccp_alpha=0.3, random_state=0).fit(X, y)
    run = start(X, y * factor + offset, "regression", name="tree", pruning=0.3 * factor**2)
    model = run.finish()
    np.testing.assert_allclose((model.predict(X) - offset) / factor, theirs.predict(X), atol=1e-5)
    np.testing.assert_allclose(model.importances, theirs.feature_importances_, atol=1e-6)
    root = model.predictor.node(0)
    assert root.impurity / factor**2 == pytest.approx(y.var())
    assert run.stepper.candidates(0)[0].gain / root.split.gain == pytest.approx(1)


def test_a_pure_leaf_far_from_zero_predicts_its_target_exactly():
    X, y = sample(0)
    assert (fit(X, y + 1e9, task="regression", model="tree").predict(X) == y + 1e9).all()


@pytest.mark.parametrize("factor", [1e-100, 1e-9, 1e6, 1e12, 1e100])
def test_one_columns_unit_does_not_erase_a_column_in_naive_bayes(factor):
    X, y = sample(3)
    expected = GaussianNB().fit(scale(X), y).predict_proba(scale(X))
    X[:, 3] *= factor
    run = start(X, y, "classification", name="naive-bayes")
    np.testing.assert_allclose(run.finish().predict_proba(X), expected, atol=1e-12)
    assert run.stepper.diagnose() is None
    assert "features.scale" in run.settings.model_spec.equivalent(run.problem, run.settings).caveat


def test_naive_bayes_takes_no_rounding_error_for_a_feature():
    X, y = sample(2)
    expected = GaussianNB().fit(X, y).predict_proba(X)
    X = np.column_stack([X, np.where(y, 0.3, 0.1 + 0.2)])
    found = fit(X, y, task="classification", model="naive-bayes").predict_proba(X)
    np.testing.assert_allclose(found, expected, atol=1e-9)


def test_naive_bayes_names_a_column_that_is_too_small_to_square():
    X, y = sample(2)
    X[:, 3] *= 1e-200
    assert (
        "x4 is too small"
        in start(X, y, "classification", name="naive-bayes").stepper.diagnose().message
    )


@pytest.mark.parametrize("offset", [2000, 1.7e9])
def test_a_far_column_does_not_flatten_the_rbf_kernel(offset):
    X, y = sample(2)
    theirs = SVC(gamma=1 / X.var(axis=0).sum()).fit(X, y)
    expected = theirs.decision_function(X)
    X[:, 0] += offset
    run = start(X, y, "classification", name="svm")
    np.testing.assert_allclose(run.finish().decision_function(X), expected, atol=5e-3)
    assert peer(run).gamma == pytest.approx(theirs.gamma)


@pytest.mark.parametrize("factor", [1e-12, 1e12])
def test_svr_follows_the_targets_unit_if_c_and_epsilon_do(factor):
    X, y = sample(0, 100)
    keys = {"name": "svm", "C": 10 * factor, "epsilon": 0.1 * factor}
    found = fit(X, y * factor, task="regression", model=keys)
    expected = fit(X, y, task="regression", model={"name": "svm", "C": 10})
    assert found.status == "converged"
    np.testing.assert_allclose(found.predict(X) / factor, expected.predict(X), atol=0.03)


def test_smo_does_not_converge_on_rounding_errors():
    z = np.random.default_rng(0).normal(size=80)
    run = start(z + 1.7e9, z > 0, "classification", name="svm", kernel="poly")
    model = run.finish()
    assert model.status == "stalled"
    assert "Rounding errors" in model.message
    assert run.stepper.diagnose().remedy == {"features.scale": "standard"}


@pytest.mark.parametrize(
    ("n_classes", "x_factor", "y_factor", "keys", "cause"),
    [
        (2, 1e-9, 1, {"kernel": "linear"}, "the features need scaling"),
        (0, 1e-9, 1, {"gamma": 1}, "the features need scaling"),
        (0, 1, 1e-200, {}, "contains every row"),
        (0, 1, 1e150, {}, "Give the target in larger units"),
    ],
)
def test_a_flat_svm_is_given_its_true_cause(n_classes, x_factor, y_factor, keys, cause):
    X, y = sample(n_classes, 100)
    task = "classification" if n_classes else "regression"
    run = start(X * x_factor, y * y_factor, task, name="svm", **keys)
    run.finish()
    assert cause in run.stepper.diagnose().message


def test_an_svm_refuses_values_whose_variance_underflows():
    X, y = sample(2, 100)
    with pytest.raises(ValueError, match=r"features\.scale"):
        fit(X * 1e-200, y, task="classification", model="svm")


@pytest.mark.parametrize("name", ["voting", "bagging", "adaboost"])
def test_an_ensemble_gives_the_cause_of_a_member_that_did_not_converge(name):
    X, y = sample(2, 100)
    member = {"name": "svm", "kernel": "linear", "stop": {"max_steps": 100_000}}
    keys = {"voters": [member]} if name == "voting" else {"base": member, "members": 1}
    run = start(X * 1e12, y, "classification", name=name, **keys)
    assert "Not converged" in run.finish().warnings[0]
    diagnosis = run.stepper.diagnose()
    assert diagnosis.message.startswith("Member 1 (svm) did not converge.")
    assert diagnosis.remedy == {"features.scale": "standard"}
