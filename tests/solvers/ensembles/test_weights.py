from dataclasses import replace

import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight
from support.trees import mixed, sample, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry
from fitscope.solvers.ensembles import resampling

RIDGE = {"name": "logistic", "regularizer": {"name": "ridge", "alpha": 5}}
OF_TREES = ["forest", "bagging", "adaboost", "gradient-boosting"]


def classify(X, y, weights=None, **model):
    return fit(X, y, task="classification", model=model, sample_weight=weights)


def imbalanced(n_samples):
    X, y = sample(2, n_samples)
    return X, y * (X[:, 5] > 0.3)


@pytest.fixture
def unweighted_bayes(monkeypatch):
    """Naive Bayes as a plugin that takes no weights would declare it."""
    spec = replace(registry().models["naive-bayes"], weighted=False)
    monkeypatch.setitem(registry().models, spec.name, spec)
    return spec.name


@pytest.mark.parametrize(
    ("n_classes", "model"),
    [
        (0, {"name": "forest", "min_leaf": 3}),
        (3, {"name": "forest", "categories": "each", "bins": 8}),
        (2, {"name": "forest", "class_weight": "balanced", "max_depth": 4}),
        (0, {"name": "bagging", "base": "knn"}),
        (2, {"name": "bagging", "base": RIDGE}),
        (3, {"name": "bagging", "base": {"name": "tree", "class_weight": "balanced"}}),
        (3, {"name": "adaboost", "max_depth": 3, "min_leaf": 6}),
        (2, {"name": "adaboost", "base": RIDGE}),
        (2, {"name": "adaboost", "base": "knn"}),
        (2, {"name": "adaboost", "base": {"name": "forest", "members": 3, "max_depth": 1}}),
        (0, {"name": "gradient-boosting", "min_leaf": 6, "bins": 8}),
        (3, {"name": "gradient-boosting", "min_leaf": 6}),
    ],
    ids=str,
)
def test_whole_weights_give_the_ensemble_of_repeated_rows(n_classes, model):
    X, y = mixed(n_classes, 120)
    weights = np.random.default_rng(0).integers(0, 6, len(y))
    keys = {"task": task_of(n_classes), "model": model | {"members": 6}}
    weighted = fit(X, y, sample_weight=weights, **keys)
    repeated = fit(X.repeat(weights, axis=0), y.repeat(weights), **keys)

    new, method = mixed(n_classes, 400, seed=1)[0], "predict_proba" if n_classes else "predict"
    expected = getattr(repeated, method)(new)
    np.testing.assert_allclose(getattr(weighted, method)(new), expected, atol=1e-7)
    assert weighted.objective == pytest.approx(repeated.objective)
    assert weighted.predictor.summary() == pytest.approx(repeated.predictor.summary())
    assert weighted.importances == pytest.approx(repeated.importances)


def test_whole_weights_give_the_mean_of_voters_on_repeated_rows():
    X, y = sample(0, 80)
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    voters = [
        {"name": "tree", "max_depth": 3},
        "knn",
        {"name": "svm", "stop": {"tolerance": 1e-10}},
    ]
    keys = {"task": "regression", "model": {"name": "voting", "voters": voters}}
    repeated = fit(X.repeat(weights, axis=0), y.repeat(weights), **keys)
    weighted = fit(X, y, sample_weight=weights, **keys)
    np.testing.assert_allclose(weighted.predict(X + 0.01), repeated.predict(X + 0.01), atol=1e-6)


def test_a_vote_is_scored_on_the_rows_that_its_weights_stand_for():
    X, y = sample(2, 1000)
    weights = np.random.default_rng(0).integers(1, 6, len(y))
    keys = {"name": "voting", "voters": ["naive-bayes", {"name": "tree", "max_depth": 2}, RIDGE]}
    repeated = classify(X.repeat(weights, axis=0), y.repeat(weights), **keys)
    assert classify(X, y, weights, **keys).objective == pytest.approx(repeated.objective)


@pytest.mark.parametrize("name", OF_TREES)
@pytest.mark.parametrize("weight", [1 / 300, 1e-20, 1e5, 1e20])
def test_equal_weights_that_are_tiny_or_huge_change_nothing(name, weight):
    X, y = sample(2)
    keys = {"name": name, "members": 10, "bins": "none"}
    weighted, plain = classify(X, y, np.full(len(y), weight), **keys), classify(X, y, **keys)
    np.testing.assert_allclose(weighted.predict_proba(X), plain.predict_proba(X), atol=1e-9)
    assert weighted.objective == pytest.approx(plain.objective)


@pytest.mark.parametrize("name", ["bagging", "adaboost"])
def test_a_member_gets_weights_instead_of_very_many_repeated_rows(name, monkeypatch):
    X, y = sample(2, 100)
    weights = np.random.default_rng(0).integers(1, 200, len(y))
    base = {"name": "forest", "members": 1, "max_depth": 1, "max_features": "all"}
    keys = {"name": name, "members": 3, "base": RIDGE if name == "bagging" else base}
    compact = classify(X, y, weights, **keys)
    monkeypatch.setattr(resampling, "MAX_REPEATED_ROWS", 10**6)
    repeated = classify(X, y, weights, **keys)
    assert np.mean(compact.predict(X) == repeated.predict(X)) >= (1 if name == "bagging" else 0.9)


def test_adaboost_scales_its_weights_to_the_total_that_a_penalty_expects():
    X, y = sample(2)
    weights = np.random.default_rng(0).uniform(0.5, 4, len(y))
    first = classify(X, y, weights, name="adaboost", base=RIDGE, members=1).predictor.member(0)
    theirs = LogisticRegression(C=0.1, tol=1e-10).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(first.predict(X).probabilities, theirs.predict_proba(X), atol=1e-5)


def test_balanced_adaboost_agrees_with_scikit_learn():
    X, y = imbalanced(300)
    ours = classify(X, y, name="adaboost", members=10, class_weight="balanced")
    theirs = AdaBoostClassifier(n_estimators=10).fit(X, y, compute_sample_weight("balanced", y))
    np.testing.assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-9)


def test_a_balanced_forest_finds_the_rare_class_as_scikit_learn_does():
    X, y = imbalanced(3000)
    rare = X[1500:][y[1500:] == 1]
    X, y = X[:1500], y[:1500]
    plain, ours = (
        classify(X, y, name="forest", max_depth=3, class_weight=choice).predict(rare).mean()
        for choice in ("none", "balanced")
    )
    theirs = RandomForestClassifier(max_depth=3, class_weight="balanced", random_state=0).fit(X, y)
    assert ours == pytest.approx(theirs.predict(rare).mean(), abs=0.04)
    assert ours > plain + 0.2


def test_voters_get_the_weights_and_keep_their_own_class_weight():
    X, y = imbalanced(400)
    weights = np.random.default_rng(0).uniform(0.2, 1, len(y))
    tree = {"name": "tree", "max_depth": 2, "class_weight": "balanced"}
    ours = classify(X, y, weights, name="voting", vote="soft", voters=["naive-bayes", tree])
    alone = classify(X, y, weights, **tree).predict_proba(X)
    bayes = GaussianNB().fit(X, y, sample_weight=weights).predict_proba(X)
    np.testing.assert_allclose(ours.predict_proba(X), (alone + bayes) / 2, atol=1e-6)

    tree["class_weight"] = "none"
    ours = classify(X, y, weights, name="voting", vote="soft", voters=["naive-bayes", tree])
    voters = [("bayes", GaussianNB()), ("tree", DecisionTreeClassifier(max_depth=2))]
    theirs = VotingClassifier(voters, voting="soft").fit(X, y, sample_weight=weights)
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-6)


def test_a_voter_that_takes_no_weights_is_refused(unweighted_bayes):
    X, y = sample(2)
    keys = {"name": "voting", "voters": ["tree", unweighted_bayes]}
    for weights, choice in ((np.full(len(y), 2), "none"), (None, "balanced")):
        with pytest.raises(InputError, match=r"voter naive-bayes takes no .* model\.voters"):
            classify(X, y, weights, class_weight=choice, **keys)


@pytest.mark.parametrize("name", ["bagging", "adaboost"])
def test_a_base_that_takes_no_weights_gets_rows_drawn_by_them(name, unweighted_bayes):
    X, y = sample(2, 2000)
    model = classify(X, y, np.where(y, 0.9, 0.1), name=name, base=unweighted_bayes, members=1)
    assert model.predictor.member(0).priors() == pytest.approx([0.1, 0.9], abs=0.03)
