"""SMO reaches the optimum of the dual."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from sklearn.datasets import load_breast_cancer, load_diabetes, load_iris, load_wine
from sklearn.preprocessing import scale
from support.svm import assert_optimal, fit_svm, libsvm_objective
from support.trees import peer, restored, sample

from fitscope.solvers.svm.config import KERNELS


# libsvm's own default also stops 4e-6 short of the optimum of the linear SVR at C = 30.
@pytest.mark.parametrize(("C", "tolerance"), [(0.1, 1e-3), (1, 1e-3), (30, 1e-4)])
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("load", "n_classes"), [(load_breast_cancer, 2), (load_diabetes, 0)])
def test_smo_reaches_scikit_learns_objective(load, n_classes, kernel, C, tolerance):
    X, y = load(return_X_y=True)
    X, y = (scale(X), y) if n_classes else (scale(X[:150]), scale(y[:150]))
    run = fit_svm(X, y, n_classes, {"tolerance": tolerance}, kernel=kernel, C=C)
    assert run.stepper.objective() == pytest.approx(libsvm_objective(run, X, y), rel=1e-6)
    assert_optimal(run, tolerance)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("load", [load_iris, load_wine])
def test_several_classes_vote_as_in_scikit_learn(load, kernel):
    X, y = load(return_X_y=True)
    X = scale(X)
    run = fit_svm(X, y, 3, kernel=kernel)
    pairs = (np.isin(y, pair) for pair in combinations(range(3), 2))
    expected = sum(libsvm_objective(run, X[rows], y[rows]) for rows in pairs)
    assert run.stepper.objective() == pytest.approx(expected, rel=1e-6)
    near = X + np.random.default_rng(0).normal(0, 0.5, X.shape)
    assert (run.snapshot().predict_encoded(near).values == peer(run).fit(X, y).predict(near)).all()


@given(
    arrays(np.int8, (8, 3), elements=st.integers(-2, 2)),
    st.sampled_from(KERNELS),
    st.sampled_from([0, 2]),
    st.sampled_from([0.01, 1, 100]),
)
def test_repeated_and_contradictory_rows_reach_the_optimum(cells, kernel, n_classes, C):
    y = np.arange(8) % 2 if n_classes else cells[:, 2]
    assert_optimal(fit_svm(cells[:, :2], y, n_classes, kernel=kernel, C=C), 1e-3)


def test_a_target_in_tiny_units_or_far_from_zero_is_fitted_as_well():
    X, y = sample(0, 100)
    plain = fit_svm(X, y, 0, C=10).snapshot().predict(X)
    tiny = fit_svm(X, y * 1e-9, 0, C=1e-8, epsilon=1e-10).snapshot().predict(X)
    np.testing.assert_allclose(tiny * 1e9, plain, atol=0.02)
    np.testing.assert_allclose(
        fit_svm(X, y + 1e9, 0, C=10).snapshot().predict(X) - 1e9, plain, 0, 0.02
    )


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_constant_target_is_its_own_fit(kernel):
    run = fit_svm([1, 2, 3], [7, 7, 7], 0, kernel=kernel)
    assert run.snapshot().predict([0, 9]).tolist() == [7, 7]
    assert restored(run).predict(np.ones((1, 1))).values == [7]


def test_the_explanation_works_the_last_pair():
    worked = fit_svm([0, 2], ["no", "yes"], kernel="linear").stepper.explain()[2]
    assert "λ = (rᵢ − rⱼ) / a = 2 / 4 = 0.5" in worked.lines
    assert "βᵢ: 0 → 0.5" in worked.lines
