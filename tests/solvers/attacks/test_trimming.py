"""Trimming finds poisoned rows, and costs little on clean ones."""

import numpy as np
import pytest
from support.attacks import write_table
from support.studies import column, studied

BOTH = {"study.grid": {"attack.defence": ["none", "trim"]}}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("method", ["targeted-flip", "gradient"])
def test_it_restores_a_line_even_if_the_poison_is_clustered(method, seed):
    values = {"data.name": "line", "attack.method": method, "attack.fraction": 0.2, "seed": seed}
    result = studied("poisoning", values | BOTH)
    poisoned, trimmed = column(result, "validation.mse")
    detail, clean = result.curves[1].detail, result.rows[0]["clean.mse"]
    assert poisoned > 4 * clean and trimmed < 1.5 * clean
    assert len(np.intersect1d(detail.trimmed, detail.poisoned)) >= 0.9 * len(detail.poisoned)


@pytest.mark.parametrize("model", [{"model.name": "tree"}, {"model.name": "knn", "model.k": 1}])
def test_it_helps_a_model_that_fits_every_training_row(model):
    values = {"data.name": "moons", "data.rows": 1000, "attack.method": "random-flip", **model}
    result = studied("poisoning", {**values, "attack.fraction": 0.15, **BOTH})
    poisoned, trimmed = column(result, "validation.accuracy")
    assert trimmed > poisoned + 0.05


def test_a_fixed_fraction_is_trimmed_from_clean_rows_too():
    values = {"data.name": "moons", "attack.defence": "trim", "attack.trim": 0.25}
    result = studied("poisoning", {**values, "attack.fraction": 0})
    detail, (row,) = result.curves[0].detail, result.rows
    assert (len(detail.poisoned), len(detail.trimmed)) == (0, 60)
    assert row["validation.accuracy"] == row["clean.accuracy"]


def test_a_rare_class_is_not_trimmed_away(tmp_path):
    x = np.random.default_rng(0).standard_normal(200).round(3)
    values = write_table(tmp_path, {"x": x, "y": ["rare"] * 5 + ["usual"] * 195})
    keys = {"attack.defence": "trim", "attack.trim": 0.3, "attack.fraction": 0}
    result = studied("poisoning", values | keys)
    detail = result.curves[0].detail
    assert "most of the clean rows of rare" in result.warnings[-1]
    assert set(np.delete(detail.rows.y, detail.trimmed)) == {0, 1}
