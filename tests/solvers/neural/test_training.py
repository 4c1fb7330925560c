"""Whole runs: their scores against scikit-learn's, their starts, and what they refuse."""

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_breast_cancer, load_digits, make_friedman1, make_moons
from sklearn.model_selection import train_test_split
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.preprocessing import scale
from support.networks import objective_for, rows

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.solvers import fit
from fitscope.solvers.optimizers.starting_point import starting_point

MOONS = make_moons(200, noise=0.15, random_state=0)
OPTIMIZERS = ["batch-gd", "sgd", "mini-batch", "momentum", "adagrad", "rmsprop", "adam", "lbfgs"]


def on_moons(model=None, **sections):
    model = {"name": "mlp", "hidden": [12], "activation": "tanh"} | (model or {})
    return fit(*MOONS, task="classification", model=model, features="standard", **sections)


@pytest.mark.parametrize(("data", "accuracy"), [("spirals", 0.95), ("digits", 0.96)])
@pytest.mark.parametrize("seed", [42, 0, 1, 2])
def test_the_defaults_reach_their_accuracy(data, accuracy, seed):
    prepared = prepare(Experiment({"seed": seed, "data": {"name": data}, "model": {"name": "mlp"}}))
    model, held_out = prepared.start(history=False).finish(), prepared.sets["validation"]
    assert (model.settings.optimizer["name"], model.settings.optimizer["batch_size"]) == (
        "adam",
        32,
    )
    assert model.status == "converged"
    assert np.mean(model.predict_encoded(held_out.X).values == held_out.y) >= accuracy


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["digits", "cancer", "friedman"])
def test_held_out_scores_match_scikit_learns(name):
    X, y = {
        "digits": lambda: load_digits(return_X_y=True),
        "cancer": lambda: load_breast_cancer(return_X_y=True),
        "friedman": lambda: make_friedman1(1000, noise=1, random_state=0),
    }[name]()
    is_regression, scores = name == "friedman", []
    X, y = X / 16 if name == "digits" else scale(X), scale(y) if is_regression else y
    for seed in range(2):
        train, held_out, y_train, answers = train_test_split(X, y, random_state=seed)
        peer = (MLPRegressor if is_regression else MLPClassifier)(alpha=0, random_state=seed)
        peer.set_params(hidden_layer_sizes=[32], learning_rate_init=0.01, batch_size=100)
        peer.set_params(max_iter=30, tol=0).fit(train, y_train)
        ours = fit(
            train,
            y_train,
            task="regression" if is_regression else "classification",
            model={"name": "mlp", "hidden": [32]},
            optimizer={"learning_rate": 0.01, "batch_size": 100},
            stop={"max_steps": 30, "tolerance": 0},
            seed=seed,
        ).predict(held_out)
        score = 1 - np.var(ours - answers) / answers.var() if is_regression else ours == answers
        scores.append((np.mean(score), peer.score(held_out, answers)))
    ours, theirs = np.mean(scores, axis=0)
    assert ours == approx(theirs, abs=0.02)


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_every_optimizer_learns_the_moons_with_its_defaults(optimizer):
    model = on_moons(optimizer=optimizer)
    assert np.mean(model.predict(MOONS[0]) == MOONS[1]) >= 0.97


@pytest.mark.parametrize("optimizer", ["auto", "mini-batch", "lbfgs"])
def test_the_unit_and_offset_of_a_target_do_not_change_the_fit(optimizer):
    X = np.linspace(-2, 2, 80)
    y, fits = np.abs(X) + X, []
    for unit, offset in [(1, 0), (1e5, 3e5), (1e-9, 0), (1e20, 0), (1, 1e9)]:
        keys = {"model": {"name": "mlp", "hidden": [16], "activation": "tanh"}}
        keys |= {"optimizer": optimizer, "stop": {"max_steps": 150, "tolerance": 0}}
        model = fit(X, y * unit + offset, task="regression", **keys)
        fits.append(np.mean(((model.predict(X) - offset) / unit - y) ** 2))
    assert fits == approx([fits[0]] * 5, abs=0.01) and fits[0] < 0.2 * y.var()


def test_a_constant_target_is_predicted():
    X, _ = rows(0)
    model = fit(X, np.full(23, 4e6), task="regression", model={"name": "mlp", "hidden": [4]})
    assert model.predict(X) == approx(4e6, abs=0.2)


def test_the_lasso_sets_weights_to_exactly_zero():
    model = on_moons(regularizer={"name": "lasso", "alpha": 0.002})
    assert np.mean(model.predictor.layers()[0].weights == 0) > 0.3
    assert np.mean(model.predict(MOONS[0]) == MOONS[1]) > 0.85


def test_early_stopping_keeps_the_best_network():
    X, y = rows(0, 60)
    keys = {"task": "regression", "model": "mlp", "validation": rows(0, 60, seed=1)}
    keys["optimizer"] = {"learning_rate": 0.01}
    stopped, whole = fit(X, y, stop={"patience": 5}, **keys), fit(X, y, **keys)
    X, y = keys["validation"]
    assert stopped.status == "early-stopped"
    assert np.mean((stopped.predict(X) - y) ** 2) < np.mean((whole.predict(X) - y) ** 2)


@pytest.mark.parametrize(
    "optimizer", [{"learning_rate": 1e-7}, {"schedule": "exponential", "decay_steps": 2}]
)
def test_a_rate_that_has_all_but_stopped_is_not_called_converged(optimizer):
    assert on_moons(optimizer=optimizer).status == "max-steps"


@pytest.mark.parametrize(
    ("activation", "keys", "variance"),
    [
        ("relu", {}, 2 / 300),
        ("tanh", {}, 2 / 400),
        ("tanh", {"init": "he"}, 2 / 300),
        ("relu", {"init": "glorot"}, 2 / 400),
        ("relu", {"init_scale": 3}, 18 / 300),
        ("relu", {"init": "zero"}, 0),
    ],
)
def test_a_start_has_its_variance(activation, keys, variance):
    model = {"hidden": [300, 100], "activation": activation}
    objective = objective_for(*rows(2), 2, model, optimizer=keys)
    weights = objective.predictor(starting_point(objective)).layers()[1].weights
    assert np.mean(weights**2) == approx(variance, rel=0.03)


@pytest.mark.parametrize(
    ("model", "sections", "message"),
    [
        ({"hidden": [10**5] * 2}, {}, r"\(2-100000-100000-1\) has 10,000,500,001 weights"),
        ({"hidden": [2**53] * 3}, {}, "the limit is 10,000,000"),
        ({"hidden": [1] * 1001}, {}, "1,001 hidden layers"),
        ({"hidden": [500, 500]}, {"optimizer": {"starts": 100}}, "Lower optimizer.starts"),
        ({"hidden": [4, 0]}, {}, "a list of whole numbers from 1"),
        ({"hidden": [2.5]}, {}, "a list of whole numbers from 1"),
        ({"dropout": 0.5}, {"optimizer": "lbfgs"}, "choose adam, or set model.dropout to 0"),
        (
            {"dropout": 0.5},
            {"optimizer": {"name": "batch-gd", "schedule": "line-search"}},
            "choose another schedule",
        ),
        ({}, {"optimizer": "newton"}, "choose lbfgs or adam"),
        ({}, {"optimizer": "lbfgs", "regularizer": "lasso"}, "choose adam, or use ridge"),
    ],
)
def test_a_refusal_gives_its_cause_and_remedy(model, sections, message):
    with pytest.raises(ValueError, match=message):
        on_moons(model, **sections)


def test_rows_that_fill_one_batch_converge_too():
    X, y = (each[:30] for each in MOONS)
    assert fit(X, y, task="classification", model="mlp").status == "converged"


@pytest.mark.parametrize(
    ("typed", "hidden"),
    [("8, 4", (8, 4)), ("8+4", (8, 4)), ("8 4", (8, 4)), ("None", ()), (5, (5,))],
)
def test_the_layers_are_read_as_they_are_typed_and_printed(typed, hidden):
    assert on_moons({"hidden": typed}, stop={"max_steps": 1}).settings.model["hidden"] == hidden
