"""The closed form on singular and ill-conditioned data."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from support.linear import theta

from fitscope.solvers import fit


def regress(X, y, **options):
    return fit(X, y, task="regression", **options)


def test_dependent_columns_give_the_least_norm_answer_and_a_warning():
    x = np.arange(1.0, 5)
    model = regress(np.column_stack([x, x + 10]), 2 * x)
    assert theta(model) == approx([-10, 1, 1])
    assert "linearly dependent" in model.warnings[0]


@given(
    seed=st.integers(0, 10**6),
    n_samples=st.integers(2, 12),
    n_features=st.integers(1, 12),
    rank=st.integers(1, 12),
)
def test_any_shape_and_rank_gives_the_least_norm_answer(seed, n_samples, n_features, rank):
    random = np.random.default_rng(seed)
    X = random.integers(-4, 5, (n_samples, rank)) @ random.integers(-4, 5, (rank, n_features))
    y = random.normal(size=n_samples)
    centred = X - X.mean(axis=0)
    weights, _, found_rank, _ = np.linalg.lstsq(centred, y - y.mean(), rcond=1e-11)
    model = regress(X, y)
    assert model.coefficients == approx(weights, abs=1e-8)
    assert bool(model.warnings) == (found_rank < n_features)


@pytest.mark.parametrize("scale", ["none", "standard"])
def test_a_cubic_in_calendar_years(scale):
    years = np.arange(2000.0, 2021)
    model = regress(years, (years - 2010) ** 3, features={"degree": 3, "scale": scale})
    assert model.predict(years) == approx((years - 2010) ** 3, abs=1e-4)
    assert theta(model) == approx([-(2010**3), 3 * 2010**2, -3 * 2010, 1], rel=1e-12)


@pytest.mark.parametrize("intercept", [True, False])
def test_a_voter_is_not_warned_of_the_terms_that_its_ensemble_adds(intercept):
    rows = [["abc"[i % 3], "uvwx"[i % 4], i] for i in range(24)]
    voters = [{"name": "linear", "intercept": intercept}, {"name": "knn"}]
    keys = {"task": "regression", "model": {"name": "voting", "voters": voters}}
    y = np.random.default_rng(0).normal(size=24)
    assert fit(rows, y, **keys).warnings == ()
    assert "linearly dependent" in fit([[*row, 2 * row[2]] for row in rows], y, **keys).warnings[0]
