"""Label flips, and the scores of a model that trains on them."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier
from support.studies import column, studied

from fitscope.solvers.common.errors import InputError

IRIS = {"data.name": "iris", "model.name": "knn", "model.k": 1, "features.scale": "none"}


def _detail(values):
    return studied("poisoning", values).curves[0].detail


@pytest.mark.parametrize("method", ["random-flip", "targeted-flip"])
def test_the_score_is_that_of_training_on_the_flipped_labels(method):
    values = {**IRIS, "data.name": "moons", "attack.method": method, "attack.fraction": 0.25}
    result = studied("poisoning", values)
    (row,), detail = result.rows, result.curves[0].detail
    clean, held_out = detail.victim.train, detail.victim.held_out
    assert (detail.rows.y != clean.y).sum() == row["poisoned"] == len(clean) // 4
    assert np.array_equal(detail.rows.X, clean.X)
    for rows, name in ((detail.rows, "validation.accuracy"), (clean, "clean.accuracy")):
        assert row[name] == KNeighborsClassifier(1).fit(rows.X, rows.y).score(
            held_out.X, held_out.y
        )


def test_a_larger_fraction_flips_the_same_rows_and_more():
    few, many = (
        _detail({**IRIS, "attack.method": "random-flip", "attack.fraction": fraction})
        for fraction in (0.1, 0.5)
    )
    assert np.array_equal(few.rows.y[few.poisoned], many.rows.y[few.poisoned])
    assert set(many.rows.y[many.poisoned]) == {0, 1, 2}


def test_targeted_flips_take_the_rows_furthest_from_their_new_class():
    detail = _detail({"data.name": "iris", "attack.target": "VIRGINICA", "attack.fraction": 0.2})
    assert set(detail.rows.y[detail.poisoned]) == {2}
    assert set(detail.victim.train.y[detail.poisoned]) == {0}


@pytest.mark.parametrize("seed", range(3))
def test_targeted_flips_hurt_a_linear_model_more_than_random_ones(seed):
    grid = {"attack.method": ["random-flip", "targeted-flip"], "attack.fraction": [0.25]}
    result = studied("poisoning", {"data.name": "blobs", "seed": seed, "study.grid": grid})
    random, targeted = column(result, "validation.accuracy")
    assert targeted < random - 0.1


def test_a_number_is_flipped_within_its_range_and_any_metric_can_be_plotted():
    values = {"data.name": "line", "attack.method": "random-flip", "study.metric": "r2"}
    result = studied("poisoning", values)
    detail, scores = result.curves[0].detail, column(result, "validation.r2")
    before = detail.victim.train.y
    expected = before.min() + before.max() - before[detail.poisoned]
    assert detail.rows.y[detail.poisoned] == pytest.approx(expected)
    assert scores[0] == result.rows[0]["clean.r2"] > scores[-1] + 0.1


def test_running_out_of_rows_is_reported():
    grid = {"attack.fraction": [0.1, 0.9]}
    result = studied("poisoning", {"data.name": "moons", "study.grid": grid})
    assert [row["status"] for row in result.rows] == ["converged", "refused"]
    assert (
        result.rows[1]["validation.accuracy"] is None
        and result.rows[0].keys() == result.rows[1].keys()
    )
    assert "attack.fraction" in result.warnings[0]


@pytest.mark.parametrize(
    ("data", "message"), [("iris", "Did you mean 'setosa'"), ("line", "Give a number, or auto")]
)
def test_a_wrong_target_is_refused(data, message):
    with pytest.raises(InputError, match=message):
        studied("poisoning", {"data.name": data, "attack.target": "setos"})


@pytest.mark.parametrize("kind", ["poisoning", "backdoor"])
def test_a_fraction_of_less_than_one_row_is_not_reported_as_poison(kind):
    result = studied(kind, {"data.name": "moons", "attack.fraction": 0.001})
    assert result.message.startswith("With 0% of") and "rounds to none" in result.warnings[0]
