from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
import pytest

from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.specs import Invariance
from fitscope.solvers.plugin import InputError, ModelSpec, OptimizerSpec, Prediction, Termination
from fitscope.solvers.testing import Combination, check_invariances, check_solver, combinations

FOUND = registry()
EVERYTHING = get_args(Invariance)
TIGHT = {"stop.tolerance": 1e-10}


@pytest.mark.parametrize(
    "model", [name for name in FOUND.models if not FOUND.models[name].penalised]
)
def test_every_valid_combination_keeps_its_invariances(model):
    for combination in combinations(model):
        check_invariances(combination)


@pytest.mark.parametrize(
    ("model", "keys"),
    [
        ("svm", {"model.kernel": "linear", **TIGHT}),
        ("svm", {"model.kernel": "poly", "model.degree": 2, **TIGHT}),
        ("svm", {"model.gamma": 0.5, **TIGHT}),
        ("knn", {"model.k": 4, "model.p": 1}),
        ("knn", {"model.p": 3, "model.weights": "distance"}),
        ("naive-bayes", {"model.smoothing": 0, "features.degree": 2}),
        ("tree", {"model.min_leaf": 4, "model.criterion": "entropy"}),
        ("tree", {"model.max_depth": 3, "model.categories": "two-way"}),
        ("tree", {"model.bins": 8, "model.pruning": 0.01}),
        ("tree", {"model.max_leaves": 6}),
        ("forest", {"model.members": 10, "model.min_leaf": 2, "model.bins": 8}),
        ("forest", {"model.members": 10, "model.categories": "each", "model.max_features": 2}),
        ("bagging", {"model.members": 10, "model.max_depth": 2}),
        ("bagging", {"model.members": 3, "model.base": "knn"}),
        ("adaboost", {"model.members": 10, "model.max_depth": 2}),
        ("adaboost", {"model.members": 3, "model.base": "naive-bayes"}),
        ("gradient-boosting", {"model.members": 10, "model.bins": 8, "model.max_leaves": 4}),
        ("voting", {"model.voters": ["tree", "knn"], "model.vote": "soft"}),
    ],
    ids=str,
)
def test_other_settings_keep_their_invariances(model, keys):
    for combination in combinations(model):
        check_invariances(combination.with_keys(keys))


@dataclass
class Line:
    """A least-squares fit of the target, or of each class's indicator."""

    centre: np.ndarray
    unit: np.ndarray
    mean: np.ndarray
    slopes: np.ndarray

    def predict(self, design):
        fitted = self.mean + (design - self.centre) / self.unit @ self.slopes
        if fitted.shape[1] == 1:
            return Prediction(fitted[:, 0])
        odds = np.exp(fitted)
        return Prediction(1.0 * fitted.argmax(axis=1), odds / odds.sum(axis=1, keepdims=True))


class Sound:
    """It has every invariance. Each subclass loses one."""

    def __init__(self, problem, settings):
        Y = (
            np.eye(problem.classes)[problem.y.astype(int)]
            if problem.classes
            else problem.y[:, None]
        )
        X, Y = self.prepare(problem.design.copy(), Y.copy(), problem)
        centre, unit, mean = X.mean(axis=0), self.deviations(X), Y.mean(axis=0)
        slopes = np.linalg.lstsq((X - centre) / unit, Y - mean, rcond=1e-6)[0]
        self.line, self.steps, self.ending = Line(centre, unit, mean, slopes), 0, None

    def prepare(self, X, Y, problem):
        return X, Y

    def deviations(self, X):
        return np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)

    def advance(self, steps):
        self.steps, self.ending = 1, Termination("converged", "Solved.")

    def objective(self):
        return 0.0

    def snapshot(self):
        return self.line


def faulty(prepare):
    return type("Faulty", (Sound,), {"prepare": lambda self, *arguments: prepare(*arguments)})


class AddsEpsilon(Sound):
    def deviations(self, X):
        return X.std(axis=0) + 1e-2


def without_a_category(X, Y, problem):
    is_kept = X[:, [term.name.startswith("kind") for term in problem.terms].index(True)] == 0
    return X[is_kept], Y[is_kept]


def refusing_unsorted_rows(X, Y, problem):
    if X[0, 2] != 1 or X[1, 3] != 1:
        raise InputError("Sort the rows.")
    return X, Y


def install(monkeypatch, start, invariances=EVERYTHING):
    spec = ModelSpec("line", "", start=start, invariances=lambda settings: invariances)
    monkeypatch.setitem(FOUND.models, "line", spec)


def test_a_sound_solver_passes(monkeypatch):
    install(monkeypatch, Sound)
    check_solver("line")


@pytest.mark.parametrize(
    ("start", "invariance", "message"),
    [
        (
            faulty(lambda X, Y, _: (1.0 * X.astype("f4"), Y)),
            "column offset",
            "adding .* to a column",
        ),
        (AddsEpsilon, "column unit", "a column by 1e-09"),
        (faulty(lambda X, Y, _: (X, Y.astype("f4"))), "target offset", "1e.09 to the target"),
        (faulty(lambda X, Y, _: (X, Y.round(12))), "target unit", "the target by 1e-12"),
        (faulty(lambda X, Y, _: (X, Y.clip(-1e99, 1e99))), "target unit", "target by 1e.150"),
        (faulty(lambda X, Y, _: (X[:-1], Y[:-1])), "row order", "permuting the rows changed"),
        (faulty(refusing_unsorted_rows), "row order", "refused the rows"),
        (faulty(lambda X, Y, _: (X * (np.arange(X.shape[1]) > 0), Y)), "column order", "columns"),
        (faulty(without_a_category), "category names", "renaming the categories"),
        (faulty(lambda X, Y, _: (X, Y + np.arange(Y.shape[1]))), "class names", "the classes"),
    ],
)
def test_a_lost_invariance_is_caught_if_it_is_declared(monkeypatch, start, invariance, message):
    install(monkeypatch, start, [invariance])
    with pytest.raises(AssertionError, match=message):
        check_solver("line")
    install(monkeypatch, start, [])
    check_solver("line")


def test_a_solver_that_bypasses_the_scaling_is_caught_with_nothing_declared(monkeypatch):
    install(monkeypatch, faulty(lambda X, Y, problem: (problem.base, Y)), [])
    with pytest.raises(AssertionError, match=r"features\.scale=standard: multiplying a column"):
        check_solver("line")


def test_a_misspelt_invariance_is_caught(monkeypatch):
    install(monkeypatch, Sound, ["rows"])
    with pytest.raises(AssertionError, match="'rows' is not one of column offset"):
        check_solver("line")


class GivesUp:
    """Gradient descent that takes a tiny step for convergence."""

    def __init__(self, problem, settings):
        self.goal = settings.model_spec.objective(problem, settings)
        self.theta, self.steps, self.ending = np.zeros(len(self.goal.names())), 0, None
        self.rate = 0.4 / (1 + np.mean(problem.design**2, axis=0).sum())

    def advance(self, steps):
        for _ in range(steps):
            step = self.rate * self.goal.gradient(self.theta)
            self.theta, self.steps = self.theta - step, self.steps + 1
            if np.abs(step).max() < 1e-4:
                self.ending = Termination("converged", "The step is tiny.")
                return

    def objective(self):
        return self.goal.value(self.theta)

    def snapshot(self):
        return self.goal.predictor(self.theta)


def test_an_optimizer_is_held_to_the_models_invariances_if_it_is_verified(monkeypatch):
    spec = OptimizerSpec("gives-up", "", start=GivesUp, steps=FOUND.optimizers["batch-gd"].steps)
    combination = Combination("linear", "gives-up", "none", 0)
    monkeypatch.setitem(FOUND.optimizers, "gives-up", spec)
    check_invariances(combination)
    monkeypatch.setitem(FOUND.optimizers, "gives-up", replace(spec, verified=True))
    with pytest.raises(AssertionError, match=r"adding 2000 to a column .* converged"):
        check_invariances(combination)
