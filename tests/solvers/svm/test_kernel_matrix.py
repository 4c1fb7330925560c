"""The kernel matrix's rows, their cache, and the packed arg-max."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.svm import fit_svm
from support.trees import sample

from fitscope.solvers.svm import kernel_cache, stepper
from fitscope.solvers.svm.kernel_matrix import LINEAR, POLY, RBF, KernelParameters, kernel_row
from fitscope.solvers.svm.packed_argmax import pack, unpack_index


@pytest.mark.parametrize("n_features", [1, 4, 7])
def test_kernel_rows_match_their_formulas(n_features):
    X = np.random.default_rng(0).normal(0, 3, (50, n_features))
    dots, squares = X @ X[0], ((X - X[0]) ** 2).sum(axis=1)
    formulas = {LINEAR: dots, POLY: (2 + 0.7 * dots) ** 5, RBF: np.exp(-0.7 * squares)}
    for kind, expected in formulas.items():
        found = np.empty(50)
        kernel_row(KernelParameters(kind, 0.7, 2.0, 5), X[0], X.T.copy(), found)
        np.testing.assert_allclose(found, expected, rtol=1e-11)


@pytest.mark.parametrize(
    "size", [(stepper, "CACHE_BYTES", 0), (kernel_cache, "INITIAL_CELLS", 500)]
)
def test_a_tiny_or_a_growing_cache_gives_the_same_fit(monkeypatch, size):
    X, y = sample(3)
    expected = fit_svm(X, y, 3, C=100).snapshot().predictor
    monkeypatch.setattr(*size)
    assert (fit_svm(X, y, 3, C=100).snapshot().predictor.multipliers == expected.multipliers).all()


@given(st.lists(st.floats(allow_nan=False, width=32), min_size=1, max_size=20))
def test_the_highest_packed_integer_is_the_largest_value(values):
    packed = [pack.py_func(value, i) for i, value in enumerate(values)]
    assert values[unpack_index.py_func(max(packed))] == max(values)
