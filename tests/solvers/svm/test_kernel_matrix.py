"""Blocks of the kernel matrix, the cache of its rows, and the packed arg-max."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics.pairwise import pairwise_kernels
from support.svm import fit_svm, mostly_zeros
from support.trees import sample

from fitscope.solvers.svm import stepper
from fitscope.solvers.svm.config import KERNELS, SvmConfig
from fitscope.solvers.svm.kernel_function import make_kernel
from fitscope.solvers.svm.kernel_matrix import kernel_block
from fitscope.solvers.svm.packed_argmax import pack, unpack_index
from fitscope.solvers.svm.points import tiles_of


def computed(X, kernel="rbf", gamma=0.01):
    """The kernel matrix of 50 rows, and whether their zeros were left out."""
    function = make_kernel(SvmConfig(kernel, 1.0, gamma, 5, 2.0, 0.1), gamma)
    points, rows, out = function.points(X), np.arange(50), np.empty((50, 64))
    kernel_block(function.parameters, points, rows, tiles_of(points, rows), out.ravel())
    return out[:, :50], points.is_sparse


def by_differences(X, gamma=0.01):
    return np.exp(-gamma * ((X[:, None] - X) ** 2).sum(axis=2))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("n_features", "density"), [(1, 1), (7, 1), (150, 1), (150, 0.02)])
def test_kernel_values_match_scikit_learn(kernel, n_features, density):
    X = mostly_zeros(50, n_features, density)
    keys = {"gamma": 0.01, "coef0": 2, "degree": 5}
    expected = pairwise_kernels(X, metric=kernel, filter_params=True, **keys)
    found, is_sparse = computed(X, kernel)
    np.testing.assert_allclose(found, expected, rtol=1e-12, atol=1e-13)
    assert is_sparse == (density < 1)


@pytest.mark.parametrize("density", [1, 0.1])
def test_distances_keep_their_digits_far_from_zero(density):
    X = mostly_zeros(50, 40, density) + 1e9
    found, is_sparse = computed(X)
    np.testing.assert_allclose(found, by_differences(X), rtol=1e-13)
    assert is_sparse == (density < 1)


def test_distances_keep_their_digits_in_a_distant_cluster_of_sparse_rows():
    X = mostly_zeros(50, 40, 0.1)
    X[:10, 0] += 1e9
    np.testing.assert_allclose(computed(X)[0], by_differences(X), rtol=1e-13)


@pytest.mark.parametrize("n_features", [5, 100])
def test_the_room_for_kernel_values_does_not_change_the_fit(monkeypatch, n_features):
    """Wide rows share a whole matrix if it fits."""
    X, y = sample(3)
    X = X @ np.random.default_rng(0).normal(size=(X.shape[1], n_features))
    expected = fit_svm(X, y, 3, C=10).snapshot().predictor
    monkeypatch.setattr(stepper, "CACHE_CELLS", 0)
    assert (fit_svm(X, y, 3, C=10).snapshot().predictor.multipliers == expected.multipliers).all()


@given(st.lists(st.floats(allow_nan=False, width=32), min_size=1, max_size=20))
def test_the_highest_packed_integer_is_the_largest_value(values):
    packed = [pack.py_func(value, i) for i, value in enumerate(values)]
    assert values[unpack_index.py_func(max(packed))] == max(values)
