import numpy as np
import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.core.specs import ModelSpec
from fitscope.solvers.core.stepper import PausableStepper
from fitscope.solvers.evaluation.metrics import loss
from fitscope.solvers.linear.predictor import LinearPredictor
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem

SGD = {"data.name": "line", "optimizer.name": "sgd", "stop.tolerance": 0, "stop.max_steps": 400}
OVERFITTING = {
    "data.name": "sine",
    "data.noise": 0.8,
    "model.name": "gradient-boosting",
    "model.members": 300,
}


def start(keys, **more):
    return prepare(Experiment().with_values(keys | more)).start()


def test_pace_changes_neither_the_model_nor_its_history():
    whole, paced = start(SGD), start(SGD)
    whole.advance()
    while not paced.ending:
        paced.advance(7)
    assert paced.history.steps == whole.history.steps
    assert paced.history.validation == whole.history.validation
    assert paced.snapshot().coefficients == whole.snapshot().coefficients
    assert (whole.status, whole.history.steps[0], whole.history.steps[-1]) == ("max-steps", 0, 400)


def test_a_replay_retraces_the_run():
    run = start(SGD)
    run.advance(30)
    then = run.snapshot()
    run.advance()
    again = run.replay()
    again.advance(30)
    assert again.snapshot().coefficients == then.coefficients


def test_history_stays_small_over_a_million_steps():
    run = start(SGD, **{"data.rows": 5, "stop.max_steps": 1_000_000})
    run.advance()
    assert run.steps == 1_000_000
    assert len(run.history.steps) < 1000


def test_early_stopping_restores_the_best_model():
    prepared = prepare(Experiment().with_values(OVERFITTING | {"stop.patience": 10}))
    run = prepared.start()
    model = run.finish()
    held_out = prepared.sets["validation"]
    assert model.status == "early-stopped"
    assert run.steps == run.best_step + 10
    assert loss("MSE", held_out.y, model.predict_encoded(held_out.X)) == min(run.history.validation)


def test_the_time_limit_and_an_interruption_keep_a_usable_model():
    timed = start(SGD, **{"stop.seconds": 1e-9, "stop.max_steps": 10**9}).finish()
    assert timed.status == "time-limit"
    run = start(SGD)
    run.advance(3)
    run.interrupt()
    assert (run.finish().status, run.steps) == ("interrupted", 3)
    assert np.isfinite(run.snapshot().predict([[1.0]])).all()


@pytest.mark.parametrize("model", ["logistic", "tree", "naive-bayes", "forest"])
def test_a_class_missing_from_training_keeps_its_column(model):
    y = np.repeat([0.0, 2.0], 10)
    X = (y + np.linspace(0, 0.5, 20))[:, None]
    data = Data(X, y, (Column("x"),), Column("y", ("a", "b", "c")))
    settings = resolve({"model": model}, "classification", 3)
    fitted = Run(settings, make_problem(settings, data)).finish()
    assert fitted.predict([[0.1], [2.4]]).tolist() == ["a", "c"]
    np.testing.assert_allclose(fitted.predict_proba([[2.4]]), [[0, 0, 1]], atol=0.01)


class EndlessStep(PausableStepper):
    """Its first step never finishes."""

    def __init__(self, problem, settings):
        super().__init__()
        self.was_dropped = False

    def _step(self):
        try:
            while True:
                yield
        finally:
            self.was_dropped = True

    def objective(self):
        return 0.0

    def snapshot(self):
        return LinearPredictor(np.zeros(1), np.zeros((1, 1)))


@pytest.mark.parametrize("how", ["time-limit", "interrupted", "discarded"])
def test_a_run_can_end_within_a_step_and_drops_it(how, monkeypatch):
    monkeypatch.setitem(registry().models, "endless", ModelSpec("endless", "", start=EndlessStep))
    seconds = 0.01 if how == "time-limit" else 0
    run = start({"data.name": "line", "model.name": "endless", "stop.seconds": seconds})
    stepper = run.stepper
    run.advance(seconds=0.05)
    assert (run.steps, run.within_step) == (0, True)
    if how == "discarded":
        del run
    else:
        run.interrupt()
        assert run.snapshot().status == how
    assert stepper.was_dropped


@pytest.mark.parametrize("keys", [{"model.name": "knn"}, {"stop.patience": 3, **SGD}])
def test_pausing_while_the_curves_are_measured_changes_none_of_them(keys, monkeypatch):
    whole = start({"data.name": "line"} | keys)
    whole.advance()
    monkeypatch.setattr("fitscope.solvers.runtime.pausing.SLICE_OPERATIONS", 20)
    paused = whole.replay()
    while not paused.ending:
        paused.advance(seconds=0)
    assert (paused.ending, paused.history.steps) == (whole.ending, whole.history.steps)
    assert paused.history.validation == whole.history.validation
