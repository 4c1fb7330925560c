"""The separation warning, against a linear program that decides whether there is any."""

import numpy as np
import pytest
from scipy.optimize import linprog
from support.linear import penalty, real

from fitscope.solvers import fit


def warning_of(X, y, **options):
    model = fit(X, y, task="classification", **options)
    return " ".join(text for text in model.warnings if "separable" in text)


def is_separable(X, y):
    """Konis (2007): some θ has every margin ≥ 0, and their sum above 0."""
    signed = np.column_stack([np.ones(len(X)), X]) * np.where(y, 1, -1)[:, None]
    return linprog(-signed.sum(axis=0), -signed, np.zeros(len(X)), bounds=(-1, 1)).fun < -1e-7


@pytest.mark.parametrize("optimizer", ["auto", "lbfgs", "coordinate-descent"])
@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (2000, 1), (0, 1e-5), (0, 1e6)])
def test_a_value_with_one_class_only_is_named(optimizer, offset, unit):
    x, y = np.repeat([0.0, 1], 20), np.append(np.arange(20) % 2, np.ones(20))
    X = np.column_stack([np.random.default_rng(0).normal(size=40), x * unit + offset])
    assert "by x2 (quasi-separation)" in warning_of(X, y, optimizer=optimizer)


def test_a_penalty_ends_the_warning():
    x, y = np.repeat([0.0, 1], 20), np.append(np.arange(20) % 2, np.ones(20))
    assert warning_of(x, y)
    assert not warning_of(x, y, regularizer=penalty(0.1))


def test_one_separable_class_among_several():
    X, y, _ = real("iris")
    assert "quasi-separation" in warning_of(X, y)
    assert not warning_of(X[y > 0], y[y > 0])


def test_a_far_outlier_on_its_own_side_is_no_separation():
    random = np.random.default_rng(0)
    x = np.append(random.normal(size=100), [30, 500, -1e4])
    assert not warning_of(x, x + random.logistic(size=103) > 0)


def test_the_warning_agrees_with_the_linear_program():
    random, found = np.random.default_rng(0), []
    for _ in range(150):
        n_rows = random.integers(15, 60)
        X = np.column_stack([random.random((n_rows, 2)) < 0.2, random.normal(size=n_rows)])
        y = X @ [2, -1, 1] + random.logistic(size=n_rows) > 0
        found.append(is_separable(X, y))
        assert bool(warning_of(X, y)) == found[-1]
    assert 30 < sum(found) < 120
