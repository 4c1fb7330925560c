"""The implicit gradient against refitting, and the rows that follow it."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from support.attacks import mixed_table, trained
from support.studies import studied

from fitscope.solvers.attacks.poisoning.gradient import poisoned_fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.runtime.pausing import finish

RIDGE = {"regularizer.name": "ridge", "regularizer.alpha": 5.0}
TIGHT = {"stop.tolerance": 1e-15}


@pytest.mark.parametrize(
    "values",
    [
        {"data.name": "quadratic", "data.validation": 0.3, "features.degree": 3, **RIDGE},
        {"data.name": "line", "data.validation": 0.3, "model.intercept": False, **RIDGE},
        {"data.name": "moons", **TIGHT},
        {"data.name": "moons", "features.scale": "none", **RIDGE, **TIGHT},
        {"data.name": "moons", "features.degree": 2, **RIDGE, **TIGHT},
        {"data.name": "wine", "model.class_weight": "balanced", **RIDGE, **TIGHT},
        {"data.name": "penguins", "data.target": "body_mass", **RIDGE},
    ],
)
def test_the_implicit_gradient_agrees_with_refitting_after_a_small_move(values):
    prepared, _, validation = trained(values)
    rng, train, poisoned = np.random.default_rng(0), prepared.train, np.array([1, 5, 8])
    filled = np.where(np.isnan(train.X), np.nanmedian(train.X, axis=0).round(), train.X)
    train = replace(train, X=filled, sample_weight=rng.uniform(0.5, 2, len(train)))
    is_number = [not column.categories for column in (*train.columns, train.target)]
    scale = 1e-3 * np.c_[train.X, train.y].std(axis=0) * is_number
    move = scale * rng.standard_normal((len(poisoned), len(scale)))

    def refitted(sign):
        X, y = train.X.copy(), train.y.copy()
        X[poisoned] += sign * move[:, :-1]
        y[poisoned] += sign * move[:, -1]
        rows = replace(train, X=X, y=y)
        return finish(poisoned_fit(prepared.settings, rows, poisoned, validation))

    expected = (refitted(1).loss - refitted(-1).loss) / 2
    assert (refitted(0).gradient * move).sum() == pytest.approx(expected, rel=1e-3)
    assert expected != 0


def test_it_agrees_with_refitting_scikit_learns_ridge():
    values = {"data.name": "engel", "features.scale": "none", "data.validation": 0.3, **RIDGE}
    prepared, _, validation = trained(values)
    train = prepared.train

    def loss(shift):
        X = train.X + shift * (np.arange(len(train)) == 3)[:, None]
        return np.mean((Ridge(5.0).fit(X, train.y).predict(validation.X) - validation.y) ** 2)

    fit = finish(poisoned_fit(prepared.settings, train, np.array([3]), validation))
    assert fit.loss == pytest.approx(loss(0))
    assert fit.gradient[0, 0] == pytest.approx((loss(0.01) - loss(-0.01)) / 0.02, rel=1e-4)


@pytest.mark.parametrize("target", ["y", "income"])
def test_the_rows_move_within_the_range_and_do_more_harm_than_flips(tmp_path, target):
    values = {**mixed_table(tmp_path), "data.target": target, "attack.fraction": 0.1}
    moved, flipped = (
        studied("poisoning", {**values, "attack.method": method})
        for method in ("gradient", "targeted-flip")
    )
    detail = moved.curves[0].detail
    clean, rows = detail.victim.train, detail.rows
    before, after = np.c_[clean.X, clean.y], np.c_[rows.X, rows.y]
    assert not (after > np.nanmax(before, axis=0)).any()
    assert not (after < np.nanmin(before, axis=0)).any()
    assert np.array_equal(np.isnan(after), np.isnan(before))
    is_fixed = [bool(c.categories) or c.unit == "booleans" for c in clean.columns]
    assert np.array_equal(rows.X[:, is_fixed], clean.X[:, is_fixed])
    others = np.delete(np.arange(len(rows)), detail.poisoned)
    assert np.array_equal(after[others], before[others], equal_nan=True)
    assert len(detail.poisoned) == 12 and len(detail.steps) > 5
    assert np.array_equal(detail.steps[-1].poison.X, rows.X[detail.poisoned], equal_nan=True)
    loss = "validation.log_loss" if target == "y" else "validation.mse"
    assert moved.rows[0][loss] > flipped.rows[0][loss]


@pytest.mark.parametrize(
    "values", [{"model.name": "tree"}, {"model.name": "mlp"}, {"regularizer.name": "lasso"}]
)
def test_a_model_without_a_smooth_optimum_is_refused(values):
    with pytest.raises(InputError, match=r"set attack\.method to targeted-flip"):
        studied("poisoning", {"data.name": "moons", "attack.method": "gradient", **values})
