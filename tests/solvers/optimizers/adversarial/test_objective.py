"""Adversarial training through PGD, and what the regularizer goes with."""

from itertools import product

import numpy as np
import pytest
from pytest import approx
from scipy.special import softmax
from sklearn.datasets import load_digits, make_moons

from fitscope.solvers import fit
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.optimizers.plugin_objective import objective_of
from fitscope.solvers.testing.cases import Combination
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.problem import make_problem

MOONS = make_moons(120, noise=0.15, random_state=0)
SMALL_NETWORK = {"model.hidden": [5], "model.activation": "tanh"}
CASES = [
    ("logistic", 3, {}),
    ("logistic", 2, {"features.degree": 3}),
    ("linear-svm", 3, {}),
    ("linear", 0, {"features.degree": 2}),
    ("mlp", 3, SMALL_NETWORK),
    ("mlp", 0, {**SMALL_NETWORK, "model.inputs": ["x1*x2", "sin(x1)", "x2"]}),
]


def objective_at_random(model, n_classes, keys):
    keys = {"features.scale": "minmax", "regularizer.epsilon": 0.05, **keys}
    case = Combination(model, "auto", "adversarial", n_classes, keys)
    problem = make_problem(case.settings(), case.sample()).reweighted(np.linspace(0.5, 2, 60))
    risk = objective_of(problem, case.settings())
    return risk, np.random.default_rng(0).normal(size=risk.size), case.sample().X


@pytest.mark.parametrize("case", CASES)
def test_the_attack_finds_the_worst_point_of_a_grid_over_the_raw_columns(case):
    risk, theta, X = objective_at_random(*case)
    steps, design = np.linspace(-0.05, 0.05, 5), risk.problem.preprocessor.design
    losses = [
        risk.clean.row_losses(theta, design(X + np.array([a, b, 0])), np.arange(60))
        for a, b in product(steps, steps)
    ]
    worst = np.average(np.max(losses, axis=0), weights=risk.problem.sample_weight)
    clean = risk.clean.value(theta)
    assert risk.value(theta) - clean == approx(worst - clean, rel=0.05)


@pytest.mark.parametrize("case", [*CASES, ("logistic", 2, {}), ("linear", 0, {})])
def test_the_gradient_agrees_with_differences_and_with_its_batches(case):
    risk, theta, _ = objective_at_random(*case)
    steps = 1e-7 * np.eye(risk.size)
    differences = [(risk.value(theta + h) - risk.value(theta - h)) / 2e-7 for h in steps]
    assert risk.gradient(theta) == approx(differences, abs=1e-5)
    halves = [risk.gradient(theta, rows) for rows in np.arange(60).reshape(2, -1)]
    assert np.mean(halves, axis=0) == approx(risk.gradient(theta))
    assert risk.values(theta[None]) == approx([risk.value(theta)])


def accuracy_under_pgd(model, X, y):
    """At ε = 0.1 in L∞, with every pixel kept between 0 and 1."""
    moved, own, survives = X, np.eye(10)[y], model.predict(X) == y
    for _ in range(20):
        scores, backward = model.predictor.differentiate(moved)
        step = 0.02 * np.sign(backward(softmax(scores - 1e9 * own, axis=1) - own))
        moved = np.clip(np.clip(moved + step, X - 0.1, X + 0.1), 0, 1)
        survives &= model.predict(moved) == y
    return survives.mean()


@pytest.mark.parametrize("model", ["logistic", {"name": "mlp", "hidden": [32], "dropout": 0.1}])
def test_it_makes_digits_harder_to_attack(model):
    X, y = load_digits(return_X_y=True)
    plain, defended = (
        fit(X[:1600:4] / 16, y[:1600:4], task="classification", model=model, regularizer=name)
        for name in ("none", "adversarial")
    )
    held_out = X[1::4] / 16, y[1::4]
    assert accuracy_under_pgd(defended, *held_out) > accuracy_under_pgd(plain, *held_out) + 0.1
    assert defended.status == "max-steps"


def test_a_strong_attack_does_not_hold_the_weights_at_zero():
    regularizer = {"name": "adversarial", "epsilon": 0.45}
    model = fit(*MOONS, task="classification", regularizer=regularizer, features={"degree": 3})
    assert model.objective < np.log(2) - 0.01


def test_a_member_is_attacked_through_the_terms_of_its_ensemble():
    member = {"name": "logistic", "regularizer": {"name": "adversarial"}}
    alone, voting = (
        fit(*MOONS, task="classification", features={"degree": 3}, **keys)
        for keys in (
            {"regularizer": "adversarial"},
            {"model": {"name": "voting", "voters": [member, member]}},
        )
    )
    assert voting.predictor.member(0).coefficients == approx(alone.predictor.coefficients)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_an_epsilon_that_leaves_only_a_constant_is_diagnosed(n_classes):
    name, keys = "logistic" if n_classes else "linear", {"regularizer.epsilon": 20}
    case = Combination(name, "auto", "adversarial", n_classes, keys)
    run = Run(case.settings(), make_problem(case.settings(), case.sample(plain=True)))
    run.finish()
    assert run.stepper.diagnose().remedy == {"regularizer.epsilon": 5}


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"model": "tree"}, "cannot be trained adversarially.*one of linear, mlp"),
        ({"model": "svm"}, "cannot be trained adversarially"),
        ({"optimizer": "newton"}, "has corners; choose the optimizer auto"),
        ({"optimizer": "normal-equation"}, "has corners; choose the optimizer auto"),
        ({"optimizer": "smoothed-newton", "features": {"degree": 2}}, "of degree 1"),
    ],
)
def test_what_cannot_work_is_refused(keys, message):
    with pytest.raises(ValueError, match=message):
        resolve({"regularizer": "adversarial", **keys}, "regression")


def test_a_table_with_no_number_to_move_is_refused():
    with pytest.raises(ValueError, match="every feature here is a category"):
        fit(
            [["a"], ["b"], ["a"], ["b"]],
            [0, 1, 1, 0],
            task="classification",
            regularizer="adversarial",
        )
