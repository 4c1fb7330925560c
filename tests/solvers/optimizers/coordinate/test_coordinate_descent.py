"""Coordinate descent from a warm start."""

from dataclasses import replace

from pytest import approx
from support.linear import penalty, real, started, theta

from fitscope.solvers.training.loop import Run


def test_a_warm_start_changes_the_work_but_not_the_answer():
    X, y, _ = real("diabetes")
    first, cold = (started(X, y, regularizer=penalty(alpha, 1)) for alpha in (0.55, 0.5))
    warm = Run(cold.settings, replace(first.problem, warm=first.finish().predictor))
    assert theta(warm.finish()) == approx(theta(cold.finish()), abs=1e-7)
    assert warm.steps < cold.steps
