"""The sentences of the presets on overfitting, validation and regularization are true."""

import numpy as np
import pytest
from pytest import approx
from support.claims import preset
from support.screens import check_preset

from fitscope.presets.topics import TOPICS

NAMES = (*TOPICS["Overfitting and validation"], *TOPICS["Regularization"])


def paths(outcome):
    """Return the coefficients at each α, from the largest α down."""
    return np.array([list(weights.values()) for weights in outcome.study.scaled_coefficients])


@pytest.mark.parametrize("name", NAMES)
def test_a_preset_shows_its_numbers(name):
    check_preset(name)


@pytest.mark.parametrize(
    "name", ["quadratic", "ridge", "lasso", "norm-balls", "lasso-corner", "early-stopping"]
)
def test_an_ordinary_preset_gets_no_diagnosis(name):
    assert preset(name).diagnosis == ""


def test_quadratic():
    parabola = preset("quadratic")
    rows, model = parabola.result.prepared.train, parabola.model
    weights = (model.intercept, *model.coefficients)
    assert weights == approx(np.polyfit(rows.X[:, 0], rows.y, 2)[::-1])
    assert weights == approx((1.781, 0.934, 0.565), abs=5e-4)


def test_overfitting():
    for each in preset("overfitting").seeds():
        assert each.diagnosis.startswith("Overfitting")


def test_underfit_and_overfit():
    for each in preset("underfit-and-overfit").seeds():
        line, parabola, wild = each.compared
        assert line.train["mse"] > parabola.train["mse"] > wild.train["mse"]
        assert parabola.valid["mse"] < min(line.valid["mse"], wild.valid["mse"])


def test_validation_curve():
    for each in preset("validation-curve").seeds():
        errors = each.column("validation.mse")
        assert (np.diff(each.column("train.mse")) < 0).all()
        assert min(errors[0], errors[-1]) > 1.2 * errors.min()


def test_learning_curve_underfit():
    for each in preset("learning-curve-underfit", {"study.sizes": 6}).seeds():
        level = each.column("train.mse")[-1]
        assert each.column("validation.mse")[-2:] == approx(level, rel=0.1)
        assert level > 2 * each.study.noise_variance


def test_learning_curve_overfit():
    for each in preset("learning-curve-overfit", {"study.sizes": 6}).seeds():
        gap = each.column("validation.mse") - each.column("train.mse")
        assert each.column("train.mse")[0] < 1e-9
        assert gap[2] > 3 * gap[-1]


def test_clouds_of_fits():
    for each in preset("clouds-of-fits").seeds():
        line, curve = each.study.rows
        assert line["bias2"] > 5 * line["variance"]
        assert curve["variance"] > 5 * line["variance"]
        fits = each.study.prediction_curves[1]
        assert np.median(abs(fits.mean - fits.truth)) < 0.15  # a tenth of the wave's amplitude


def test_bias_variance():
    fewer = {"study.repeats": 30, "study.grid": {"model.max_depth": [1, 4, 12]}}
    for each in preset("bias-variance", fewer).seeds():
        shallow, _, deep = each.study.rows
        assert shallow["bias2"] > 2 * shallow["variance"]
        assert deep["variance"] > 10 * deep["bias2"]
        assert each.study.best == 1


def test_cross_validation():
    for each in preset("cross-validation").seeds():
        errors = each.column("validation.mse")
        assert errors.max() > 2 * errors.min()


def test_ridge():
    for each in preset("ridge").seeds():
        plain, ridge = each.compared
        assert ridge.valid["mse"] < plain.valid["mse"]


def test_ridge_path():
    for weights in map(paths, preset("ridge-path").seeds()):
        assert weights.all()
        assert (np.diff(np.linalg.norm(weights, axis=1)) > 0).all()


def test_lasso():
    for each in preset("lasso").seeds():
        assert each.model.coefficients[:4].all()
        assert np.count_nonzero(each.model.coefficients[4:]) <= 4
    assert not preset("lasso").model.coefficients[4:].any()


def test_lasso_corner():
    for each in preset("lasso-corner").seeds():
        lasso, ridge = (run.model.coefficients for run in each.compared)
        assert np.flatnonzero(lasso).tolist() == [0]
        assert ridge.all()
    assert preset("lasso-corner", {"regularizer.alpha": 0.05}).model.coefficients.all()


def test_lasso_path():
    for weights in map(paths, preset("lasso-path").seeds()):
        first_used = (weights != 0).argmax(axis=0)
        assert not weights[0].any()
        assert first_used[:3].max() < first_used[3:][weights[:, 3:].any(axis=0)].min()


def test_find_alpha():
    for each in preset("find-alpha").seeds():
        errors = each.column("validation.mse")
        assert min(errors[0], errors[-1]) > 1.5 * errors.min()


def test_early_stopping():
    shown = preset("early-stopping")
    assert shown.run.status == "early-stopped"
    assert shown.history.validation[-1] > 10 * shown.valid["mse"]
    for each in shown.seeds():  # the rise depends on the rows, but the best epoch is always kept
        assert each.valid["mse"] <= min(each.history.validation) + 1e-12
