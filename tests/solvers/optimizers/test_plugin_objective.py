"""Every optimizer trains a model that is only an objective."""

import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx
from sklearn.linear_model import GammaRegressor, PoissonRegressor, QuantileRegressor
from support.linear import GRADIENT_METHODS, penalty, theta

from fitscope.solvers import fit
from fitscope.solvers.core.registry import registry
from fitscope.solvers.plugin import LossProperties

EXAMPLE = runpy.run_path(str(Path(__file__).parents[3] / "docs/example-plugin/fitscope_poisson.py"))
Poisson = EXAMPLE["PoissonObjective"]
EXACT = ("auto", "lbfgs", "newton", "coordinate-descent")
RANDOM = np.random.default_rng(0)
X = RANDOM.normal(size=(80, 3))
SCORES = X @ [0.6, -0.4, 0]
COUNTS = {level: RANDOM.poisson(np.exp(level + SCORES)) for level in (-1, 1, 8)}


class FullBatchPoisson(Poisson):
    def gradient(self, theta):
        return super().gradient(theta)


class Gamma(Poisson):
    """Its curvature at zero is hundreds of times that at the optimum."""

    def value(self, theta):
        return np.mean(self.X @ theta + self.y * np.exp(-self.X @ theta))

    def gradient(self, theta, rows=slice(None)):
        errors = 1 - self.y[rows] * np.exp(-self.X[rows] @ theta)
        return errors @ self.X[rows] / len(errors)


class Median(Poisson):
    """Its curvature is zero between the corners and infinite on them."""

    def value(self, theta):
        return np.mean(np.abs(self.X @ theta - self.y))

    def gradient(self, theta, rows=slice(None)):
        signs = np.sign(self.X[rows] @ theta - self.y[rows])
        return signs @ self.X[rows] / len(signs)


class Rosenbrock(Poisson):
    """It is not convex, and its minimum is at θ₀ = θ₁ = 1."""

    def starting_point(self):
        return [-1.2, 1, 0, 0]

    def value(self, t):
        return (1 - t[0]) ** 2 + 100 * (t[1] - t[0] ** 2) ** 2

    def gradient(self, t):
        valley = t[1] - t[0] ** 2
        return [-2 * (1 - t[0]) - 400 * t[0] * valley, 200 * valley, 0, 0]


@pytest.fixture
def trained(monkeypatch):
    def train(y, objective=Poisson, X=X, spec=None, **keys):
        declared = replace(EXAMPLE["SPEC"], objective=objective, **spec or {})
        monkeypatch.setitem(registry().models, "poisson", declared)
        return fit(X, y, task="regression", model="poisson", **keys)

    return train


def of_peer(peer, y, X=X, **keys):
    peer.set_params(tol=1e-12, solver="newton-cholesky").fit(X, y, **keys)
    return np.append(peer.intercept_, peer.coef_)


@pytest.mark.parametrize("optimizer", [*GRADIENT_METHODS, *EXACT])
@pytest.mark.parametrize("level", COUNTS)
def test_the_defaults_reach_scikit_learns_poisson_fit(trained, optimizer, level):
    model = trained(COUNTS[level], optimizer=optimizer)
    expected = of_peer(PoissonRegressor(alpha=0), COUNTS[level])
    assert theta(model) == approx(expected, abs=1e-5 if optimizer in EXACT else 0.02)
    assert model.warnings == ()


@pytest.mark.parametrize("optimizer", ["mini-batch", "adam", "newton"])
def test_weights_and_ridge_reach_it_too(trained, optimizer):
    weights = np.linspace(0.2, 3, 80)
    model = trained(COUNTS[1], optimizer=optimizer, regularizer=penalty(8), sample_weight=weights)
    peer = PoissonRegressor(alpha=2 * 8 / weights.sum())
    assert theta(model) == approx(of_peer(peer, COUNTS[1], sample_weight=weights), abs=0.01)


@pytest.mark.parametrize("optimizer", ["auto", "batch-gd", "mini-batch", "adam"])
def test_the_lasso_meets_its_optimality_conditions(trained, optimizer):
    model = trained(COUNTS[1], optimizer=optimizer, regularizer=penalty(0.2, 1))
    gradient = (model.predict(X) - COUNTS[1]) @ X / 80
    assert model.coefficients[2] == 0 and abs(gradient[2]) < 0.4
    assert gradient[:2] == approx([-0.4, 0.4], abs=0.01)


@pytest.mark.parametrize("optimizer", ["adagrad", "rmsprop", "adam"])
@pytest.mark.parametrize("alpha", [0.2, 0.25, 0.3, 1])
def test_a_lasso_that_leaves_the_optimum_near_the_start_is_reached(trained, optimizer, alpha):
    y, lasso = 1.05 * COUNTS[1] / COUNTS[1].mean(), penalty(alpha, 1)
    model = trained(y, optimizer=optimizer, regularizer=lasso)
    assert theta(model) == approx(theta(trained(y, regularizer=lasso)), abs=1e-3)


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
def test_a_gradient_that_takes_no_rows_is_used_at_full_batch(trained, optimizer):
    model = trained(COUNTS[1], FullBatchPoisson, optimizer=optimizer)
    assert theta(model) == approx(of_peer(PoissonRegressor(alpha=0), COUNTS[1]), abs=1e-3)
    warned = any("takes no batch" in warning for warning in model.warnings)
    assert warned == (optimizer in ("sgd", "mini-batch"))


@pytest.mark.parametrize("optimizer", ["batch-gd", "sgd", "mini-batch", "momentum"])
def test_the_rate_suits_the_optimum_and_survives_a_steeper_start(trained, optimizer):
    y = np.random.default_rng(1).gamma(3, np.exp(5 + SCORES))
    model = trained(y, Gamma, optimizer=optimizer)
    assert theta(model) == approx(of_peer(GammaRegressor(alpha=0), y), abs=0.05)


@pytest.mark.parametrize("optimizer", EXACT)
def test_the_exact_optimizers_need_no_convexity(trained, optimizer):
    assert theta(trained(COUNTS[1], Rosenbrock, optimizer=optimizer))[:2] == approx(1, abs=1e-4)


@pytest.mark.parametrize("optimizer", EXACT)
@pytest.mark.parametrize("unit", [1e-100, 1e-20, 1e-9, 1e-6, 1e7])
def test_the_hessian_finds_its_own_differences_in_any_units(trained, optimizer, unit):
    model = trained(COUNTS[1], X=X * [unit, 1, 1], optimizer=optimizer)
    expected = of_peer(PoissonRegressor(alpha=0), COUNTS[1])
    assert theta(model) * [1, unit, 1, 1] == approx(expected, abs=1e-5)
    assert model.status == "converged"


@pytest.mark.parametrize("optimizer", ["batch-gd", "mini-batch"])
def test_descent_that_misses_a_tiny_column_has_not_converged(trained, optimizer):
    model = trained(COUNTS[1], X=X * [1e-12, 1, 1], optimizer=optimizer, stop={"max_steps": 500})
    assert model.status != "converged" and "need scaling" in model.message


def test_a_tiny_target_does_not_pass_for_a_perfect_fit(trained):
    model = trained(COUNTS[1] * 1e-12, optimizer="adam", stop={"max_steps": 400})
    slopes = of_peer(PoissonRegressor(alpha=0), COUNTS[1])[1:]
    assert model.status != "converged" or model.coefficients == approx(slopes, abs=0.02)


@pytest.mark.parametrize("optimizer", EXACT)
@pytest.mark.parametrize("seed", range(4))
def test_large_counts_that_vary_little_converge(trained, optimizer, seed):
    y = np.random.default_rng(seed).poisson(1e6 * np.exp(SCORES / 1000))
    model = trained(y, optimizer=optimizer)
    shift = [np.log(1e6), 0, 0, 0]
    assert model.status == "converged"
    assert theta(model) == approx(of_peer(PoissonRegressor(alpha=0), y / 1e6) + shift, abs=1e-6)


@pytest.mark.parametrize("optimizer", ["lbfgs", "adam", "batch-gd"])
def test_a_random_start_that_overflows_does_not_spoil_the_others(trained, optimizer):
    keys = {"X": X * [1000, 1, 1], "stop": {"max_steps": 100}}
    alone = trained(COUNTS[1], optimizer=optimizer, **keys)
    several = trained(COUNTS[1], optimizer={"name": optimizer, "starts": 6}, **keys)
    assert several.objective <= alone.objective


def test_a_hessian_and_a_bound_are_used_if_offered(trained):
    class Informed(Poisson):
        def hessian(self, theta):
            return 8 * (self.X.T * np.exp(self.X @ theta)) @ self.X / 80

        def lipschitz(self, batch_size):
            return 50.0

    gradient = np.append(1 - COUNTS[1].mean(), (1 - COUNTS[1]) @ X / 80)
    one_step = {"stop": {"max_steps": 1}}
    assert theta(trained(COUNTS[1], Informed, optimizer="batch-gd", **one_step)) == approx(
        -gradient / 50
    )
    rows = np.column_stack([np.ones(80), X])
    assert theta(trained(COUNTS[1], Informed, optimizer="newton", **one_step)) == approx(
        -np.linalg.solve(8 * rows.T @ rows / 80, gradient)
    )


@pytest.mark.parametrize("optimizer", ["batch-gd", "sgd", "momentum", "adagrad"])
def test_a_rate_that_is_too_large_diverges_with_a_remedy(trained, optimizer):
    model = trained(COUNTS[8], optimizer={"name": optimizer, "learning_rate": 100})
    assert model.status == "diverged"
    assert "optimizer.learning_rate to auto" in model.message


def test_descent_that_stalls_on_unscaled_features_says_so(trained):
    model = trained(COUNTS[1], X=X * [1, 1e4, 1], optimizer="batch-gd", stop={"tolerance": 1e-4})
    assert "features.scale to standard" in model.warnings[0]


def test_a_declared_corner_refuses_the_smooth_optimizers(trained):
    spec = {"loss_properties": lambda _: LossProperties(smooth=False)}
    with pytest.raises(ValueError, match="has a corner"):
        trained(COUNTS[1], spec=spec, optimizer="newton")
    assert trained(COUNTS[1], spec=spec).settings.optimizer["name"] == "adam"


@pytest.mark.parametrize("optimizer", GRADIENT_METHODS)
def test_the_automatic_rate_suits_a_loss_with_corners(trained, optimizer):
    y = 30 + 10 * SCORES + np.random.default_rng(1).normal(size=80)
    spec = {"loss_properties": lambda _: LossProperties(smooth=False)}
    model = trained(y, Median, spec=spec, optimizer=optimizer)
    best = np.mean(np.abs(QuantileRegressor(alpha=0).fit(X, y).predict(X) - y))
    assert model.objective == approx(best, rel=0.01)


def test_a_model_that_declares_no_weights_refuses_them(trained):
    with pytest.raises(ValueError, match="takes no sample or class weights"):
        trained(COUNTS[1], spec={"weighted": False}, sample_weight=np.ones(80))
