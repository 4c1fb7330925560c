from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.preprocessing import scale
from support.trees import peer, restored, sample, task_of

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.preprocessing.input_arrays import as_data
from fitscope.solvers.svm import KERNELS, machine, stepper
from fitscope.solvers.svm.gram import kernel_row
from fitscope.solvers.svm.ranking import index_of, rank
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem


def begin(X, y, classes=2, stop=None, **keys):
    data, _ = as_data(X, y, task_of(classes))
    settings = resolve({"model": {"name": "svm", **keys}, "stop": stop}, data.task, data.n_classes)
    return Run(settings, make_problem(settings, data))


def svm(*arguments, **keys):
    run = begin(*arguments, **keys)
    run.finish()
    return run


def gram(run, X):
    kernel = run.snapshot().predictor.kernel
    keys = {"gamma": kernel.gamma, "coef0": kernel.coef0, "degree": kernel.degree}
    return pairwise_kernels(X, metric=kernel.name, filter_params=True, **keys)


def dual(K, y, beta, epsilon=0.0):
    return beta @ K @ beta / 2 - y @ beta + epsilon * np.abs(beta).sum()


def spread_out(rows, values, length):
    beta = np.zeros(length)
    beta[rows] = values.ravel()
    return beta


def their_objective(run, X, y):
    """The dual at libsvm's own multipliers, for one machine."""
    theirs = peer(run).set_params(tol=1e-7, gamma=run.snapshot().predictor.kernel.gamma).fit(X, y)
    beta = spread_out(theirs.support_, theirs.dual_coef_, len(y))
    if run.problem.n_classes:
        return dual(gram(run, X), np.where(y == y.max(), 1, -1), beta)
    return dual(gram(run, X), y, beta, theirs.epsilon)


def assert_optimal(run, within):
    """The KKT conditions, from the multipliers alone and scikit-learn's kernel."""
    fit, problem = run.snapshot().predictor, run.problem
    y = 2 * problem.y - 1 if problem.n_classes else problem.y
    beta, K = spread_out(fit.rows, fit.multipliers, len(y)), gram(run, problem.design)
    low = np.where((y > 0) & bool(problem.n_classes), 0, -fit.box)
    high = np.where((y < 0) & bool(problem.n_classes), 0, fit.box)
    assert run.status == "converged"
    assert ((low <= beta) & (beta <= high)).all()
    assert beta.sum() == pytest.approx(0, abs=1e-9 * fit.box)
    error = y - K @ beta - fit.intercepts[0]
    assert (error - np.where(beta < 0, -1, 1) * fit.epsilon)[beta < high].max() <= within
    assert (error - np.where(beta > 0, 1, -1) * fit.epsilon)[beta > low].min() >= -within
    assert run.stepper.objective() == pytest.approx(dual(K, y, beta, fit.epsilon), 1e-8, 1e-9)


# libsvm's own default also stops 4e-6 short of the optimum of the linear SVR at C = 30.
@pytest.mark.parametrize(("box", "tolerance"), [(0.1, 1e-3), (1, 1e-3), (30, 1e-4)])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("load", "classes"), [(load_breast_cancer, 2), (load_diabetes, 0)])
def test_smo_reaches_scikit_learns_objective(load, classes, kernel, box, tolerance):
    X, y = load(return_X_y=True)
    X, y = (scale(X), y) if classes else (scale(X[:150]), scale(y[:150]))
    run = svm(X, y, classes, {"tolerance": tolerance}, kernel=kernel, C=box)
    assert run.stepper.objective() == pytest.approx(their_objective(run, X, y), rel=1e-6)
    assert_optimal(run, tolerance)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("classes", [0, 2])
def test_scores_match_scikit_learn(classes, kernel):
    X, y = sample(classes, 700)
    run = svm(X[:150], y[:150], classes, {"tolerance": 1e-8}, kernel=kernel)
    ours, theirs = run.snapshot().on_rows(X), peer(run).fit(X[:150], y[:150])
    wanted = theirs.decision_function(X) if classes else theirs.predict(X)
    np.testing.assert_allclose(ours.scores if classes else ours.values, wanted, atol=1e-3)
    assert set(run.snapshot().predictor.support().rows) == set(theirs.support_)
    if kernel == "linear":
        np.testing.assert_allclose(run.snapshot().coefficients, theirs.coef_[0], atol=1e-4)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_several_classes_duel_as_in_scikit_learn(load, kernel):
    X, y = load(return_X_y=True)
    X = scale(X)
    run = svm(X, y, 3, kernel=kernel)
    duels = (np.isin(y, pair) for pair in combinations(range(3), 2))
    wanted = sum(their_objective(run, X[rows], y[rows]) for rows in duels)
    assert run.stepper.objective() == pytest.approx(wanted, rel=1e-6)
    near = X + np.random.default_rng(0).normal(0, 0.5, X.shape)
    assert (run.snapshot().on_rows(near).values == peer(run).fit(X, y).predict(near)).all()


@pytest.mark.parametrize("classes", [0, 2])
def test_shrinking_changes_neither_the_optimum_nor_depends_on_the_pace(classes, monkeypatch):
    X, y = sample(classes, 600)
    X = X if classes else X[:, :2]
    paced, shrank = begin(X, y, classes, C=100), False
    while not paced.ending:
        paced.advance(333)
        shrank |= "Set aside" in paced.stepper.explain()[-1].lines[-1]
    assert shrank
    assert_optimal(paced, 1e-3)
    assert svm(X, y, classes, C=100).stepper.objective() == paced.stepper.objective()
    monkeypatch.setattr(machine, "WORTH_SHRINKING", -1)
    unshrunk = svm(X, y, classes, C=100)
    assert unshrunk.stepper.objective() == pytest.approx(paced.stepper.objective(), rel=1e-6)


@pytest.mark.parametrize("size", [(stepper, "CACHE_BYTES", 0), (machine, "FIRST_CELLS", 500)])
def test_a_tiny_or_a_growing_cache_gives_the_same_fit(monkeypatch, size):
    X, y = sample(3)
    roomy = svm(X, y, 3, C=100).snapshot().predictor
    monkeypatch.setattr(*size)
    assert (svm(X, y, 3, C=100).snapshot().predictor.multipliers == roomy.multipliers).all()


@given(
    arrays(np.int8, (8, 3), elements=st.integers(-2, 2)),
    st.sampled_from(KERNELS),
    st.sampled_from([0, 2]),
    st.sampled_from([0.01, 1, 100]),
)
def test_repeated_and_contradictory_rows_reach_the_optimum(cells, kernel, classes, box):
    y = np.arange(8) % 2 if classes else cells[:, 2]
    assert_optimal(svm(cells[:, :2], y, classes, kernel=kernel, C=box), 1e-3)


@pytest.mark.parametrize("terms", [1, 4, 7])
def test_kernel_rows_match_their_formulas(terms):
    X = np.random.default_rng(0).normal(0, 3, (50, terms))
    dots, squares = X @ X[0], ((X - X[0]) ** 2).sum(axis=1)
    for kind, wanted in enumerate([dots, (2 + 0.7 * dots) ** 5, np.exp(-0.7 * squares)]):
        found = np.empty(50)
        kernel_row((kind, 0.7, 2.0, 5), X[0], X.T.copy(), found)
        np.testing.assert_allclose(found, wanted, rtol=1e-11)


@given(st.lists(st.floats(allow_nan=False, width=32), min_size=1, max_size=20))
def test_the_highest_rank_is_the_largest_value(values):
    ranks = [rank.py_func(value, i) for i, value in enumerate(values)]
    assert values[index_of.py_func(max(ranks))] == max(values)


def test_unscaled_rows_that_crawl_end_and_say_so():
    x, y = [1e4, 2e4, 3e4, 4e4], [0, 1, 0, 1]
    run = svm(x, y, kernel="linear")
    assert run.status == "max-steps"
    assert "Not converged" in run.ending.message
    assert run.stepper.diagnose().remedy == {"features.scale": "standard"}
    run = begin(x, y, kernel="linear")
    run.advance(seconds=0.01)
    run.interrupt()
    assert run.status == "interrupted"


def test_a_target_in_tiny_units_or_far_from_zero_is_fitted_as_well():
    X, y = sample(0, 100)
    plain = svm(X, y, 0, C=10).snapshot().predict(X)
    tiny = svm(X, y * 1e-9, 0, C=1e-8, epsilon=1e-10).snapshot().predict(X)
    np.testing.assert_allclose(tiny * 1e9, plain, atol=0.02)
    np.testing.assert_allclose(svm(X, y + 1e9, 0, C=10).snapshot().predict(X) - 1e9, plain, 0, 0.02)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_constant_target_is_its_own_fit(kernel):
    run = svm([1, 2, 3], [7, 7, 7], 0, kernel=kernel)
    assert run.snapshot().predict([0, 9]).tolist() == [7, 7]
    assert restored(run).predict(np.ones((1, 1))).values == [7]


@pytest.mark.parametrize(
    ("classes", "factor", "keys", "key"),
    [
        (2, 1, {"gamma": 1e4}, "model.gamma"),
        (0, 1, {"epsilon": 1e3}, "model.epsilon"),
        (0, 1e4, {}, "model.C"),
    ],
)
def test_trouble_is_named_and_its_remedy_mends_it(classes, factor, keys, key):
    X, y = sample(classes, 100)
    remedy = svm(X, y * factor, classes, **keys).stepper.diagnose().remedy
    mended = keys | {key.removeprefix("model."): remedy[key]}
    assert svm(X, y * factor, classes, **mended).stepper.diagnose() is None


@pytest.mark.parametrize("kernel", KERNELS)
def test_values_that_overflow_are_refused(kernel):
    with pytest.raises(InputError, match=r"features\.scale"):
        begin([1e200, -1e200, 3e200], [0, 1, 0], kernel=kernel)


@pytest.mark.parametrize(
    ("rows", "terms", "classes", "limit"),
    [(200_001, 1, 2, "200,000 rows"), (202, 1, 101, "100 classes"), (20_000, 60, 100, "cells")],
)
def test_input_past_a_limit_is_refused(rows, terms, classes, limit):
    with pytest.raises(InputError, match=limit):
        begin(np.zeros((rows, terms)), np.arange(rows) % classes, classes)


def test_the_explanation_works_the_last_pair():
    worked = svm([0, 2], ["no", "yes"], kernel="linear").stepper.explain()[2]
    assert "λ = (rᵢ − rⱼ) / a = 2 / 4 = 0.5" in worked.lines
    assert "βᵢ: 0 → 0.5" in worked.lines


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("gamma", lambda array: -array),
        ("rows", lambda array: array - 10**6),
        ("vectors", lambda array: array[:, 1:]),
        ("multipliers", lambda array: array[1:]),
        ("multipliers", lambda array: array * np.nan),
        ("machines", lambda array: array + 1),
        ("machines", lambda array: array - 1),
        ("machines", lambda array: array * 1.0),
        ("intercepts", lambda array: array[1:]),
        ("slopes", lambda array: array.T),
    ],
)
def test_damaged_arrays_are_refused(name, damage):
    run = svm(*sample(3, 60), 3, kernel="linear")
    with pytest.raises(InputError, match="damaged"):
        restored(run, **{name: damage(run.snapshot().predictor.arrays()[name])})
