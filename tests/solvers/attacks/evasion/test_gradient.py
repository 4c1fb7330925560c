"""Gradients by the inputs against central differences, and FGSM and PGD against known answers."""

import numpy as np
import pytest
from support.attacks import NORMS, adversarial, attacker_of, mixed_table, trained

from fitscope.solvers.attacks.evasion.gradient import scores_and_gradient

SHORT = {"stop.max_steps": 5}
DIGITS = {"data.name": "digits", "model.name": "logistic", "regularizer.name": "ridge"}


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "model",
    [
        {"model.name": "logistic", "regularizer.name": "ridge", "features.degree": 3},
        {"model.name": "svm", "features.degree": 2, "features.scale": "minmax"},
        {"model.name": "svm", "model.kernel": "poly"},
        {"model.name": "svm", "model.kernel": "linear"},
        {"model.name": "mlp", "model.hidden": [5, 4], "features.degree": 2, **SHORT},
        {"model.name": "mlp", "model.inputs": ["a^2", "a*c", "sin(2*income)", "c"], **SHORT},
    ],
)
def test_gradients_pass_through_scaling_and_polynomial_terms(tmp_path, model, n_classes):
    prepared, fitted, rows = trained({**mixed_table(tmp_path, n_classes=n_classes), **model})
    threat = attacker_of(prepared, fitted, units="sd").threat
    inputs, rng = threat.around(rows.X, rows.y), np.random.default_rng(0)
    scores, by_delta = scores_and_gradient(fitted, inputs, np.zeros_like(rows.X))
    weights = rng.standard_normal(scores.shape)
    direction = inputs.allowed(1e-6 * rng.standard_normal(rows.X.shape), np.inf)
    ahead, behind = (scores_and_gradient(fitted, inputs, s * direction)[0] for s in (1, -1))
    expected = np.vecdot(weights, ahead - behind) / 2
    assert np.vecdot(by_delta(weights), direction) == pytest.approx(expected, rel=1e-4, abs=1e-13)
    assert np.abs(expected).max() > 1e-8


def test_fgsm_is_the_sign_of_the_gradient_of_the_cross_entropy():
    prepared, model, rows = trained(DIGITS)
    rows = rows.take(np.flatnonzero(model.predict_encoded(rows.X).values == rows.y))
    errors = model.predict_encoded(rows.X).probabilities
    errors[np.arange(len(rows)), rows.y.astype(int)] = 0
    errors[np.arange(len(rows)), rows.y.astype(int)] = -errors.sum(axis=1)
    expected = np.clip(rows.X + 0.1 * np.sign(errors @ model.coefficients), 0, 1)
    is_fooled = model.predict_encoded(expected).values != rows.y
    X, distances = adversarial(attacker_of(prepared, model, method="fgsm"), rows, np.array([0.1]))
    assert ((distances <= 0.1) == is_fooled).all() and 0.2 < is_fooled.mean() < 0.9
    assert X[is_fooled] == pytest.approx(expected[is_fooled])


@pytest.mark.parametrize(("norm", "epsilon"), [(1, 2.0), (2, 0.5), (np.inf, 0.1)])
def test_pgd_fools_every_row_of_a_softmax_that_can_be_fooled(norm, epsilon):
    prepared, model, rows = trained(DIGITS)
    _, exact = adversarial(attacker_of(prepared, model, norm=norm), rows)
    by_pgd = attacker_of(prepared, model, norm=norm, method="pgd")
    _, found = adversarial(by_pgd, rows, np.array([epsilon]))
    assert ((found <= epsilon) == (exact <= epsilon)).all() and 0.1 < (
        exact <= epsilon
    ).mean() < 0.95


@pytest.mark.parametrize("norm", NORMS)
def test_pgd_on_a_kernel_svm_is_as_strong_as_trying_a_fine_grid(norm):
    prepared, model, rows = trained({"data.name": "moons", "model.name": "svm", "model.gamma": 3})
    square = np.stack(np.meshgrid(*[np.linspace(-0.3, 0.3, 31)] * 2), -1).reshape(-1, 2)
    ball = square[np.linalg.norm(square, norm, axis=1) <= 0.3]
    classes = model.predict_encoded((rows.X[:, None] + ball).reshape(-1, 2)).values
    can_be_fooled = (classes.reshape(len(rows), -1) != rows.y[:, None]).any(axis=1)
    _, distances = adversarial(attacker_of(prepared, model, norm=norm), rows, np.array([0.3]))
    assert (distances[can_be_fooled] <= 0.3).all() and 0.2 < can_be_fooled.mean() < 0.9


@pytest.mark.parametrize("norm", NORMS)
def test_the_search_for_the_nearest_input_is_not_lost_where_the_gradient_vanishes(norm):
    prepared, model, rows = trained({"data.name": "moons", "model.name": "svm", "model.gamma": 10})
    grid = np.stack(np.meshgrid(np.linspace(-2, 3, 150), np.linspace(-2, 2.5, 150)), -1)
    points = grid.reshape(-1, 2)
    gaps = np.linalg.norm(rows.X[:, None] - points, norm, axis=2)
    is_other = model.predict_encoded(points).values != rows.y[:, None]
    _, distances = adversarial(attacker_of(prepared, model, norm=norm), rows)
    assert (distances <= 1.1 * np.where(is_other, gaps, np.inf).min(axis=1)).all()


def test_the_path_starts_at_the_row_and_stays_in_the_ball():
    prepared, model, rows = trained({"data.name": "moons", "model.name": "svm"})
    path = attacker_of(prepared, model, norm=2, steps=10).path(rows.X[0], rows.y[0], 0.4)
    moved = np.linalg.norm(path - rows.X[0], axis=1)
    signed = (2 * rows.y[0] - 1) * model.predict_encoded(path).scores
    assert len(path) == 11 and moved[:2] == pytest.approx([0, 0.1]) and moved.max() < 0.4 + 1e-12
    assert signed[-1] < signed[1] < signed[0]
