"""Sample and class weights in the result, the CSV files, model files, commands and scripts."""

import csv
import io
import shlex

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics
from support.scripts import assert_same_rows, executed
from support.tables import read_new_rows

from fitscope.presets.experiment import Experiment
from fitscope.presets.export.command import command_for
from fitscope.presets.export.csv_text import predictions_csv
from fitscope.presets.export.model_file import load_model, save_model
from fitscope.presets.export.script import script_for
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.specs import ModelSpec

MODELS = [(s.name, task) for s in SPECS if isinstance(s, ModelSpec) for task in s.tasks]
TARGETS = {"regression": "price", "classification": "grade"}
PRICE = {"data.target": "price"}
GRADE = {"data.target": "grade", "regularizer.name": "ridge"}
IRIS = {
    "data.file": None,
    "data.features": None,
    "data.name": "iris",
    "data.weights": "petal_width",
}
BALANCED = {"model.class_weight": "balanced"}

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")


@pytest.fixture
def finished(mixed_table):
    def finish(keys):
        experiment = Experiment().with_values(mixed_table | {"data.weights": "fraction"} | keys)
        prepared = prepare(experiment)
        run = prepared.start(history=False)
        run.advance()
        return Result(prepared, run)

    return finish


def assert_script_agrees(result, capsys, tolerance):
    script = script_for(result.prepared)
    names = executed(script)
    assert_same_rows(names, result.prepared)
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    assert len(printed) >= 2
    for key, value in printed.items():
        name, metric = key.split()
        assert float(value) == approx(result.scores[name][metric], rel=tolerance), key
    return names


def test_the_results_metrics_are_scikit_learns(finished):
    result = finished(GRADE | {"data.positive": "top"})
    rows, prediction = result.prepared.sets["validation"], result.predictions["validation"]
    found, weights = result.as_json(), {"sample_weight": rows.sample_weight}
    probability = prediction.probabilities[:, 1]
    expected = {
        "accuracy": metrics.accuracy_score(rows.y, prediction.values, **weights),
        "roc_auc": metrics.roc_auc_score(rows.y, probability, **weights),
        "average_precision": metrics.average_precision_score(rows.y, probability, **weights),
        "log_loss": metrics.log_loss(rows.y, probability, **weights),
    }
    assert {key: found["metrics"]["validation"][key] for key in expected} == approx(expected)
    top = found["per_class"]["validation"]["top"]
    assert top["recall"] == approx(metrics.recall_score(rows.y, prediction.values, **weights))
    assert top["rows"] == approx(rows.sample_weight[rows.y == 1].sum())
    assert found["data"]["weights"] == found["experiment"]["data"]["weights"] == "fraction"


def test_the_baseline_is_the_weighted_mean(finished):
    result = finished(PRICE)
    train, held_out = result.prepared.train, result.prepared.sets["validation"]
    errors = (held_out.y - np.average(train.y, weights=train.sample_weight)) ** 2
    expected = np.average(errors, weights=held_out.sample_weight)
    assert result.baseline["validation"]["mse"] == approx(expected)


def test_the_predictions_file_has_the_weights(finished):
    result = finished(PRICE | {"data.weights": "count"})
    rows = csv.DictReader(io.StringIO(predictions_csv(result)))
    weights = result.prepared.source.data.sample_weight
    assert [float(row["weight"]) for row in rows] == weights.tolist()


def test_the_command_has_the_weights(finished):
    words = shlex.split(command_for(finished(GRADE | BALANCED).prepared.experiment))
    assert {"data.weights=fraction", "model.class_weight=balanced"} <= set(words)


@pytest.mark.parametrize(("name", "task"), MODELS)
def test_a_saved_model_predicts_the_same_without_weights(finished, tmp_path, name, task):
    numeric = {"data.features": ["size"]} if name == "wave" else {}
    balanced = BALANCED if task == "classification" else {}
    result = finished({"model.name": name, "data.target": TARGETS[task]} | numeric | balanced)
    save_model(result.model, result.prepared, tmp_path / "model")
    (tmp_path / "new.csv").write_text("size,colour,weight,shape\n9,red,1,round\n,,0,square\n")
    loaded = load_model(tmp_path / "model")
    rows = read_new_rows(str(tmp_path / "new.csv"), loaded.preprocessor.columns, loaded.reading)
    np.testing.assert_array_equal(
        loaded.predict_encoded(rows).values, result.model.predict_encoded(rows).values
    )
    assert loaded.settings.tables() == result.model.settings.tables()


@pytest.mark.parametrize(
    ("keys", "tolerance"),
    [
        (PRICE, 1e-7),
        (
            PRICE | {"data.weights": "count", "regularizer.name": "ridge", "features.degree": 2},
            1e-7,
        ),
        (PRICE | {"regularizer.name": "elastic-net", "stop.tolerance": 1e-12}, 1e-5),
        (PRICE | {"regularizer.name": "ridge", "model.intercept": False}, 1e-7),
        (PRICE | {"regularizer.name": "ridge", "features.scale": "minmax"}, 1e-7),
        (PRICE | {"data.features": ["weight"], "features.scale": "none"}, 1e-7),
        (PRICE | {"data.features": ["weight", "shape"], "features.scale": "none"}, 1e-7),
        (PRICE | {"data.edits": [{"remove": 3}, {"add": {"size": 3}, "target": 2}]}, 1e-7),
        (PRICE | {"model.name": "svm", "model.gamma": 0.3, "stop.tolerance": 1e-9}, 1e-5),
        (PRICE | {"model.name": "knn", "model.k": 25, "data.weights": "count"}, 1e-7),
        (PRICE | {"model.name": "tree", "model.max_depth": 1, "data.features": ["size"]}, 1e-7),
        (GRADE, 1e-7),
        (GRADE | BALANCED, 1e-7),
        (GRADE | BALANCED | {"data.weights": None}, 1e-7),
        (IRIS | BALANCED | {"model.name": "linear-svm", "regularizer.name": "ridge"}, 1e-7),
        (BALANCED | {"data.target": "grade", "model.name": "svm"}, 1e-7),
    ],
)
def test_the_script_reproduces_the_scores(finished, capsys, keys, tolerance):
    result = finished(keys)
    names = assert_script_agrees(result, capsys, tolerance)
    probabilities = result.predictions["train"].probabilities
    if probabilities is not None:
        theirs = names["model"].predict_proba(result.prepared.train.X)
        np.testing.assert_allclose(theirs, probabilities, atol=1e-5)


@pytest.mark.parametrize(
    "keys", [GRADE | {"model.name": "linear-svm"}, GRADE | PRICE | {"model.loss": "absolute"}]
)
def test_libsvm_at_a_tight_tolerance_has_a_limit_so_that_the_script_ends(finished, keys):
    assert "tol=1e-8, max_iter=10_000_000" in script_for(finished(keys).prepared)


@pytest.mark.parametrize("limit", [0, 10**6])
def test_the_script_has_the_weights_of_a_built_in_data_set(finished, capsys, monkeypatch, limit):
    monkeypatch.setattr("fitscope.presets.export.script.rows.MAX_EMBEDDED_CELLS", limit)
    result = finished(IRIS | {"data.target": "sepal_width"})
    assert_script_agrees(result, capsys, 1e-7)


def test_the_script_reads_the_file_and_drops_rows_of_weight_zero(finished):
    result = finished(PRICE | {"data.weights": "count"})
    assert result.prepared.source.dropped_rows == 12
    assert "csv.reader" in script_for(result.prepared)


@pytest.mark.parametrize(("name", "task"), MODELS)
def test_every_models_script_fits_the_same_weighted_design(finished, name, task):
    numeric = {"data.features": ["size"]} if name == "wave" else {}
    balanced = BALANCED if task == "classification" else {}
    result = finished({"model.name": name, "data.target": TARGETS[task]} | numeric | balanced)
    names = executed(script_for(result.prepared))
    np.testing.assert_allclose(names["design"], result.run.problem.design, atol=1e-12)
    if "balanced" in names:
        np.testing.assert_allclose(names["balanced"], result.run.problem.sample_weight)


@pytest.mark.parametrize(
    ("keys", "ignored"),
    [
        ({"model.name": "knn"}, "the sample weights"),
        ({"model.name": "knn", "data.weights": "count"} | BALANCED, "the class weights"),
        ({"model.name": "voting", "model.voters": ["knn", "tree"]}, "the sample weights"),
        ({"model.name": "voting", "model.voters": ["tree", "knn"], "data.weights": "count"}, None),
        ({"model.name": "bagging", "model.base": "knn", "model.members": 3}, None),
    ],
)
def test_a_script_says_when_its_estimator_ignores_the_weights(finished, keys, ignored):
    script = script_for(finished({"data.target": "grade"} | keys).prepared)
    assert len(executed(script)["predicted"]) > 0
    heading = script.partition("\n\n")[0].replace("\n# ", " ")
    assert f"ignores {ignored}." in heading if ignored else "ignores" not in heading
