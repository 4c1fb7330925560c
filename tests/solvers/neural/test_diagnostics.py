"""Each fault is named, and its remedy cures it."""

import numpy as np
import pytest
from pytest import approx
from support.networks import objective_for, rows

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers.training.diagnostics import diagnose

PLAIN, DEEP = {"optimizer.name": "mini-batch"}, {"model.hidden": [8] * 8}
DEAD = [-3] * 7 + [0] + np.random.default_rng(0).uniform(-0.7, 0.7, 25).tolist()


def outcome(keys, seed=0):
    base = {"seed": seed, "data": {"name": "circles"}, "model": {"name": "mlp", "hidden": [8, 8]}}
    prepared = prepare(Experiment(base).with_values(keys))
    run = prepared.start(history=False)
    model, train = run.finish(), prepared.train
    accuracy = np.mean(model.predict_encoded(train.X).values == train.y)
    return model, diagnose(run, model, prepared.sets), accuracy


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"optimizer.init": "zero"}, "Symmetric start"),
        ({"optimizer.init": "zero", "optimizer.name": "lbfgs"}, "Symmetric start"),
        ({"optimizer.init_scale": 0, "model.activation": "tanh"}, "Symmetric start"),
        (PLAIN | DEEP | {"model.activation": "sigmoid"}, "Vanishing gradients"),
        (PLAIN | {"model.hidden": [8] * 4, "optimizer.init_scale": 0.01}, "Vanishing gradients"),
        (PLAIN | DEEP | {"model.activation": "tanh", "optimizer.init_scale": 50}, "Saturated"),
        ({"model.hidden": [8] * 4, "optimizer.init_scale": 300}, "Exploding gradients"),
        ({"model.hidden": [8], "optimizer.init": "given", "optimizer.weights": DEAD}, "Dead units"),
        ({"optimizer.learning_rate": 3}, "η = 3 is too high"),
        (PLAIN | {"optimizer.learning_rate": 30, "model.activation": "tanh"}, "η = 30 is too"),
        ({"model.hidden": []}, "Underfitting"),
        ({"model.activation": "linear"}, "Underfitting"),
    ],
)
def test_a_fault_is_named_and_its_remedy_helps(keys, message):
    model, diagnosis, accuracy = outcome(keys)
    assert message in diagnosis.message and accuracy < 0.85
    assert (model.status == "converged") == (message == "Underfitting")
    assert outcome(keys | dict(diagnosis.remedy))[2] > 0.93


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "keys", [{}, DEEP, {"model.activation": "sigmoid"}, {"regularizer.name": "ridge"}]
)
def test_a_healthy_network_has_no_fault(keys, seed):
    _, diagnosis, accuracy = outcome(keys, seed)
    assert accuracy > 0.95 and (diagnosis is None or "Validation loss" in diagnosis.message)


def test_unscaled_features_are_blamed_before_the_units():
    _, diagnosis, _ = outcome({"data.name": "engel", "features.scale": "none", "stop.max_steps": 3})
    assert diagnosis.remedy == {"features.scale": "standard"}


def test_a_layers_gradient_size_is_that_of_single_rows():
    X, y = rows(3)
    objective = objective_for(X, y, 3, {"hidden": [4, 2], "activation": "tanh"})
    theta = np.random.default_rng(1).normal(size=objective.size)
    gradients = np.array([objective.gradient(theta, np.array([i])) for i in range(23)])
    layers = np.split(gradients, objective.architecture.starts[1:-1], axis=1)
    found = [layer.gradient_size for layer in objective.predictor(theta).statistics(X, y)]
    assert found == approx([np.sqrt((layer**2).sum(axis=1).mean()) for layer in layers])


@pytest.mark.parametrize(("activation", "mark"), [("relu", "dead"), ("tanh", "saturated")])
def test_units_that_have_no_slope_are_marked(activation, mark):
    X, y = rows(2)
    objective = objective_for(X, y, 2, {"hidden": [3], "activation": activation})
    theta = np.r_[0, -50, 0, np.full(13, 0.3)]
    hidden, _ = objective.predictor(theta).statistics(X, y)
    assert getattr(hidden, mark).tolist() == [False, True, False]
    assert hidden.dead.sum() + hidden.saturated.sum() == 1


def test_a_start_that_overflows_is_blamed_for_the_divergence():
    model, diagnosis, _ = outcome({"model.hidden": [8] * 20, "optimizer.init_scale": 1000})
    assert model.status == "diverged" and "Exploding gradients" in model.message
    assert diagnosis.remedy == {"optimizer.init_scale": 1}


def test_a_run_that_only_needs_more_steps_is_not_told_of_an_optimum():
    _, diagnosis, _ = outcome({"optimizer.learning_rate": 0.15, "stop.max_steps": 1})
    assert diagnosis is None or diagnosis.remedy.keys() == {"stop.max_steps"}


def test_gradient_sizes_do_not_depend_on_the_targets_unit():
    (X, y), sizes = rows(0), []
    for unit in (1, 1e-5, 1e5):
        objective = objective_for(X, y * unit, 0, {"hidden": [4, 2]})
        network = objective.predictor(np.random.default_rng(1).normal(size=objective.size))
        sizes.append([layer.gradient_size for layer in network.statistics(X, y * unit)])
    assert sizes[1] == approx(sizes[0]) and sizes[2] == approx(sizes[0])


def test_a_start_of_nearly_the_usual_size_is_not_blamed():
    keys = PLAIN | DEEP | {"model.activation": "sigmoid", "optimizer.init_scale": 0.9}
    assert outcome(keys)[1].remedy == {"model.activation": "tanh"}
