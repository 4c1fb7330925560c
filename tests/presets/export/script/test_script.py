import ast
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from support.scripts import assert_same_rows, executed

from fitscope.presets.data.datasets import DATASETS
from fitscope.presets.export.script import script_for
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.specs import ModelSpec

MODELS = [(s.name, task) for s in SPECS if isinstance(s, ModelSpec) for task in s.tasks]

pytestmark = pytest.mark.filterwarnings("error::FutureWarning", "error::DeprecationWarning")


@pytest.mark.parametrize("name", [n for n in DATASETS if not DATASETS[n].limits])
def test_every_data_set_gives_the_same_rows_and_split_without_fitscope(trained, name):
    prepared, _ = trained({"data.name": name, "data.test": 0.1, "seed": 7, "model.name": "svm"})
    script = script_for(prepared)
    assert_same_rows(executed(script), prepared)
    assert "from fitscope" not in script
    assert len(script.partition("ROWS =")[0].splitlines()) < 70


@pytest.mark.parametrize(
    "keys",
    [
        {"data.name": "iris", "data.features": ["petal_width"], "data.positive": "virginica"},
        {"data.name": "iris", "data.target": "petal_width"},
        {"data.name": "blobs", "data.classes": 5, "data.positive": "3", "data.rows": 77},
        {"data.name": "moons", "data.task": "regression"},
        {"data.name": "line", "data.shuffle": False, "data.test": 0.3},
        {"data.name": "line", "data.validation": 0},
        {"data.name": "line", "data.edits": [{"remove": 0}, {"add": {"x": 1}, "target": 30}]},
    ],
)
def test_choices_about_the_data_are_followed(trained, keys):
    prepared, _ = trained(keys)
    assert_same_rows(executed(script_for(prepared)), prepared)


@pytest.mark.parametrize(
    ("keys", "within"),
    [
        ({}, 1e-9),
        ({"features.degree": 3, "regularizer.name": "ridge", "regularizer.alpha": 3}, 1e-8),
        ({"regularizer.name": "lasso", "features.scale": "minmax"}, 1e-3),
        ({"regularizer.name": "elastic-net", "regularizer.l1_ratio": 0.3}, 1e-3),
        ({"regularizer.name": "ridge", "model.intercept": False}, 1e-8),
        ({"regularizer.name": "ridge", "model.intercept": False, "features.scale": "minmax"}, 1e-8),
        ({"regularizer.name": "ridge", "data.features": ["size"], "features.degree": 4}, 1e-8),
        ({"model.name": "svm", "model.C": 3}, 1e-2),
        ({"model.name": "knn", "model.p": 1}, 1e-9),
        ({"data.target": "grade", "regularizer.name": "ridge"}, 0),
        ({"data.target": "grade", "model.name": "svm", "model.kernel": "poly"}, 0),
        ({"data.target": "grade", "model.name": "naive-bayes", "data.features": ["size"]}, 0),
        ({"model.name": "tree", "model.max_depth": 2, "data.features": ["size", "weight"]}, 1e-9),
    ],
)
def test_the_script_predicts_what_fitscope_does(trained, mixed_table, keys, within):
    prepared, model = trained(mixed_table | {"data.target": "price"} | keys)
    script = script_for(prepared)
    names = executed(script)
    assert "mixed.csv" in script
    assert_same_rows(names, prepared)
    theirs = names["model"].predict(names["X"])
    np.testing.assert_allclose(
        theirs, model.predict_encoded(prepared.source.data.X).values, atol=within
    )


@pytest.mark.parametrize(
    "keys",
    [
        {},
        {"model.intercept": False},
        {"regularizer.name": "ridge", "regularizer.alpha": 4},
        {"regularizer.name": "ridge", "data.weights": "count"},
        {"model.name": "knn", "model.k": 3},
    ],
)
def test_the_script_encodes_missing_tied_and_unseen_categories_alike(trained, tmp_path, keys):
    random = np.random.default_rng(0)
    lines = ["pool,size,door,count,price"]
    for row in range(60):
        pool = "indoor" if row == 55 else ["", "fair", "good", "good"][random.integers(4)]
        door = "" if row in (0, 1, 58) else ["left", "right"][row % 2]  # tied in the training rows
        price = len(pool) - row % 2 + random.normal(scale=0.1)
        lines.append(f"{pool},{random.normal():.4f},{door},{1 + row % 3},{price:.4f}")
    (tmp_path / "houses.csv").write_text("\n".join(lines))
    data = {"data.file": str(tmp_path / "houses.csv"), "data.features": ["pool", "size", "door"]}
    prepared, model = trained(data | {"data.shuffle": False} | keys)
    names = executed(script_for(prepared))
    ours = model.predict_encoded(prepared.source.data.X).values
    assert "pool=(missing)" in model.terms
    np.testing.assert_allclose(names["model"].predict(names["X"]), ours, atol=1e-8)


@pytest.mark.parametrize(("name", "task"), MODELS)
def test_every_model_scores_alike_or_says_why_not(trained, name, task, capsys):
    data = "sine" if task == "regression" else "moons"
    prepared, model = trained({"data.name": data, "model.name": name})
    script = script_for(prepared)
    executed(script)
    printed = dict(line.split(": ") for line in capsys.readouterr().out.splitlines())
    X, y = prepared.sets["validation"].X, prepared.sets["validation"].y
    values = model.predict_encoded(X).values
    if task == "regression":
        ours, theirs = 1 - np.mean((values - y) ** 2) / y.var(), printed["validation r2"]
    else:
        ours, theirs = np.mean(values == y), printed["validation accuracy"]
    if "Dummy" not in script:
        assert float(theirs) == pytest.approx(ours, abs=0.07 if "Not an exact" in script else 1e-3)


@pytest.mark.parametrize("name", ["logistic", "svm"])
def test_the_threshold_is_applied(trained, name):
    prepared, model = trained({"data.name": "moons", "model.name": name, "model.threshold": 0.7})
    expected = model.predict_encoded(prepared.sets["validation"].X).values
    np.testing.assert_array_equal(executed(script_for(prepared))["predicted"], expected)


def test_a_model_with_no_equivalent_says_so(trained, monkeypatch):
    models = registry().models
    monkeypatch.setitem(models, "knn", replace(models["knn"], equivalent=None))
    script = script_for(trained({"model.name": "knn"})[0])
    assert "scikit-learn has no knn model" in script
    assert executed(script)["model"]


@pytest.mark.parametrize("embedded", [True, False])
def test_a_messy_file_is_embedded_or_else_left_to_fitscope(
    trained, tmp_path, monkeypatch, embedded
):
    path = tmp_path / "messy.csv"
    rows = "".join(f"{i * 7 % 11},5;{i * i % 13},25\n" for i in range(30))
    path.write_text(f"A title\n\nx;y\n{rows}")
    monkeypatch.setattr("fitscope.presets.export.script.rows.MAX_EMBEDDED_CELLS", 1000 * embedded)
    prepared, _ = trained({"data.file": str(path)})
    script = script_for(prepared)
    assert ("from fitscope" in script) != embedded
    assert_same_rows(executed(script), prepared)


@pytest.mark.parametrize(
    ("quote", "labels"),
    [("none", ['"a', 'b"']), ("single", ["'a,b'", "c"]), ("auto", ["'Gala' apple", "'Fuji'"])],
)
def test_the_script_reads_the_file_with_its_quote(trained, tmp_path, quote, labels):
    path = tmp_path / "quoted.csv"
    path.write_text("name,y\n" + "".join(f"{labels[i % 2]},{i}.5\n" for i in range(20)))
    prepared, _ = trained({"data.file": str(path), "data.quote": quote})
    script = script_for(prepared)
    assert "csv.reader" in script
    assert_same_rows(executed(script), prepared)


@pytest.mark.parametrize("edits", [[], [{"remove": 0}]])
def test_users_text_stays_text(trained, tmp_path, edits):
    hostile = "x\"\"'''\\\rraise SystemExit #{0}\u2028"
    path = Path(tmp_path, "it's {a} file.csv")
    rows = "".join(f'{i * 7 % 11}.5,"{hostile}{i % 2}"\n' for i in range(30))
    path.write_text(f'"{hostile}",y\n{rows}')
    title = "coding: utf-7\nraise SystemExit"
    prepared, _ = trained({"data.file": str(path), "title": title, "data.edits": edits})
    script = script_for(prepared)
    assert not any(isinstance(node, ast.Raise) for node in ast.walk(ast.parse(script)))
    assert script.replace("\n", "").isprintable()
    assert_same_rows(executed(script), prepared)


@pytest.mark.parametrize("keys", [{}, {"data.features": ["year", "shop"], "data.weights": "count"}])
def test_powers_of_years_are_centred_in_the_script_too(trained, tmp_path, keys):
    rows = [f"{1980 + i},{'ab'[i % 2]},{1 + i % 3},{np.sin(i / 7) + i % 2:.4f}" for i in range(41)]
    (path := tmp_path / "years.csv").write_text("\n".join(["year,shop,count,sales", *rows]))
    keys = {"data.file": str(path), "data.features": ["year"], "features.degree": 7} | keys
    prepared, model = trained(keys)
    names = executed(script_for(prepared))
    ours = model.predict_encoded(prepared.source.data.X).values
    np.testing.assert_allclose(names["model"].predict(names["X"]), ours, atol=1e-6)
    prepared, _ = trained(keys | {"model.intercept": False})
    assert "The powers of year are so alike" in script_for(prepared)


@pytest.mark.parametrize("model", ["linear", "svm"])
def test_derived_columns_words_a_log_target_and_a_test_file_give_the_same_fit(
    trained, mixed_table, model
):
    keys = {
        "data.features": ["size", "shape", "ratio"],
        "data.derive": {"ratio": "size / (1 + weight^2)", "cost": "10 + price"},
        "data.target": "cost",
        "data.text": ["colour"],
        "data.target_transform": "log",
        "data.test_file": mixed_table["data.file"],
        "model.name": model,
        "regularizer.name": "ridge" if model == "linear" else None,
    }
    prepared, fitted = trained(mixed_table | keys)
    names, test = executed(script_for(prepared)), prepared.sets["test"]
    assert_same_rows(names, prepared)
    tolerance = 1e-9 if model == "linear" else 1e-3
    np.testing.assert_allclose(names["predicted"], fitted.predict_encoded(test.X).values, tolerance)
