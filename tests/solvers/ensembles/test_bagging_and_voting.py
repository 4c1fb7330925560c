import numpy as np
import pytest
from support.trees import peer, restored, sample, start, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry

DIVERGING = {"name": "linear", "optimizer": {"name": "batch-gd", "learning_rate": 50}}


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_out_of_bag_error_estimates_the_held_out_error(n_classes):
    X, y = sample(n_classes, 3000)
    model = fit(X[:1000], y[:1000], task=task_of(n_classes), model="forest")
    predicted = model.predict(X[1000:])
    held_out = np.mean(predicted != y[1000:] if n_classes else (predicted - y[1000:]) ** 2)
    reported = model.predictor.summary()["out_of_bag_error" if n_classes else "out_of_bag_mse"]
    assert reported == model.objective == pytest.approx(held_out, rel=0.2)


def test_probabilities_are_fractions_of_the_vote():
    X, y = sample(3)
    model = fit(
        X, y, task="classification", model={"name": "bagging", "members": 7, "max_depth": 2}
    )
    votes = np.array([model.predictor.member(j).predict(X).values for j in range(7)])
    np.testing.assert_allclose(
        model.predict_proba(X).T, [(votes == k).mean(axis=0) for k in range(3)]
    )


def test_a_forest_draws_its_features_at_random():
    X = np.random.default_rng(0).normal(size=(200, 4))

    def roots(max_features, seed=0):
        keys = {"name": "forest", "members": 40, "max_features": max_features}
        forest = fit(X, X[:, 2] > 0, task="classification", model=keys, seed=seed).predictor
        return [forest.member(j).node(0).split.term for j in range(40)]

    assert set(roots("all")) == set(roots(99)) == {2}
    assert set(roots(1)) == {0, 1, 2, 3}
    assert roots(1) == roots(1) != roots(1, seed=1)


@pytest.mark.parametrize("base", sorted(registry().models))
def test_any_model_can_be_bagged_and_saved(base):
    spec = registry().models[base]
    n_classes = 2 if "classification" in spec.tasks else 0
    X, y = sample(n_classes, 60)
    run = start(X[:, :1], y, task_of(n_classes), name="bagging", base=base, members=2)
    design, model = run.problem.design, run.finish()
    assert (model.status, model.steps) == ("converged", 2)
    assert (restored(run).predict(design).values == model.predict_design(design).values).all()


def test_classes_missing_from_a_sample_keep_their_columns():
    X, y = np.array([[0.0], [0.1], [5], [9]]), [0, 0, 1, 2]
    run = start(X, y, "classification", name="bagging", base={"name": "knn", "k": 1}, members=60)
    bag = run.finish().predictor
    assert {len(member.trained_classes) for member in bag.estimators} == {1, 2, 3}
    assert bag.predict(X).values.tolist() == y
    assert (restored(run).predict(X).probabilities == bag.predict(X).probabilities).all()


def test_members_have_their_own_seeds():
    voter = {"name": "forest", "members": 1}
    run = start(*sample(0), "regression", name="voting", voters=[voter, voter])
    first, second = (run.finish().predictor.member(j).predict(run.problem.design) for j in (0, 1))
    assert (first.values != second.values).any()


@pytest.mark.parametrize(
    "model", [{"name": "bagging", "base": DIVERGING}, {"name": "voting", "voters": [DIVERGING]}]
)
def test_a_diverged_member_ends_the_run(model):
    result = fit(*sample(0), task="regression", model=model)
    assert result.status == "diverged"
    assert "Member 1 (linear) diverged" in result.message


def test_unfinished_members_are_reported():
    base = {"name": "linear", "optimizer": "batch-gd", "stop": {"max_steps": 2}}
    model = fit(
        *sample(0), task="regression", model={"name": "bagging", "base": base, "members": 3}
    )
    assert any("In 3 of the members, linear: Not converged" in text for text in model.warnings)


@pytest.mark.parametrize("vote", ["hard", "soft"])
def test_voting_agrees_with_scikit_learn(vote):
    X, y = sample(3, 500)
    voters = ["naive-bayes", "knn", {"name": "tree", "max_depth": 2}]
    run = start(
        X[:300],
        y[:300],
        "classification",
        name="voting",
        voters=voters,
        vote=vote,
        model={"weights": [2, 1, 2]},
    )
    ours, theirs = run.finish().predict_encoded(X[300:]), peer(run).fit(X[:300], y[:300])
    assert (ours.values == theirs.predict(X[300:])).all()
    if vote == "soft":
        np.testing.assert_allclose(ours.probabilities, theirs.predict_proba(X[300:]), atol=1e-6)


def test_a_soft_vote_names_a_voter_without_probabilities():
    model = fit(*sample(2), task="classification", model={"name": "voting", "vote": "soft"})
    assert any("svm gives no probabilities" in text for text in model.warnings)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"voters": []}, "1 to 100 voters"),
        ({"weights": [1, 2]}, "2 entries for 3 voters"),
        ({"voters": [{"name": "tree", "stop": {"patience": 3}}]}, "no validation rows"),
    ],
)
def test_impossible_votes_are_refused(keys, cause):
    with pytest.raises(InputError, match=cause):
        fit(*sample(2), task="classification", model={"name": "voting", **keys})
