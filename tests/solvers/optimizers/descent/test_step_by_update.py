"""With optimizer.step = "update", a step is one update of the very same run."""

import re

import numpy as np
import pytest
from pytest import approx
from support.linear import GRADIENT_METHODS, book, penalty, started, theta

from fitscope.solvers import fit, train

X, Y = book("line")
BATCHES = {"sgd": 100, "batch-gd": 1}


def regress(optimizer, step, **keys):
    keys["optimizer"] = optimizer | {"step": step}
    return fit(X, Y, task="regression", **keys)


@pytest.mark.parametrize("name", GRADIENT_METHODS)
@pytest.mark.parametrize("regularizer", [penalty(), penalty(0.1, 0.5)])
def test_it_converges_where_epochs_do(name, regularizer):
    optimizer = {"name": name} | ({} if name in BATCHES else {"batch_size": 32})
    keys = {"regularizer": regularizer, "stop": {"tolerance": 1e-3}}
    by_epoch, by_update = (regress(optimizer, step, **keys) for step in ("epoch", "update"))
    assert by_update.status == by_epoch.status == "converged"
    assert by_update.steps == by_epoch.steps * BATCHES.get(name, 4)
    assert theta(by_update) == approx(theta(by_epoch), rel=1e-9)
    assert f"{by_update.steps:,} updates" in by_update.message


def test_each_step_is_the_textbooks_update_for_the_next_row():
    optimizer = {"name": "sgd", "step": "update", "sampling": "in-order", "learning_rate": 0.1}
    models = list(train(X, Y, task="regression", optimizer=optimizer, stop={"max_steps": 130}))
    expected = np.zeros(2)
    for t, model in enumerate(models):
        row = np.array([1, X[t % 100, 0]])
        expected -= 0.1 * 2 * (row @ expected - Y[t % 100]) * row
        assert theta(model) == approx(expected)
    assert (len(models), models[-1].status) == (130, "max-steps")


@pytest.mark.parametrize(
    ("steps", "place"), [(1, "1 of 100 in epoch 1"), (107, "7 of 100 in epoch 2")]
)
def test_an_update_is_explained_and_can_be_replayed(steps, place):
    run = started(X, Y, optimizer={"name": "sgd", "step": "update"})
    run.advance(steps)
    earlier = run.replay()
    earlier.advance(steps - 1)
    section = run.stepper.explain()[-1]
    assert section.title == f"Update {steps}"
    assert place in section.lines[0]
    row = int(re.search(r"training row (\d+)", section.lines[0])[1]) - 1
    x, before = np.array([1, X[row, 0]]), theta(earlier.snapshot())
    table = np.array([line.split()[1:] for line in section.lines[-2:]], dtype=float).T
    assert table[0] == approx(before, rel=1e-4)
    assert table[1] == approx(2 * (x @ before - Y[row]) * x, rel=1e-4)
    assert table[3] == approx(theta(run.snapshot()), rel=1e-4)


@pytest.mark.parametrize("max_steps", [30, "auto"])
def test_divergence_is_caught_within_an_epoch(max_steps):
    model = regress({"name": "sgd", "learning_rate": 50}, "update", stop={"max_steps": max_steps})
    assert model.status == "diverged"
    assert model.steps < 100
    assert np.isfinite(theta(model)).all()
