"""The Explain view shows the numbers that the run used."""

import re

import numpy as np
import pytest
from pytest import approx
from support.linear import (
    GRADIENT_METHODS,
    book,
    loss_and_derivatives,
    penalty,
    real,
    started,
    theta,
)

X, Y = book("line")
ROWS = np.column_stack([np.ones(len(X)), X])


def explained(steps, **sections):
    """θ before and after the last step, the text, and the columns of its table."""
    run = started(X, Y, **sections)
    run.advance(steps - 1)
    before = theta(run.snapshot())
    run.advance(1)
    sections = run.stepper.explain()
    text = "\n".join(line for section in sections for line in (section.title, *section.lines))
    table = np.array([line.split()[1:] for line in sections[-1].lines[-2:]], dtype=float)
    return before, theta(run.snapshot()), text, table.T


def figure(label, text):
    return float(re.findall(rf"{label} = ([-\d.e]*\d)", text)[-1])


@pytest.mark.parametrize(
    "optimizer",
    [
        *(name for name in GRADIENT_METHODS if name not in ("sgd", "mini-batch")),
        {"name": "batch-gd", "schedule": "line-search"},
        "newton",
        "lbfgs",
        "coordinate-descent",
    ],
)
@pytest.mark.parametrize("steps", [1, 2])
def test_the_table_holds_the_steps_own_numbers(optimizer, steps):
    stop = {"tolerance": 0}
    before, after, text, table = explained(
        steps, optimizer=optimizer, regularizer=penalty(5), stop=stop
    )
    gradient = loss_and_derivatives("linear", ROWS @ before[:, None], Y)[1][:, 0] @ ROWS / 100
    gradient[1] += 0.1 * before[1]
    expected = np.array([before, gradient, after - before, after])
    assert table == approx(expected, rel=1e-4, abs=1e-9)
    value = np.mean((ROWS @ after - Y) ** 2) + 0.05 * after[1] ** 2
    assert figure("Now J", text) == approx(value, rel=1e-5)


@pytest.mark.parametrize(
    "optimizer",
    [
        {"name": "batch-gd", "learning_rate": 0.1},
        {"name": "batch-gd", "learning_rate": 3, "schedule": "line-search"},
        {"name": "sgd", "learning_rate": 0.1, "schedule": "inverse", "decay_steps": 50},
        {"name": "mini-batch", "learning_rate": 0.1, "schedule": "exponential", "decay_steps": 9},
    ],
)
def test_the_change_is_the_rate_times_the_gradient(optimizer):
    _, end, text, (before, gradient, change, after) = explained(3, optimizer=optimizer)
    assert change == approx(-figure("η", text) * gradient, rel=1e-3)
    assert after == approx(end, rel=1e-4)
    assert before + change == approx(after, rel=1e-4)


def test_stochastic_descent_names_the_row_behind_its_gradient():
    _, _, text, (before, gradient, _, _) = explained(2, optimizer="sgd")
    row = int(re.search(r"training row (\d+)", text)[1]) - 1
    assert gradient == approx(2 * (ROWS[row] @ before - Y[row]) * ROWS[row], abs=1e-3)


def test_the_normal_equation_shows_its_right_side_and_a_zero_gradient():
    _, after, _, table = explained(1)
    assert table == approx(np.array([Y @ ROWS, after, [0, 0]]), rel=1e-4, abs=1e-9)


@pytest.mark.parametrize(
    ("data", "model"),
    [
        ("diabetes", "linear"),
        ("iris", "logistic"),
        ("breast_cancer", "logistic"),
        ("iris", "linear-svm"),
    ],
)
def test_the_surface_is_the_objective_and_its_optimum_is_lowest(data, model):
    run = started(*real(data), model=model, regularizer=penalty(1), optimizer="adam")
    surface = run.stepper.landscape()
    best = surface.optimum()
    points = best + 0.1 * np.random.default_rng(0).normal(size=(6, len(best)))
    assert surface.values(points) == approx([surface.value(point) for point in points])
    assert surface.values(points).min() > surface.value(best)
    nudge = 1e-6 * points[1]
    rise = surface.value(points[0] + nudge) - surface.value(points[0] - nudge)
    assert rise == approx(2 * surface.gradient(points[0]) @ nudge, rel=1e-3)
