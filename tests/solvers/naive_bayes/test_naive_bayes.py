import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.special import softmax
from scipy.stats import norm
from sklearn.datasets import load_breast_cancer, load_digits, load_iris, load_wine
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from support.trees import mixed, peer, restored, sample, start

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.naive_bayes.stepper import NaiveBayesStepper


def fit_bayes(X, y, weights=None, **keys):
    run = start(X, y, "classification", weights, name="naive-bayes", **keys)
    run.finish()
    return run


def probabilities(run, X):
    return run.snapshot().predict_proba(X)


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
def test_numbers_match_scikit_learn(load):
    X, y = load(return_X_y=True)
    run = fit_bayes(X[::2], y[::2])
    theirs = peer(run).fit(X[::2], y[::2])
    np.testing.assert_allclose(probabilities(run, X), theirs.predict_proba(X), atol=1e-6)
    assert (run.snapshot().predict_encoded(X).values == theirs.predict(X)).all()
    likelihood = theirs.predict_joint_log_proba(X[::2])[np.arange(len(y[::2])), y[::2]]
    assert run.stepper.objective() == pytest.approx(-likelihood.mean(), rel=1e-9)


@pytest.mark.parametrize("smoothing", [0.1, 1, 5])
def test_weighted_categories_match_scikit_learn(smoothing):
    X, y = mixed(3)
    weights = np.random.default_rng(0).uniform(0, 3, len(y))
    run = fit_bayes(X[:, 1:], y, weights, smoothing=smoothing)
    codes = run.problem.design
    theirs = peer(run).fit(codes, y, sample_weight=weights)
    np.testing.assert_allclose(
        probabilities(run, X[:, 1:]), theirs.predict_proba(codes), atol=1e-12
    )


def test_a_mixed_table_multiplies_both_kinds():
    X, y = mixed(3)
    run = fit_bayes(X, y)
    number, codes = run.problem.design[:, :1], run.problem.design[:, 1:]
    joint = GaussianNB().fit(number, y).predict_joint_log_proba(number)
    joint += CategoricalNB().fit(codes, y).predict_joint_log_proba(codes)
    joint -= np.log(np.bincount(y) / len(y))
    np.testing.assert_allclose(probabilities(run, X), softmax(joint, axis=1), atol=1e-12)
    assert run.stepper.objective() == pytest.approx(-joint[np.arange(len(y)), y].mean())
    assert "cannot mix" in run.settings.model_spec.equivalent(run.problem, run.settings).caveat


def test_weights_count_as_repeated_rows():
    X, y = mixed(2)
    times = np.random.default_rng(1).integers(0, 4, len(y))
    repeated = fit_bayes(X.repeat(times, axis=0), y.repeat(times))
    np.testing.assert_allclose(
        probabilities(fit_bayes(X, y, 1.0 * times), X), probabilities(repeated, X)
    )


@pytest.mark.parametrize("factor", [1e-30, 1, 1e30])
def test_the_variance_floor_is_weighted_and_exported(factor):
    X, y = sample(3)
    times = np.where(np.abs(X).max(axis=1) > 3, 5, 1)
    expected = GaussianNB(var_smoothing=0.5).fit(X.repeat(times, axis=0), y.repeat(times))
    run = fit_bayes(X, y, float(factor) * times, var_smoothing=0.5)
    np.testing.assert_allclose(probabilities(run, X), expected.predict_proba(X))
    np.testing.assert_allclose(peer(run).fit(X, y, sample_weight=times).var_, expected.var_)


def test_a_far_outlier_of_negligible_weight_changes_nothing():
    X, y = sample(2)
    weights = np.ones(len(y))
    X[0], weights[0] = 1e12, 1e-60
    expected = GaussianNB().fit(X[1:], y[1:]).predict_proba(X[1:])
    np.testing.assert_allclose(probabilities(fit_bayes(X, y, weights), X[1:]), expected)


def test_weights_that_add_up_to_one_are_named_and_the_remedy_undoes_them():
    X, y = mixed(2, 100)
    weights = np.full(100, 0.01)
    remedy = fit_bayes(X, y, weights).stepper.diagnose().remedy
    fixed = fit_bayes(X, y, weights, smoothing=remedy["model.smoothing"])
    assert fixed.stepper.diagnose() is None
    np.testing.assert_allclose(probabilities(fixed, X), probabilities(fit_bayes(X, y), X))


def test_a_run_that_is_not_yet_set_up_predicts_the_priors():
    X, y = mixed(3)
    weights = np.linspace(0.1, 2, len(y))
    run = start(X, y, "classification", weights, name="naive-bayes")
    objective, run.stepper = run.stepper.objective(), NaiveBayesStepper(run.problem, run.settings)
    found = restored(run).predict(run.problem.design[:1]).probabilities
    np.testing.assert_allclose(found[0], np.bincount(y, weights) / weights.sum())
    assert run.stepper.objective() == pytest.approx(objective)


def test_a_class_without_weight_is_never_predicted():
    X, y = mixed(3)
    found = probabilities(fit_bayes(X, y, 1.0 * (y != 1), smoothing=0), X)
    assert (found[:, 1] == 0).all()
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_many_sorted_rows_far_from_zero_keep_their_digits():
    y = np.repeat([0, 1], 70_000)
    x = 1.7e9 + np.random.default_rng(0).normal(y, 1 + y)
    at = 1.7e9 + np.linspace(-2, 2, 5)
    expected = [norm.pdf(at, x[y == c].mean(), x[y == c].std()) for c in (0, 1)]
    np.testing.assert_allclose(
        fit_bayes(x, y).snapshot().predictor.density(0, at), expected, rtol=1e-5
    )


@pytest.mark.parametrize("value", [1, 0.1, 1e300])
def test_a_constant_column_leaves_the_priors(value):
    found = probabilities(fit_bayes([value] * 4, [0, 0, 0, 1]), [value, 0, 1e30])
    np.testing.assert_allclose(found, [[0.75, 0.25]] * 3)


def test_an_unseen_category_gets_a_prediction_and_a_warning():
    run = fit_bayes(["a", "a", "a", "b"], [0, 0, 0, 1])
    with pytest.warns(UserWarning, match="never saw"):
        assert run.snapshot().predict(["z"]) == ["0"]


def test_a_row_impossible_in_every_class_gets_the_priors():
    run = fit_bayes([["a", "c"], ["a", "c"], ["a", "c"], ["b", "d"]], [0, 0, 0, 1], smoothing=0)
    np.testing.assert_allclose(probabilities(run, [["a", "d"], ["b", "d"]]), [[0.75, 0.25], [0, 1]])


@pytest.mark.parametrize("size", [1e200, 1e-200])
def test_values_that_cannot_be_squared_are_refused_with_a_remedy(size):
    x, y = size * np.array([1, 2, 5, 6]), [0, 0, 1, 1]
    with pytest.raises(InputError, match=r"features\.scale"):
        fit_bayes(x, y)
    scaled = fit(x, y, task="classification", model="naive-bayes", features="standard")
    assert scaled.predict(x).tolist() == y


@given(arrays(np.float64, (6, 2), elements=st.floats(-1e100, 1e100)), st.floats(-1e308, 1e308))
def test_probabilities_always_add_up(X, far):
    X[0, 0], X[1, 0] = 0, 1
    found = probabilities(fit_bayes(X, [0, 1, 2] * 2), np.vstack([X, [far, far]]))
    np.testing.assert_allclose(found.sum(axis=1), 1)


def test_one_hot_columns_of_a_vote_are_counted():
    X, y = mixed(2)
    model = {"name": "voting", "voters": ["naive-bayes", "knn"]}
    voter = fit(X, y, task="classification", model=model).predictor.member(0)
    assert voter.summary() == {"gaussian_terms": 1, "category_terms": 10}


def test_a_variance_floor_above_a_columns_variance_is_diagnosed():
    X, y = sample(2)
    assert fit_bayes(X, y).stepper.diagnose() is None
    X[:, 3] *= 1e5
    assert fit_bayes(X, y).stepper.diagnose().remedy == {"features.scale": "standard"}


def test_the_explanation_works_the_newest_term():
    worked = fit_bayes(["a", "a", "b", "b"], ["no", "no", "no", "yes"]).stepper.explain()[-1]
    assert worked.lines[1] == "no (2 of 3 rows):  0.75 × 0.6 → 0.844"


@pytest.mark.parametrize(
    "damage",
    [
        {"priors": np.array([0.5, 0.7])},
        {"variances": np.zeros((2, 3))},
        {"means": np.zeros((2, 2))},
        {"table1": np.full((2, 2), 0.5)},
        {"table2": np.array([[2.0, -1, 0], [1, 0, 0]])},
        {"heard": np.array([4])},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        restored(fit_bayes(*mixed(2)), **damage)


@pytest.mark.parametrize(("shape", "n_classes"), [((1301, 700), 2), ((5003, 3), 40), ((65, 9), 3)])
def test_many_blocks_match_scikit_learn_on_any_number_of_threads(shape, n_classes, monkeypatch):
    random = np.random.default_rng(0)
    y = np.sort(random.integers(n_classes, size=shape[0]))
    X = 1e4 + random.poisson(1 + y[:, None] * random.random(shape[1]) / shape[1])
    X[:, 1], found = 5, []
    for threads in "13":
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        model = fit(X, y, task="classification", model="naive-bayes")
        found.append(model.predict_proba(X))
        np.testing.assert_array_equal(model.predict(X), found[-1].argmax(axis=1))
    np.testing.assert_array_equal(*found)
    np.testing.assert_allclose(found[0], GaussianNB().fit(X, y).predict_proba(X), atol=1e-8)


def test_a_tie_goes_to_the_first_class_unless_a_threshold_says_otherwise():
    X, y, model = [0, 1, 1, 2], list("aabb"), {"name": "naive-bayes"}
    assert fit(X, y, task="classification", model=model).predict([1, 2]).tolist() == ["a", "b"]
    model["threshold"] = 0.4
    assert fit(X, y, task="classification", model=model).predict([1, 0]).tolist() == ["b", "a"]
