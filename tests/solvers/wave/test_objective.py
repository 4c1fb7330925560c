import numpy as np
import pytest
from pytest import approx

from fitscope.solvers import fit


@pytest.mark.parametrize("optimizer", ["batch-gd", "lbfgs"])
def test_restarts_leave_the_waves_local_minimum(optimizer):
    x = np.linspace(-3, 3, 80)

    def wave(**keys):
        keys["name"] = optimizer
        model = fit(x, 1.5 * np.sin(2 * x), task="regression", model="wave", optimizer=keys)
        return np.abs(list(model.predictor.summary().values()))

    assert wave(init="given", weights=[0.3, 4.6])[1] > 4
    assert wave(init="given", weights=[0.3, 4.6], starts=10) == approx([1.5, 2], abs=1e-3)
    assert wave() == approx([1.5, 2], abs=1e-3)


@pytest.mark.parametrize("optimizer", ["newton", "coordinate-descent", "sgd", "adam"])
def test_other_optimizers_find_the_wave_too(optimizer):
    x = np.linspace(-3, 3, 80)
    model = fit(x, 1.5 * np.sin(2 * x), task="regression", model="wave", optimizer=optimizer)
    assert list(model.predictor.summary().values()) == approx([1.5, 2], abs=0.01)


@pytest.mark.parametrize("offset", [30, 300, 2000, 1e5])
def test_the_scan_finds_a_wave_far_from_zero(offset):
    random = np.random.default_rng(0)
    x, noise = offset + random.uniform(-3, 3, 100), random.normal(0, 0.1, 100)
    model = fit(x, 1.5 * np.sin(2 * x) + noise, task="regression", model="wave")
    assert model.status == "converged"
    assert model.objective <= 1.02 * np.mean(noise**2)
    assert np.abs(list(model.predictor.summary().values())) == approx([1.5, 2], abs=0.05)
