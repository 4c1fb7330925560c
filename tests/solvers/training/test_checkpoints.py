"""A network's run keeps its weights at a bounded number of steps."""

from types import SimpleNamespace

import numpy as np
from pytest import approx

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.training import checkpoints

NETWORK = {"data.name": "moons", "model.name": "mlp", "model.hidden": [20, 20]}


def start(values, **options):
    return prepare(Experiment().with_values(values)).start(**options)


def test_a_full_list_keeps_the_ends_and_spreads_the_rest(monkeypatch):
    monkeypatch.setattr(checkpoints, "MAX_NUMBERS", 6 * 501)
    run = start(NETWORK | {"stop.max_steps": 40, "stop.tolerance": 0})
    run.finish()
    kept = run.history.checkpoints
    steps = [each.step for each in kept]
    assert len(steps) == 6 and steps[0] == 0 and steps[-1] == 40
    assert np.diff(np.sqrt(steps)).max() < np.sqrt(40) / 2
    assert run.history.is_complete and not run.history.positions

    again = run.replay()
    again.advance(steps[3])
    again.interrupt()
    assert kept[3].thetas[0] == approx(again.stepper.position(), rel=1e-6)
    assert kept[3].objectives[0] == again.stepper.objective()
    assert not again.history.is_complete


def test_every_start_is_kept_and_the_leader_is_the_one_reported():
    run = start(NETWORK | {"optimizer.starts": 3})
    run.advance(2)
    last = run.history.checkpoints[-1]
    assert last.thetas.shape == (3, 501)
    assert last.thetas[last.leader] == approx(run.stepper.position(), rel=1e-6)


def test_other_models_and_runs_without_a_history_keep_none():
    for run in (
        start({"data.name": "moons", "model.name": "logistic"}),
        start(NETWORK, history=False),
    ):
        run.advance(2)
        assert not run.history.checkpoints


def test_a_plugins_stepper_may_have_its_own_attribute_named_starts():
    stepper = SimpleNamespace(starts=3)
    assert checkpoints.starts_of(stepper) == [stepper]
