import pytest

from fitscope.presets.assignments.assignment import assignment_in
from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError
from fitscope.tui.app.state.compatibility import TaskInfo
from fitscope.tui.app.state.locks import apply_free_change


def after(values, free, *changes):
    section = {"task": "Do it.", "free": free, "expect": ["validation.accuracy>0.9"]}
    experiment = Experiment({"assignment": section}).with_values(values)
    assignment = assignment_in(experiment)
    for change in changes:
        experiment, _ = apply_free_change(assignment, experiment, TaskInfo(2), change)
    return experiment


def test_a_fixed_key_returns_with_the_model_that_takes_it():
    start = {"model.name": "svm", "model.C": 3}
    there, back = {"model.name": "knn"}, {"model.name": "svm"}
    assert after(start, ["model.name"], there).section("model") == {"name": "knn"}
    assert after(start, ["model.name"], there, back).section("model") == {"name": "svm", "C": 3}


def test_a_free_model_cannot_set_a_fixed_optimizer_aside():
    start = {"model.name": "logistic", "optimizer.name": "sgd"}
    assert after(start, ["model"], {"model.name": "mlp"}).get("optimizer.name") == "sgd"
    with pytest.raises(InputError, match="sgd"):
        after(start, ["model"], {"model.name": "tree"})
