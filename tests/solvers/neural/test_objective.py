"""The network's value and gradient, against central differences and independent formulas."""

import numpy as np
import pytest
from pytest import approx
from sklearn.neural_network import MLPClassifier, MLPRegressor
from support.networks import FUNCTIONS, objective_for, reference_loss, rows

from fitscope.solvers import fit
from fitscope.solvers.neural import predictor

RIDGE = {"name": "ridge", "alpha": 0.7}


def central_differences(function, theta, h=1e-6):
    steps = h * np.eye(len(theta))
    return np.array([function(theta + step) - function(theta - step) for step in steps]) / (2 * h)


@pytest.mark.parametrize("activation", FUNCTIONS)
@pytest.mark.parametrize("n_classes", [0, 2, 4])
@pytest.mark.parametrize("hidden", [[], [1], [4, 3, 2]])
def test_the_gradient_agrees_with_central_differences(activation, n_classes, hidden):
    (X, y), random = rows(n_classes), np.random.default_rng(1)
    model, weights = {"hidden": hidden, "activation": activation}, random.uniform(0.2, 3, 23)
    objective = objective_for(X, y, n_classes, model, weights, regularizer=RIDGE)
    theta = random.normal(size=objective.size)
    expected = central_differences(objective.value, theta)
    assert objective.gradient(theta) == approx(expected, rel=1e-6, abs=1e-7)

    plain = objective_for(X, y, n_classes, model)
    widths = [*hidden, n_classes if n_classes > 2 else 1]
    assert plain.value(theta) == approx(reference_loss(theta, widths, activation, X, y, n_classes))


@pytest.mark.parametrize("unit", [1e-9, 1e3, 1e12])
def test_the_gradient_is_right_in_any_unit_of_the_target(unit):
    X, y = rows(0)
    model = {"hidden": [3], "activation": "tanh", "inputs": ["x1*x2", "sin(3*x3)"]}
    objective = objective_for(X, (y + 500) * unit, 0, model, regularizer=RIDGE)
    theta = np.random.default_rng(1).normal(size=objective.size)
    expected = central_differences(objective.value, theta)
    assert objective.gradient(theta) == approx(expected, abs=1e-5 * np.abs(expected).max())


def test_a_batch_gives_the_gradient_of_its_own_rows():
    (X, y), chosen = rows(3), np.array([4, 0, 17, 2, 4])
    whole, part = (objective_for(X[r], y[r], 3, {"hidden": [4]}) for r in (slice(None), chosen))
    theta = np.random.default_rng(1).normal(size=whole.size)
    assert whole.gradient(theta, chosen) == approx(part.gradient(theta))


def test_blocks_and_threads_do_not_change_a_pass(monkeypatch):
    X, y = rows(3, 300)
    objective = objective_for(X, y, 3, {"hidden": [5], "dropout": 0.3})
    theta = np.random.default_rng(1).normal(size=objective.size)

    def one_pass():
        scores = objective.predictor(theta).scores(X)
        return np.r_[scores.ravel(), objective.gradient_for_update(theta, None, 7)]

    whole = one_pass()
    monkeypatch.setattr(predictor, "BLOCK_CELLS", 1)
    in_blocks = one_pass()
    monkeypatch.setenv("FITSCOPE_THREADS", "1")
    assert in_blocks == approx(whole) and np.array_equal(one_pass(), in_blocks)


def test_dropout_is_inverted_and_backpropagated_through_the_same_units():
    X, y = rows(0)
    objective = objective_for(X, y, 0, {"hidden": [3], "activation": "tanh", "dropout": 0.25})
    theta, row = np.random.default_rng(1).normal(size=objective.size), np.array([0])
    kept = []
    for t in range(600):
        gradient = objective.gradient_for_update(theta, row, t)
        kept.append(gradient[-3:] != 0)
        if t < 10:  # dropping a unit is the same as zeroing its outgoing weight
            mask = np.r_[np.ones(13), kept[-1] / 0.75]
            expected = central_differences(
                lambda at, mask=mask: reference_loss(at * mask, [3, 1], "tanh", X[:1], y[:1], 0),
                theta,
            )
            assert gradient == approx(expected, abs=1e-6)
    assert np.mean(kept, axis=0) == approx(0.75, abs=0.06)
    assert np.abs(np.corrcoef(np.array(kept).T) - np.eye(3)).max() < 0.15


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_the_objective_is_scikit_learns_with_alpha_converted(n_classes):
    X, y = rows(n_classes)
    kind, factor = (MLPClassifier, 1) if n_classes else (MLPRegressor, 2)
    peer = kind(alpha=2 * 0.7 / factor, solver="lbfgs", max_iter=5, random_state=0)
    peer.set_params(hidden_layer_sizes=(4, 3)).fit(X, y)
    layers = zip(peer.intercepts_, peer.coefs_, strict=True)
    theta = np.concatenate([np.r_[biases, weights.ravel()] for biases, weights in layers])
    objective = objective_for(X, y, n_classes, {"hidden": [4, 3]}, regularizer=RIDGE)
    assert objective.value(theta) == approx(factor * peer.loss_)
    assert objective.predictor(theta).predict(X).values == approx(peer.predict(X))


@pytest.mark.parametrize(("n_classes", "unit"), [(0, 1), (0, 1e5), (2, 1), (3, 1)])
def test_with_no_hidden_layer_it_is_the_linear_model(n_classes, unit):
    (X, y), weights = rows(n_classes, 60), np.linspace(0.5, 2, 60)
    keys = {"task": "classification" if n_classes else "regression", "regularizer": RIDGE}
    y = y if n_classes else (y + 40) * unit
    linear = fit(X, y, sample_weight=weights, **keys)
    model = {"name": "mlp", "hidden": []}
    network = fit(X, y, model=model, optimizer="lbfgs", sample_weight=weights, **keys)
    assert network.status == "converged" and network.objective == approx(linear.objective)
    method = "predict_proba" if n_classes else "predict"
    assert getattr(network, method)(X) == approx(getattr(linear, method)(X), rel=1e-5)


def test_a_weight_of_two_counts_as_the_row_twice():
    (X, y), counts = rows(3), np.arange(23) % 3 + 1
    model, repeated = {"hidden": [4]}, np.repeat(np.arange(23), counts)
    weighted = objective_for(X, y, 3, model, counts * 1.0, regularizer=RIDGE)
    copies = objective_for(X[repeated], y[repeated], 3, model, regularizer=RIDGE)
    theta = np.random.default_rng(1).normal(size=weighted.size)
    assert weighted.value(theta) == approx(copies.value(theta))
    assert weighted.gradient(theta) == approx(copies.gradient(theta))


def test_no_bias_is_penalised():
    objective = objective_for(*rows(3), 3, {"hidden": [2]}, regularizer="elastic-net")
    is_bias = np.array([name.endswith(" bias") for name in objective.names()])
    assert is_bias.sum() == 5
    for strengths in objective.penalties():
        assert np.array_equal(strengths == 0, is_bias)
