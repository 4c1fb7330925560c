"""Each study preset shows what its text claims."""

import numpy as np
import pytest
from pytest import approx
from support.studies import column, last

from fitscope.presets.files import load_preset
from fitscope.presets.studies import plan

BEST_LINE_LOSS = 0.806585


def shown(name, **values):
    return last(plan(load_preset(name).with_values(values)).run())


def losses(result):
    return [np.array(history.train) for _, history in result.histories]


def coefficients(result):
    return np.array([list(weights.values()) for weights in result.scaled_coefficients])


def test_find_learning_rate():
    result = shown("find-learning-rate")
    errors = column(result, "validation.mse")
    assert errors[0] > 20 * errors[result.best]
    assert [row["status"] for row in result.rows[-2:]] == ["diverged"] * 2
    assert 0.05 < result.winner["optimizer.learning_rate"] < 0.484


def test_find_alpha():
    result = shown("find-alpha")
    errors = column(result, "validation.mse")
    assert (len(errors), result.total) == (20, 101)
    assert min(errors[0], errors[-1]) > 1.8 * errors[result.best]


@pytest.mark.parametrize("seed", range(6))
def test_importance(seed):
    assert shown("importance", seed=seed).rows[0]["column"] == "bill_length"


def test_svm_grid():
    scores = column(shown("svm-grid"), "validation.accuracy").reshape(6, 6)
    assert (np.diff(scores[1:4].argmax(axis=1)) < 0).all()  # a larger γ wants a smaller C
    assert scores.max() > max(scores[0, 0], scores[-1, -1]) + 0.05


def test_cross_validation():
    errors = column(shown("cross-validation"), "validation.mse")
    assert len(errors) == 10
    assert errors.max() > 3 * errors.min()


def test_learning_curves():
    under, over = shown("learning-curve-underfit"), shown("learning-curve-overfit")
    assert column(under, "validation.mse")[-6:] == approx(under.rows[-1]["train.mse"], rel=0.1)
    assert under.rows[-1]["train.mse"] > 2.5
    gap = column(over, "validation.mse") - column(over, "train.mse")
    assert over.rows[0]["train.mse"] < 1e-9
    assert gap[0] > gap[-8] > gap[-1] > 0
    assert over.rows[-1]["validation.mse"] == approx(1, abs=0.1)


def test_validation_curve():
    result = shown("validation-curve")
    errors = column(result, "validation.mse")
    assert (np.diff(column(result, "train.mse")) < 0).all()
    assert min(errors[0], errors[-1]) > 3 * errors[result.best]


def test_bias_variance():
    result = shown("bias-variance")
    shallow, *_, deep = result.rows
    assert shallow["bias2"] > 3 * shallow["variance"]
    assert deep["variance"] > 20 * deep["bias2"]
    assert 0 < result.best < len(result.rows) - 1
    parts = sum(column(result, part) for part in ("bias2", "variance", "noise"))
    assert parts == approx(column(result, "error"), rel=0.02)


def test_ridge_path():
    weights = coefficients(shown("ridge-path"))
    sizes = np.linalg.norm(weights, axis=1)
    assert weights.all()
    assert (np.diff(sizes) > 0).all()
    assert sizes[0] < sizes[-1] / 20


def test_lasso_path():
    used = coefficients(shown("lasso-path")) != 0
    assert not used[0].any()
    assert used[-1].all()
    assert used.argmax(axis=0)[:3].max() < used.argmax(axis=0)[3:].min()


def test_elastic_net_is_steadier():
    def useful_weights(seed):
        """Of each penalty, where they first add up to 3 of their true 4."""
        paths = coefficients(shown("elastic-net-steadier", seed=seed))[:, :4].reshape(2, -1, 4)
        return [path[np.argmax(path.sum(axis=1) > 3)] for path in paths]

    lasso, net = np.array([useful_weights(seed) for seed in (42, 1, 2, 3, 4)]).transpose(1, 0, 2)
    assert net.all()
    assert not lasso.all(axis=1).any()
    assert lasso.std(axis=0).mean() > 5 * net.std(axis=0).mean()


def test_batch_against_stochastic():
    batch, mini, stochastic = losses(shown("batch-vs-stochastic"))
    assert batch[1] > mini[1] > stochastic[1]
    assert (np.diff(batch) < 0).all()
    assert stochastic[-10:].std() > 5 * mini[-10:].std() > 0


def test_three_learning_rates():
    result = shown("three-learning-rates")
    slow, good, too_large = losses(result)
    assert slow[-1] > 1.2 * BEST_LINE_LOSS
    assert good[-1] < 1.03 * BEST_LINE_LOSS
    assert (np.diff(too_large) > 0).all()
    assert result.rows[2]["status"] == "diverged"


def test_scaled_against_unscaled():
    unscaled, *scaled = column(shown("scaled-vs-unscaled"), "train.log_loss")
    assert unscaled > 10 * max(scaled)


def test_classifiers_on_moons():
    scores = {r["model.name"]: r["validation.accuracy"] for r in shown("classifiers-on-moons").rows}
    straight = [scores.pop(name) for name in ("logistic", "linear-svm", "naive-bayes")]
    assert min(scores.values()) > max(straight) + 0.03


def test_optimizer_race():
    plain, momentum, adam, lbfgs = losses(shown("optimizer-race"))
    assert plain[-1] > 2 * max(momentum[-1], adam[-1])
    assert lbfgs[-1] < min(momentum[-1], adam[-1])
    assert len(lbfgs) < 30


def test_the_normal_equation_against_descent():
    """Both reach the same fit. Descent's epochs of m·d grow far less than the features do."""
    grid = {"data.rows": [3000], "data.columns": [30, 300]}
    result = shown("normal-equation-vs-descent", study={"grid": grid})
    errors, steps = column(result, "train.mse"), column(result, "steps")
    assert errors[1::2] == approx(errors[::2], rel=1e-4)
    assert steps[3] < 3 * steps[1]
    assert result.winner is None  # scores on different rows cannot be ranked
