"""Every built-in solver can pause within a step, and pausing changes no result."""

import math

import numpy as np
import pytest

from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.specs import ModelSpec
from fitscope.solvers.runtime import pausing
from fitscope.solvers.testing import combinations
from fitscope.solvers.training.problem import make_problem

MODELS = [spec.name for spec in SPECS if isinstance(spec, ModelSpec)]
STEPS = 3


def started(combination):
    settings = combination.settings()
    problem = make_problem(settings, combination.sample(plain=combination.model == "wave"))
    return settings.start(problem), problem


def seen(stepper, problem):
    prediction = stepper.snapshot().predict(problem.design)
    arrays = stepper.objective(), prediction.values, prediction.probabilities, prediction.scores
    return [np.asarray(array).tobytes() for array in arrays if array is not None]


@pytest.mark.parametrize("model", MODELS)
def test_pausing_at_every_yield_changes_nothing(model, monkeypatch):
    pauses = 0
    for combination in combinations(model):
        if combination.regularizer == "elastic-net":
            continue
        stepper, problem = started(combination)
        stepper.advance(0)
        expected = {0: seen(stepper, problem)}
        while stepper.steps < STEPS and not stepper.ending:
            stepper.advance(1)
            expected[stepper.steps] = seen(stepper, problem)

        with monkeypatch.context() as patch:
            patch.setattr(pausing, "SLICE_OPERATIONS", 20)
            patch.setattr(pausing, "POLL_SECONDS", 1e-4)
            stepper, _ = started(combination)
            while stepper.steps < STEPS and not stepper.ending:
                pauses += stepper.advance_until(STEPS - stepper.steps, -math.inf)
                for method in ("explain", "diagnose", "warnings"):
                    getattr(stepper, method, lambda: None)()
                now = seen(stepper, problem)
                assert not stepper.steps or now == expected[stepper.steps], combination
        assert stepper.steps == max(expected), combination
    assert pauses
