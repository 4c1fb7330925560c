import numpy as np
import pytest

from fitscope.solvers.runtime.products import cross_product, product


@pytest.mark.parametrize(
    "shape",
    [(3, 70, 9001), (3, 9001, 70), (9001, 70, 3), (801, 803, 802), (2, 3, 4)],
)
def test_a_product_is_numpys_and_the_same_for_any_thread_count(monkeypatch, shape):
    random, found = np.random.default_rng(0), []
    a, b = random.normal(size=shape[:2]), random.normal(size=shape[:0:-1]).T
    for threads in ("1", "3"):
        monkeypatch.setenv("FITSCOPE_THREADS", threads)
        found.append(product(a, b))
    np.testing.assert_allclose(found[0], a @ b, atol=1e-10)
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize("threads", ["1", "8"])
@pytest.mark.parametrize("shape", [(1000, 257), (300, 1031), (5, 3)])
def test_a_cross_product_is_numpys_and_symmetric(monkeypatch, shape, threads):
    monkeypatch.setenv("FITSCOPE_THREADS", threads)
    X = np.random.default_rng(0).normal(size=shape)
    found = cross_product(X)
    np.testing.assert_allclose(found, X.T @ X, atol=1e-10)
    np.testing.assert_array_equal(found, found.T)
