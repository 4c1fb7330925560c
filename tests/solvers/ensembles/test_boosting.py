import numpy as np
import pytest
from sklearn.metrics import log_loss
from support.trees import explanation, peer, restored, sample, start, task_of

from fitscope.solvers import fit

XOR = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]


@pytest.mark.parametrize(("n_classes", "rate"), [(2, 1.0), (2, 0.3), (4, 1.0)])
def test_adaboost_agrees_with_scikit_learn(n_classes, rate):
    X, y = sample(n_classes)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    run = start(X, y, "classification", weights, name="adaboost", members=25, learning_rate=rate)
    ours, theirs = run.finish().predictor, peer(run).fit(X, y, sample_weight=weights)
    np.testing.assert_allclose([m.weight for m in ours.members()], theirs.estimator_weights_)
    np.testing.assert_allclose(ours.importances(), theirs.feature_importances_, atol=1e-12)
    assert (ours.predict(X).values == theirs.predict(X)).all()
    for predictor in (ours, restored(run)):
        scores = predictor.decision_function(X)
        np.testing.assert_allclose(scores, theirs.decision_function(X), atol=1e-12)


def test_the_misclassified_rows_get_half_the_weight():
    X, y = sample(2)
    run = start(X, y, "classification", name="adaboost")
    run.advance(7)
    ensemble, weights = run.snapshot().predictor, run.stepper.row_weights()
    wrong = np.array([ensemble.member(j).predict(X).values != y for j in range(7)])
    assert weights[wrong[-1]].sum() == pytest.approx(0.5)
    assert run.stepper.objective() == pytest.approx(
        np.exp(ensemble.estimator_weights @ (wrong - 0.5)).mean()
    )
    assert f"wrong on {wrong[-1].sum()} rows" in explanation(run)
    assert run.stepper.diagnose() is None


def test_stumps_cannot_beat_chance_on_xor_and_the_remedy_works():
    run = start(*XOR, "classification", name="adaboost")
    assert "No learner beats chance" in run.finish().message
    assert run.snapshot().predict_proba(XOR[0]).tolist() == [[0.5, 0.5]] * 4
    assert run.stepper.diagnose().remedy == {"model.max_depth": 2}
    fixed = fit(*XOR, task="classification", model={"name": "adaboost", "max_depth": 2})
    assert fixed.predict(XOR[0]).tolist() == XOR[1]


@pytest.mark.parametrize("rate", [1, 5])
def test_a_perfect_first_learner_is_the_last(rate):
    run = start([1, 2, 3, 4], [0, 0, 1, 1], "classification", name="adaboost", learning_rate=rate)
    model = run.finish()
    assert (model.steps, model.status) == (1, "converged")
    assert model.predict([1, 4]).tolist() == ["0", "1"]
    assert np.isfinite([*model.predictor.estimator_weights, *run.stepper.row_weights()]).all()
    assert "decide alone" in explanation(run)
    assert restored(run).predict(run.problem.design).values.tolist() == [0, 0, 1, 1]


@pytest.mark.parametrize("rate", [5, 100])
def test_a_huge_learning_rate_keeps_the_weights_finite_and_is_named(rate):
    X, y = sample(2)
    run = start(X, y, "classification", name="adaboost", learning_rate=rate, members=200)
    model = run.finish()
    assert (
        np.isfinite(model.predictor.estimator_weights).all()
        and np.isfinite(model.predict_proba(X)).all()
    )
    assert run.stepper.row_weights().sum() == pytest.approx(1)
    assert "overshoots" in model.warnings[0]


def test_nearest_neighbours_are_boosted_by_resampling():
    X, y = sample(2)

    def corrected(name):
        """The fraction of the first member's mistakes that the second gets right."""
        run = start(X, y, "classification", name=name, base={"name": "knn", "k": 25}, members=2)
        first, second = (run.finish().predictor.member(j).predict(X).values for j in (0, 1))
        return np.mean((second == y)[first != y])

    assert corrected("adaboost") > 0.5 > corrected("bagging")


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_gradient_boosting_agrees_with_scikit_learn(n_classes):
    X, y = sample(n_classes, 250)  # few enough for its bins to be exact
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    run = start(
        X, y, task_of(n_classes), weights, name="gradient-boosting", members=20, min_leaf=10
    )
    model, theirs = run.finish(), peer(run).fit(X, y, sample_weight=weights)
    if n_classes:
        probabilities = theirs.predict_proba(X)
        np.testing.assert_allclose(model.predict_proba(X), probabilities, atol=1e-5)
        for scores in (model.decision_function(X), restored(run).decision_function(X)):
            np.testing.assert_allclose(scores, theirs.decision_function(X), atol=1e-4)
        assert model.objective == pytest.approx(
            log_loss(y, probabilities, sample_weight=weights), abs=1e-6
        )
    else:
        np.testing.assert_allclose(model.predict(X), theirs.predict(X))
        np.testing.assert_allclose(model.importances, theirs.feature_importances_, atol=1e-3)
    assert run.stepper.diagnose() is None


@pytest.mark.parametrize(("n_classes", "rate"), [(0, 2.1), (0, 100), (2, 100), (3, 100)])
def test_gradient_boosting_says_when_it_diverges(n_classes, rate):
    X, y = sample(n_classes)
    keys = {"name": "gradient-boosting", "learning_rate": rate, "max_depth": 1}
    model = fit(X, y, task=task_of(n_classes), model=keys)
    assert model.status == "diverged"
    assert "Lower model.learning_rate" in model.message


def test_separable_classes_keep_finite_scores():
    keys = {"name": "gradient-boosting", "learning_rate": 1, "members": 300}
    model = fit([1, 2, 3, 4], [0, 0, 1, 1], task="classification", model=keys)
    assert model.status == "converged"
    np.testing.assert_allclose(model.predict_proba([1, 4]), np.eye(2), atol=1e-3)


def test_early_stopping_restores_the_best_round():
    X, y = sample(2, 500)
    keys = {"name": "gradient-boosting", "learning_rate": 0.5, "members": 300}
    given = {"task": "classification", "validation": (X[200:], y[200:])}
    stopped = fit(X[:200], y[:200], model=keys, stop={"patience": 10}, **given)
    assert stopped.status == "early-stopped"
    best = fit(X[:200], y[:200], model=keys | {"members": stopped.steps - 10}, **given)
    assert (stopped.predict_proba(X) == best.predict_proba(X)).all()
