"""Small machines take the same steps in a batch as on their own."""

import numpy as np
import pytest
from support.svm import fit_svm, mostly_zeros, shown, start_svm
from support.trees import peer

from fitscope.solvers.runtime import pausing
from fitscope.solvers.svm import stepper
from fitscope.solvers.svm.config import KERNELS

SHAPES = {"narrow": (3, 1), "sparse": (60, 0.2), "wide": (120, 1)}


def uneven_classes(kind):
    sizes = [1, 3, 40, 8, 20, 33, 2]
    y = np.random.default_rng(0).permutation(np.repeat(np.arange(len(sizes)), sizes))
    X = mostly_zeros(len(y), *SHAPES[kind])
    X[:, 0] += y
    return X, y


@pytest.fixture(autouse=True)
def several_batches_and_lone_machines(monkeypatch):
    monkeypatch.setattr(stepper, "MAX_SMALL_ROWS", 50)
    monkeypatch.setattr(stepper, "BATCH_ROWS", 150)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("kind", SHAPES)
def test_batches_match_scikit_learn(kind, kernel):
    X, y = uneven_classes(kind)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    run = fit_svm(X, y, 7, {"tolerance": 1e-8}, weights, kernel=kernel)
    expected = peer(run).fit(X, y, sample_weight=weights).decision_function(X)
    np.testing.assert_allclose(run.snapshot().decision_function(X), expected, atol=1e-3)


@pytest.mark.parametrize("kind", SHAPES)
def test_each_machine_takes_the_steps_that_it_would_take_alone(kind, monkeypatch):
    X, y = uneven_classes(kind)
    batched = start_svm(X, y, 7)
    monkeypatch.setattr(stepper, "MAX_SMALL_ROWS", 0)
    alone = start_svm(X, y, 7)
    while not alone.ending:
        alone.advance(5)
        batched.advance(5)
        assert batched.stepper.objective() == pytest.approx(alone.stepper.objective(), rel=1e-12)
        assert batched.stepper.explain()[-1] == alone.stepper.explain()[-1]
        ours, theirs = batched.stepper.snapshot(), alone.stepper.snapshot()
        assert (ours.multipliers == theirs.multipliers).all()
    assert batched.ending == alone.ending


@pytest.mark.parametrize("kind", SHAPES)
def test_batches_depend_on_neither_the_pace_nor_the_threads_nor_the_cache(kind, monkeypatch):
    X, y = uneven_classes(kind)
    monkeypatch.setenv("FITSCOPE_THREADS", "1")
    paced, seen = start_svm(X, y, 7), {}
    while not paced.ending:
        paced.advance(1)
        seen[paced.steps] = shown(paced.stepper)
    monkeypatch.setenv("FITSCOPE_THREADS", "3")
    monkeypatch.setattr(stepper, "THREADS_THRESHOLD", 0)
    monkeypatch.setattr(stepper, "CACHE_CELLS", 1)
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 3000)
    run = start_svm(X, y, 7)
    while not run.ending:
        run.advance(11)
        assert shown(run.stepper) == seen[run.steps]
