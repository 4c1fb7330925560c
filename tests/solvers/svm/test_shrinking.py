"""Shrinking and pausing change neither the optimum nor the path to it."""

import math

import numpy as np
import pytest
from support.svm import assert_optimal, fit_svm, start_svm
from support.trees import restored, sample

from fitscope.solvers.runtime import pausing
from fitscope.solvers.svm import shrinking, stepper
from fitscope.solvers.svm.config import KERNELS


@pytest.mark.parametrize("n_classes", [0, 2])
def test_shrinking_changes_neither_the_optimum_nor_depends_on_the_pace(n_classes, monkeypatch):
    X, y = sample(n_classes, 600)
    X = X if n_classes else X[:, :2]
    paced, shrank = start_svm(X, y, n_classes, C=100), False
    while not paced.ending:
        paced.advance(333)
        shrank |= "Shrinking" in paced.stepper.explain()[-1].lines[-1]
    assert shrank
    assert_optimal(paced, 1e-3)
    assert fit_svm(X, y, n_classes, C=100).stepper.objective() == paced.stepper.objective()
    monkeypatch.setattr(shrinking, "SHRINK_THRESHOLD", -1)
    unshrunk = fit_svm(X, y, n_classes, C=100)
    assert unshrunk.stepper.objective() == pytest.approx(paced.stepper.objective(), rel=1e-6)


def shown(stepper):
    arrays = stepper.snapshot().arrays().values()
    return stepper.objective(), stepper.explain(), [array.tobytes() for array in arrays]


@pytest.mark.parametrize("n_classes", [2, 3])
def test_a_pause_while_unshrinking_shows_the_last_completed_step(n_classes, monkeypatch):
    X, y = sample(n_classes, 600)
    run, unshrunk = start_svm(X, y, n_classes, C=300), []
    unshrink = shrinking.ActiveSet.unshrink
    monkeypatch.setattr(shrinking.ActiveSet, "unshrink", lambda s: unshrunk.append(unshrink(s)))
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 20_000)
    monkeypatch.setattr(pausing, "POLL_SECONDS", 1e-5)
    paused, seen = run.stepper, {}
    while not paused.ending:
        if paused.advance_until(10**6, -math.inf):
            assert seen.setdefault(paused.steps, shown(paused)) == shown(paused)
    assert unshrunk and seen
    monkeypatch.undo()

    unpaused = run.replay().stepper
    for step, expected in seen.items():
        unpaused.advance(step - unpaused.steps)
        assert shown(unpaused) == expected
    unpaused.advance(10**6)
    assert (unpaused.steps, shown(unpaused)) == (paused.steps, shown(paused))


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [0, 3])
def test_a_run_that_is_not_yet_set_up_has_a_constant_model(n_classes, kernel):
    X, y = sample(n_classes, 50)
    run = start_svm(X, y, n_classes, kernel=kernel)
    expected = run.snapshot().predict_encoded(X).values
    run.stepper = stepper.SmoStepper(run.problem, run.settings)
    np.testing.assert_allclose(restored(run).predict(X).values, expected)
    assert run.stepper.objective() == 0
    assert run.stepper.diagnose() is None
