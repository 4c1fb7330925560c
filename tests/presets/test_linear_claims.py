"""The descriptions of the linear presets are true. The course's test checks the rest."""

import numpy as np
import pytest
from pytest import approx

from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.solvers.training.diagnostics import diagnose

BEST_LINE = (4.2151, 2.7701)
ON_THE_LINE = ["line-exact", "line-descent", "line-search", "momentum", "adagrad", "adam"]
NOISY = ["line-sgd", "line-mini-batch", "rmsprop"]
OTHERS = ["quadratic", "ridge", "lasso", "iris-logistic", "iris-softmax", "cancer-threshold"]


def finished(name, changes=None):
    run = prepare(load_preset(name).with_values(changes or {})).start()
    run.advance()
    return run


def moves(name):
    """The size of each weight's move in each of the first 100 epochs."""
    return np.abs(np.diff(finished(name).history.positions[:101], axis=0))


@pytest.mark.parametrize("name", [*ON_THE_LINE, *NOISY])
def test_every_optimizer_converges_to_the_best_line(name):
    arrived = finished(name).stepper.position()
    assert arrived == approx(BEST_LINE, abs=0.15 if name in NOISY else 0.01)


@pytest.mark.parametrize("name", [*ON_THE_LINE, *NOISY, *OTHERS, "linear-svm", "early-stopping"])
def test_an_ordinary_preset_gets_no_diagnosis(name):
    prepared = prepare(load_preset(name))
    run = prepared.start()
    assert diagnose(run, run.finish(), prepared.sets) is None


def test_momentum_converges_where_plain_descent_is_slow():
    plain = finished("momentum", {"optimizer.name": "batch-gd"})
    assert plain.status == "max-steps"
    assert abs(plain.stepper.position() - BEST_LINE).max() > 0.05
    assert finished("momentum").status == "converged"


def test_the_adaptive_steps_have_the_lengths_that_are_claimed():
    assert moves("adam")[:5] == approx(0.3, rel=0.1)
    assert moves("rmsprop")[20:70] == approx(0.03, rel=0.25)
    assert (np.diff(moves("adagrad")[:5], axis=0) < 0).all()


def test_the_line_search_only_descends_from_four_times_the_limit():
    run = finished("line-search")
    assert run.settings.optimizer["learning_rate"] > 4 * 0.484255
    assert (np.diff(run.history.objective) <= 0).all()


def test_just_under_the_limit_does_not_diverge():
    assert finished("line-diverges", {"optimizer.learning_rate": 0.48}).status == "converged"


def test_the_parabola():
    model = finished("quadratic").snapshot()
    assert (model.intercept, *model.coefficients) == approx((1.78, 0.93, 0.56), abs=0.005)


def test_newton_needs_few_steps():
    assert finished("iris-logistic").steps < 10


def test_one_outlier_pulls_least_squares_and_not_huber():
    def slope(changes):
        return finished("huber-outlier", changes).snapshot().coefficients[0]

    clean = slope({"model.loss": "squared", "data.edits": None})
    assert slope({}) == approx(clean, abs=0.3)
    assert slope({"model.loss": "squared"}) < 0 < clean


def test_descent_finds_the_widest_margin():
    exact = finished("linear-svm", {"optimizer.name": "auto"}).snapshot()
    assert finished("linear-svm").snapshot().objective == approx(exact.objective, rel=0.01)
