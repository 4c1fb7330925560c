"""Conjugate gradients against a direct solve."""

import numpy as np
from pytest import approx

from fitscope.solvers.optimizers.conjugate_gradients import conjugate_gradients

ROOT = np.random.default_rng(0).normal(size=(30, 12))
MATRIX, GRADIENT = ROOT.T @ ROOT, ROOT[0]


def solve(matrix, precondition=np.copy):
    return conjugate_gradients(matrix.dot, precondition, GRADIENT, lambda _: 1e-9)


def test_it_solves_the_system_and_a_perfect_preconditioner_needs_one_product():
    exact = np.linalg.solve(MATRIX, GRADIENT)
    assert solve(MATRIX)[0] == approx(exact)
    solution, n_products = solve(MATRIX, np.linalg.inv(MATRIX).dot)
    assert solution == approx(exact) and n_products == 1


def test_without_positive_curvature_it_gives_the_gradient():
    for matrix in (0 * MATRIX, -MATRIX):
        assert np.array_equal(solve(matrix)[0], GRADIENT)
