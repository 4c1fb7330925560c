import runpy
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import StandardScaler
from support.streaming import shrink_limits, sorted_columns, streamed, write_table

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry
from fitscope.solvers.training.streamed_history import finest

COLUMNS = sorted_columns()
X = np.column_stack([COLUMNS[name] for name in "abc"])
RIDGE = {"regularizer__name": "ridge", "regularizer__alpha": 300.0}
POISSON = Path(__file__).parents[4] / "docs/example-plugin/fitscope_poisson.py"


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return write_table(tmp_path_factory.mktemp("streamed") / "sorted.csv", COLUMNS)


@pytest.fixture
def start(table, monkeypatch):
    shrink_limits(monkeypatch)

    def start(target="sold", **keys):
        keys = {"data__target": target, "data__features": list("abc"), "data__validation": 0} | keys
        return streamed(table, **keys).start()

    return start


@pytest.mark.parametrize(
    "optimizer", ["auto", "sgd", "mini-batch", "momentum", "adagrad", "rmsprop"]
)
def test_a_sorted_file_reaches_scikit_learns_ridge(start, optimizer):
    model = start("price", optimizer__name=optimizer, **RIDGE).finish()
    scaler = StandardScaler().fit(X)
    theirs = Ridge(300).fit(scaler.transform(X), COLUMNS["price"])
    assert model.coefficients * scaler.scale_ == pytest.approx(theirs.coef_, abs=0.3)


def test_weights_and_balanced_classes_are_those_of_the_whole_file(start):
    keys = {"data__weights": "w", "model__class_weight": "balanced"}
    model, y, weights = start(**keys, **RIDGE).finish(), COLUMNS["sold"], COLUMNS["w"]
    scaler = StandardScaler().fit(X, sample_weight=weights)
    balanced = weights * (weights.sum() / 2 / np.bincount(y, weights))[y]
    theirs = LogisticRegression(C=1 / 600, tol=1e-8).fit(scaler.transform(X), y, balanced)
    assert model.coefficients * scaler.scale_ == pytest.approx(theirs.coef_[0], abs=0.02)


@pytest.mark.parametrize(
    ("target", "keys", "converges"),
    [
        ("grade", {}, True),
        ("sold", {"regularizer__name": "elastic-net", "regularizer__alpha": 0.03}, True),
        ("price", {"data__target_transform": "log", "features__scale": "minmax"}, True),
        ("price", {"model__name": "poisson", "data__weights": "w", **RIDGE}, True),
        ("price", {"model__loss": "huber"}, True),
        ("sold", {"model__name": "linear-svm", **RIDGE}, False),
    ],
)
def test_the_objective_is_close_to_the_optimum_in_memory(
    start, monkeypatch, target, keys, converges
):
    monkeypatch.setitem(registry().models, "poisson", runpy.run_path(str(POISSON))["SPEC"])
    model = start(target, **keys).finish()
    lowest = start(target, **keys, data__stream=False).finish().objective
    assert -1e-9 < (model.objective - lowest) / abs(lowest) < (1.1e-4 if converges else 1e-3)
    assert model.status == ("converged" if converges else "max-steps")


def test_a_target_far_from_zero_takes_no_longer(start):
    keys = {"data__derive": {"year": "1990 + price / 2"}, "stop__max_steps": 2}
    lowest = start("year", **keys, data__stream=False).finish().objective
    assert start("year", **keys).finish().objective < 1.001 * lowest


def test_small_steps_are_not_called_converged(start):
    run = start(optimizer__learning_rate=1e-7, stop__max_steps=3)
    assert run.finish().status == "max-steps"
    assert run.stepper.diagnose().remedy == {"optimizer.learning_rate": "auto"}


@pytest.mark.parametrize("target", ["sold", "year"])
def test_a_network_does_as_well_as_in_memory(start, target):
    keys = {"model__name": "mlp", "stop__max_steps": 8, "data__derive": {"year": "1990 + price"}}
    in_memory = start(target, **keys, data__stream=False).finish().objective
    assert start(target, **keys).finish().objective < 1.01 * in_memory


def test_a_schedule_counts_the_updates_of_the_whole_file(start):
    keys = {"optimizer__name": "momentum", "optimizer__batch_size": 1, "stop__max_steps": 2}
    keys |= {"optimizer__sampling": "in-order", "optimizer__learning_rate": 1e-3}
    keys |= {
        "optimizer__schedule": "inverse",
        "optimizer__decay_steps": 500,
        "optimizer__init": "zero",
    }
    keys |= {"data__shuffle": False, "data__validation": 0.001}  # so that the chunks are equal
    in_memory = start("price", **keys, data__stream=False).finish()
    assert start("price", **keys).finish().coefficients == pytest.approx(in_memory.coefficients)


def test_neither_a_pause_nor_a_replay_changes_the_numbers(start):
    whole = start(stop__max_steps=2)
    paused = whole.replay()
    whole.finish()
    while not paused.ending:
        paused.advance(seconds=0)
    assert paused.stepper.position().tolist() == whole.stepper.position().tolist()
    steps, losses = finest(paused.history)
    assert steps == [chunk / 6 for chunk in range(13)]
    assert losses.train == finest(whole.history)[1].train


def test_an_interruption_keeps_the_part_of_an_epoch_even_with_early_stopping(start):
    run = start(stop__patience=2, data__validation=0.2)
    while run.stepper.chunks_done < 3:
        run.advance(seconds=0)
    run.interrupt()
    assert run.snapshot().message == "Interrupted after 0.5 epochs."
    assert run.snapshot().coefficients[0] > 0.3


def test_early_stopping_counts_epochs(start):
    run = start(stop__patience=2, data__validation=0.2, stop__tolerance=0)
    assert (run.finish().status, run.steps) == ("early-stopped", run.best_step + 2)


def test_a_rate_that_is_too_large_diverges(start):
    model = start("price", optimizer__name="sgd", optimizer__learning_rate=5).finish()
    assert (model.status, model.steps) == ("diverged", 1)
    assert "optimizer.learning_rate" in model.message


def test_an_automatic_rate_survives_an_outlier_that_the_sample_lacks(tmp_path, monkeypatch):
    shrink_limits(monkeypatch)
    x = COLUMNS["a"].copy()
    x[1234] = 300
    path = write_table(tmp_path / "far.csv", {"x": x, "y": 2 * x + COLUMNS["c"]})
    prepared = streamed(path, optimizer__name="sgd", features__scale="none", data__validation=0)
    assert prepared.train.X.max() < 300
    assert prepared.start().finish().coefficients == pytest.approx([2], abs=0.01)


def test_a_model_whose_units_come_from_its_rows_is_refused(start, monkeypatch):
    spec = runpy.run_path(str(POISSON))["SPEC"]

    def objective(problem, settings):
        made = spec.objective(problem, settings)
        made.l2 = made.l2 + problem.y.std()
        return made

    monkeypatch.setitem(registry().models, "poisson", replace(spec, objective=objective))
    with pytest.raises(InputError, match="from chunk to chunk"):
        start("price", model__name="poisson").finish()
