"""Shrinking and chunking keep the optimum. Pausing and threads keep the path to it too."""

import math

import numpy as np
import pytest
from support.svm import assert_optimal, fit_svm, mostly_zeros, shown, start_svm
from support.trees import restored, sample

from fitscope.solvers.runtime import pausing
from fitscope.solvers.svm import dual_solver, expansion, stepper, subproblems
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
    monkeypatch.setattr(subproblems, "SHRINK_THRESHOLD", -1)
    unshrunk = fit_svm(X, y, n_classes, C=100)
    assert unshrunk.stepper.objective() == pytest.approx(paced.stepper.objective(), rel=1e-6)


def test_shrinking_on_a_whole_matrix_reaches_the_optimum(monkeypatch):
    X, y = sample(2, 200)
    monkeypatch.setattr(dual_solver, "SHRINK_INTERVAL", 20)
    run = start_svm(np.tile(X, 100), y, C=10)
    run.advance(100)
    assert "Shrinking" in run.stepper.explain()[-1].lines[-1]
    run.finish()
    assert_optimal(run, 1e-3)


@pytest.fixture
def small_chunks(monkeypatch):
    monkeypatch.setattr(dual_solver, "CHUNK_SIZE", 64)


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("n_classes", [0, 2])
@pytest.mark.parametrize("kind", ["plain", "weighted", "repeated", "sparse", "wide", "one rare"])
def test_chunking_reaches_the_optimum(kind, n_classes, kernel, monkeypatch):
    (X, y), weights = sample(n_classes, 300), None
    if kind == "weighted":
        weights = 10 ** np.random.default_rng(0).uniform(-3, 0, len(y))
    elif kind == "repeated":
        X = np.sign(X[:, :2])
    elif kind == "one rare":
        y = np.arange(len(y)) == 7
    elif kind != "plain":
        X = mostly_zeros(len(y), 300, 0.05 if kind == "sparse" else 1) / 20
        monkeypatch.setattr(stepper, "CACHE_CELLS", 100**2)  # a chunk's matrix fits, but not all
    run = start_svm(X, y, n_classes, weights=weights, kernel=kernel, C=0.3)
    run.advance(1)
    assert "chunking" in run.stepper.explain()[-1].lines[-1]
    run.finish()
    assert_optimal(run, 1e-3)


@pytest.mark.usefixtures("small_chunks")
@pytest.mark.parametrize("n_classes", [0, 2, 4])
def test_chunking_depends_on_neither_the_pace_nor_the_threads(n_classes, monkeypatch):
    X, y = sample(n_classes, 600)
    monkeypatch.setenv("FITSCOPE_THREADS", "1")
    paced = start_svm(X, y, n_classes)
    while not paced.ending:
        paced.advance(7)
    monkeypatch.setenv("FITSCOPE_THREADS", "3")
    monkeypatch.setattr(expansion, "MIN_BLOCK_OPERATIONS", 0)
    monkeypatch.setattr(stepper, "THREADS_THRESHOLD", 0)
    assert shown(fit_svm(X, y, n_classes).stepper) == shown(paced.stepper)


@pytest.mark.parametrize(
    ("n_classes", "C", "chunk_size"), [(2, 300, 600), (3, 300, 600), (2, 1, 64)]
)
def test_a_pause_between_subproblems_shows_the_last_step(n_classes, C, chunk_size, monkeypatch):
    X, y = sample(n_classes, 600)
    monkeypatch.setattr(dual_solver, "CHUNK_SIZE", chunk_size)
    run, unshrunk = start_svm(X, y, n_classes, C=C), []
    leave = subproblems.Subproblems.leave
    monkeypatch.setattr(subproblems.Subproblems, "leave", lambda *a: unshrunk.append(leave(*a)))
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 20_000)
    monkeypatch.setattr(pausing, "POLL_SECONDS", 1e-5)
    paused, seen = run.stepper, {}
    while not paused.ending:
        if paused.advance_until(10**6, -math.inf):
            assert seen.setdefault(paused.steps, shown(paused)) == shown(paused)
    assert unshrunk and seen
    monkeypatch.undo()
    monkeypatch.setattr(dual_solver, "CHUNK_SIZE", chunk_size)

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
