import numpy as np
import pytest
from pytest import approx
from support.studies import column, last

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.studies import TrialSetup, bias_variance

ROWS, NOISE = 40, 0.25
FIXED = np.linspace(-1, 1, ROWS)[:, None]


def truth(X):
    return np.sin(3 * X[:, 0])


def draw(seed):
    y = truth(FIXED) + NOISE**0.5 * np.random.default_rng(seed).standard_normal(ROWS)
    return Data(FIXED, y, (Column("x"),), Column("y"))


def polynomial(values):
    settings = resolve({"features": {"degree": values["degree"]}}, "regression")
    return TrialSetup(settings, draw(0), draw=draw, truth=truth, noise_variance=NOISE)


@pytest.fixture(scope="module")
def fixed_design():
    return last(bias_variance(polynomial, {"degree": [1, 3, 7]}, 600))


def test_least_squares_has_its_closed_form(fixed_design):
    """On fixed inputs the variance is σ²·p/m, and the bias is what the projection leaves."""
    for row in fixed_design.rows:
        design = np.vander(FIXED[:, 0], row["degree"] + 1)
        left = truth(FIXED) - design @ np.linalg.lstsq(design, truth(FIXED))[0]
        assert row["bias2"] == approx(np.mean(left**2), abs=2e-4)
        assert row["variance"] == approx(NOISE * (row["degree"] + 1) / ROWS, rel=0.1)
        assert row["noise"] == NOISE


def test_the_parts_add_up_to_the_measured_error(fixed_design):
    parts = sum(column(fixed_design, part) for part in ("bias2", "variance", "noise"))
    assert parts == approx(column(fixed_design, "error"), rel=0.01)
    assert fixed_design.winner == {"degree": 3}


def test_the_drawn_mean_is_that_of_the_fits(fixed_design):
    curves = fixed_design.prediction_curves[-1]
    assert curves.truth == approx(np.sin(3 * curves.x))
    assert curves.mean == approx(curves.truth, abs=0.05)
    assert curves.fits.std(axis=0).min() > 0.05


def test_on_real_data_the_bootstrap_cannot_separate_noise_from_bias():
    settings = resolve({}, "regression")
    result = last(
        bias_variance(lambda _: TrialSetup(settings, draw(0), draw(1)), {"any": [1]}, 300)
    )
    (row,) = result.rows
    assert row["noise"] is None
    assert row["bias2"] + row["variance"] == approx(row["error"])
    assert row["bias2"] > NOISE > row["variance"] > 0
    assert "bootstrap" in result.message
    assert "noise cannot be separated from bias" in result.message


def test_for_classes_the_error_is_the_error_rate():
    """Every fit learns the same split, and one held-out row in five is labelled against it."""
    x = np.repeat([-1.0, 1.0], 10)[:, None]
    train = Data(x, (x[:, 0] > 0) * 1.0, (Column("x"),), Column("y", ("a", "b")))
    held_out = Data(x, np.abs(train.y - (np.arange(20) % 5 == 0)), train.columns, train.target)
    settings = resolve({"model": "tree"}, "classification", 2)
    (row,) = last(
        bias_variance(lambda _: TrialSetup(settings, train, held_out), {"any": [1]}, 5)
    ).rows
    assert (row["bias2"], row["variance"], row["error"]) == approx((0.2, 0, 0.2))
