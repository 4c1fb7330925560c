"""Projections and steepest steps, against SciPy's general solvers."""

import numpy as np
import pytest
from scipy.optimize import linprog, minimize

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.norms import NORM, dual, lengths, project, steepest

NORMS = (1.0, 2.0, np.inf)


@pytest.mark.parametrize("norm", NORMS)
def test_a_projection_is_the_nearest_point_of_the_ball(norm):
    rng = np.random.default_rng(0)
    points, radii = 2 * rng.standard_normal((200, 5)), rng.uniform(0, 4, 200)
    nearest = project(points, radii, norm)
    assert (lengths(nearest, norm) <= radii + 1e-12).all()
    # No point z of the ball has (x − p)ᵀ(z − p) > 0, and the most that (x − p)ᵀz can be is known.
    outward = points - nearest
    assert np.vecdot(outward, nearest) == pytest.approx(radii * lengths(outward, dual(norm)))


@pytest.mark.parametrize("norm", NORMS)
def test_the_steepest_step_gains_the_dual_norm(norm):
    gradient = (
        np.random.default_rng(1).standard_normal((20, 6)) * np.logspace(-200, 100, 20)[:, None]
    )
    step = steepest(gradient, 0.3, norm)
    scaled = gradient / np.abs(gradient).max(axis=1, keepdims=True)
    assert lengths(step, norm) == pytest.approx(0.3)
    assert np.vecdot(scaled, step) == pytest.approx(0.3 * lengths(scaled, dual(norm)))
    assert not steepest(np.zeros((2, 3)), 1.0, norm).any()


@pytest.mark.parametrize("norm", NORMS)
def test_the_steepest_step_within_bounds_is_the_best_there_is(norm):
    rng = np.random.default_rng(2)
    gradient, room = rng.standard_normal((8, 5)), np.maximum(rng.uniform(-0.2, 1, (8, 5)), 0)
    radii = rng.uniform(0.1, 2, 8)
    steps = steepest(gradient, radii, norm, room)
    assert (np.abs(steps) <= room).all() and (lengths(steps, norm) <= radii + 1e-12).all()
    for g, most, radius, step in zip(np.abs(gradient), room, radii, steps, strict=True):
        bounds = [(0, min(each, radius)) for each in most]
        if norm == 2:
            ball = {"type": "ineq", "fun": lambda d, r=radius: r**2 - d @ d}
            best = minimize(lambda d, g=g: -g @ d, most / 100, bounds=bounds, constraints=ball)
        else:
            best = linprog(-g, np.full((1, 5), float(norm == 1)), [radius], bounds=bounds)
        assert g @ np.abs(step) == pytest.approx(-best.fun, abs=1e-5)


@pytest.mark.parametrize(("given", "read"), [(2, "2"), (1.0, "1"), (np.inf, "inf"), ("INF", "inf")])
def test_a_norm_is_a_number_or_a_word(given, read):
    assert NORM.read(given) == read


@pytest.mark.parametrize("given", [3, True, 1.5, "L3"])
def test_another_norm_is_refused(given):
    with pytest.raises(InputError, match="Choose from: 1, 2, inf"):
        NORM.read(given)
