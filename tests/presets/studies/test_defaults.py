import numpy as np
import pytest
from support.studies import column, studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies.defaults import default_alphas
from fitscope.presets.studies.setup_factory import SetupFactory


@pytest.fixture
def tables(tmp_path):
    """The keys of a weighted table, and of the same table with its rows repeated instead."""
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 2))
    weights = np.where(X[:, 0] > 0.5, 9, 1)
    table = np.column_stack([X, X[:, 0] + random.normal(size=40) > 1.5, weights])
    repeated = np.repeat(table[:, :3], weights, axis=0)
    np.savetxt(tmp_path / "w.csv", table, "%.6f", ",", header="a,b,y,w", comments="")
    np.savetxt(tmp_path / "r.csv", repeated, "%.6f", ",", header="a,b,y", comments="")
    return (
        {"data.file": str(tmp_path / "w.csv"), "data.validation": 0, "data.weights": "w"},
        {"data.file": str(tmp_path / "r.csv"), "data.validation": 0},
    )


@pytest.mark.parametrize("penalty", ["lasso", "ridge"])
@pytest.mark.parametrize(
    "keys", [{}, {"data.task": "regression"}, {"model.class_weight": "balanced"}]
)
def test_weights_give_the_alphas_of_repeated_rows(tables, penalty, keys):
    weighted, repeated = (
        SetupFactory(Experiment().with_values(table | keys | {"regularizer.name": penalty}))
        for table in tables
    )
    assert default_alphas(weighted, {}, 5) == default_alphas(repeated, {}, 5)


@pytest.mark.parametrize("keys", [{"data.task": "regression"}, {"model.class_weight": "balanced"}])
def test_a_weighted_lasso_path_starts_with_every_coefficient_zero(tables, keys):
    n_nonzero = column(studied("path", tables[0] | keys), "nonzero")
    assert n_nonzero[0] == 0 < n_nonzero[6]


def test_runs_with_different_weights_are_not_ranked():
    grid = {"data.weights": ["petal_width", "petal_length"]}
    keys = {"data.name": "iris", "data.features": ["sepal_width"], "study.grid": grid}
    assert studied("compare", keys).winner is None
