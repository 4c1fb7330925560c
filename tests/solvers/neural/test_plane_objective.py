"""The objective on a plane equals the network's own, and weights are found by their names."""

import numpy as np
import pytest
from pytest import approx

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.neural import surface
from fitscope.solvers.neural.surface import PlaneObjective, weight_index


def run_of(values):
    values = {"model.name": "mlp", "model.hidden": [5, 40]} | values
    return prepare(Experiment().with_values(values)).start()


@pytest.mark.parametrize(
    "values",
    [
        {"data.name": "moons", "model.inputs": ["x1^2", "x2"], "regularizer.name": "elastic-net"},
        {"data.name": "wine", "model.activation": "tanh", "model.class_weight": "balanced"},
        {"data.name": "sine", "data.noise": 500.0, "regularizer.name": "ridge"},
        {"data.name": "iris", "model.hidden": []},
    ],
)
def test_values_are_those_of_the_objective(values, monkeypatch):
    monkeypatch.setattr(surface, "BLOCK_CELLS", 1)  # so that points and units come in blocks
    run, random = run_of(values), np.random.default_rng(0)
    objective, theta = run.stepper.landscape(), run.stepper.position()
    basis = np.array([theta, *random.normal(0, 0.1, (2, len(theta)))])
    a, b = random.normal(size=(2, 15))
    expected = [objective.value(np.array([1, *point]) @ basis) for point in zip(a, b, strict=True)]
    given = (
        run.stepper.snapshot(),
        run.problem,
        np.arange(len(run.problem.y)),
        objective.penalties(),
    )
    assert PlaneObjective(*given, basis).values(a, b) == approx(expected, rel=1e-10)
    assert PlaneObjective(*given, basis.astype(np.float32)).values(a, b) == approx(
        expected, rel=1e-4
    )


def test_every_name_leads_back_to_its_weight():
    run = run_of({"data.name": "iris", "model.hidden": [3, 2]})
    shape, names = run.stepper.snapshot().architecture, run.stepper.landscape().names()
    assert [weight_index(shape, run.problem, name) for name in names] == list(range(shape.size))
    assert names[weight_index(shape, run.problem, "h1.2->h2.1")] == "h1.2→h2.1"
    for name in "", "h1.1", "h1.4 bias", "h0.1 bias", "h9.1 bias", "h2.1→h1.1", "petal_width→h2.1":
        assert weight_index(shape, run.problem, name) is None
