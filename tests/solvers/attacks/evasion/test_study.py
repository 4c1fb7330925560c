"""The evasion study's rows, its choice of ε and what it says of them."""

import numpy as np
import pytest
from support.attacks import trained, write_table
from support.studies import column, studied

MOONS = {"data.name": "moons"}


@pytest.mark.parametrize(
    ("model", "method"),
    [("logistic", "auto"), ("svm", "auto"), ("svm", "fgsm"), ("knn", "auto"), ("tree", "transfer")],
)
def test_accuracy_starts_at_the_runs_own_and_never_rises(model, method):
    values = {"data.name": "spirals", "model.name": model}
    _, fitted, rows = trained(values)
    result = studied("evasion", {**values, "attack.method": method})
    accuracy, epsilons = column(result, "accuracy"), column(result, "attack.epsilon")
    assert accuracy[0] == np.mean(fitted.predict_encoded(rows.X).values == rows.y)
    assert epsilons[0] == 0 and (np.diff(epsilons) > 0).all() and (np.diff(accuracy) <= 0).all()
    assert accuracy[1] > 0.6 * accuracy[0] > accuracy[-1]
    is_exact = model == "logistic"
    assert {row["exact"] for row in result.rows} == {is_exact}
    assert ("upper bound" in result.message) != is_exact


def test_one_epsilon_gives_one_row_and_a_curve_around_it():
    result = studied("evasion", {**MOONS, "model.name": "svm", "attack.epsilon": 0.2})
    (row,), detail = result.rows, result.curves[0].detail
    assert row["attack.epsilon"] == result.shown == 0.2
    assert detail.accuracies[detail.epsilons == 0.2] == [row["accuracy"]]
    assert detail.epsilons.min() == 0 and detail.epsilons.max() > 0.3


@pytest.mark.parametrize("model", ["logistic", "svm", "knn"])
def test_an_epsilon_of_zero_alone_is_the_clean_accuracy(model):
    (row,) = studied("evasion", {**MOONS, "model.name": model, "attack.epsilon": 0}).rows
    assert row["accuracy"] == row["clean_accuracy"] > 0.8


def test_a_row_counts_by_its_weight(tmp_path):
    rng = np.random.default_rng(0)
    x, weights = rng.standard_normal(100).round(3), rng.integers(1, 9, 100)
    y = np.where(x + rng.standard_normal(100) > 0, "b", "a")
    values = {**write_table(tmp_path, {"x": x, "w": weights, "y": y}), "data.weights": "w"}
    _, model, rows = trained(values)
    margins = (2 * rows.y - 1) * model.predict_encoded(rows.X).scores / model.coefficients[0]
    (row,) = studied("evasion", {**values, "attack.epsilon": 0.4}).rows
    assert row["accuracy"] == pytest.approx(np.average(margins > 0.4, weights=rows.sample_weight))
    assert row["accuracy"] != np.mean(margins > 0.4)


def test_a_slow_search_puts_every_curve_on_the_same_sample_and_says_so():
    values = {**MOONS, "data.rows": 3000, "attack.epsilon": 0.1, "attack.steps": 30}
    quick, slow = (
        studied("evasion", {**values, "study.grid": {"attack.method": ["exact", other]}})
        for other in ("pgd", "query")
    )
    assert column(quick, "rows").tolist() == [600, 600] and not quick.warnings
    assert column(slow, "rows").tolist() == [500, 500] and "on 500 rows" in slow.message
    assert slow.rows[0]["accuracy"] <= slow.rows[1]["accuracy"]
    assert any("500 of the 600" in warning for warning in slow.warnings)
    every = studied("evasion", {**values, "attack.method": "query", "attack.rows": "all"})
    assert every.rows[0]["rows"] == 600


def test_features_in_very_different_units_get_a_warning():
    values = {"data.name": "breast-cancer", "regularizer.name": "ridge"}
    assert "attack.units" in studied("evasion", values).warnings[0]
    assert not studied("evasion", {**values, "attack.units": "sd"}).warnings


@pytest.mark.parametrize(("model", "method"), [("svm", "fgsm"), ("knn", "transfer")])
def test_a_long_step_gives_much_the_same_figure_whatever_else_is_tried(model, method):
    values = {"data.name": "spirals", "model.name": model, "attack.method": method}
    grids = ([3], [0, 3], [0.2, 0.5, 1, 3])
    last = [
        studied("evasion", {**values, "study.grid": {"attack.epsilon": g}}).rows[-1] for g in grids
    ]
    assert np.ptp([row["accuracy"] for row in last]) <= 0.05
