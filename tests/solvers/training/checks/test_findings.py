import pickle
import weakref

import numpy as np
import pytest

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.presets.preparation import prepare
from fitscope.solvers import fit
from fitscope.solvers.training.checks import leaks


@pytest.mark.parametrize("n_samples", [100, 100_000, 400_000])
def test_warnings_are_of_the_rows_as_they_were_and_a_pickle_holds_no_rows(n_samples):
    X, y = np.split(np.random.default_rng(0).normal(size=(n_samples, 3)), [2], axis=1)
    X = np.c_[X, 2 * X[:, 0]]
    model = fit(X, y.ravel(), task="regression")
    row = X[5].tobytes()
    pickled = pickle.dumps(model)
    assert row not in pickled
    model = fit(X, y.ravel(), task="regression")
    X[:] = 0
    assert "x1 and x3" in model.warnings[0]
    assert pickle.loads(pickled).warnings == model.warnings


@pytest.mark.parametrize("shape", [(300, 5), (3000, 400), (500, 2200), (1100, 2200)])
def test_a_leak_is_found_in_the_rows_as_they_were_and_they_are_not_kept(shape):
    X = np.random.default_rng(0).random(shape)
    y = np.arange(len(X)) * 3 // len(X)
    X[:, 0], X[:, 3] = np.arange(len(X)), 7 * y
    model, rows = fit(X, y, task="classification", model="naive-bayes"), weakref.ref(X)
    X[:], y[:] = 0, 0
    del X
    assert rows() is None
    assert "x1 looks like a row number" in model.warnings[0]
    assert "x4 alone predicts y" in model.warnings[0]


@pytest.mark.parametrize(("task", "n_samples"), [("regression", 500), ("classification", 1100)])
def test_a_wide_table_is_not_searched_for_leaks_until_its_warnings_are_read(
    task, n_samples, monkeypatch
):
    X = np.random.default_rng(0).random((n_samples, 2200))
    y = X[:, 3] if task == "regression" else X[:, 3].round()
    with monkeypatch.context() as patch:
        patch.delattr(leaks, "_unexplained")
        model = fit(X, y, task=task, model="knn")
    X[:] = 0
    assert "x4 alone predicts y" in model.warnings[0]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "experiment",
    [
        *(load_preset(name) for name in ("iris-tree", "iris-softmax", "lasso", "tennis-id3")),
        *(
            Experiment().with_values({"data.name": n})
            for n in ("penguins", "breast-cancer", "wine")
        ),
        Experiment().with_values({"data.name": "iris", "data.positive": "setosa"}),
        Experiment().with_values({"data.name": "correlated", "data.useful": 1, "data.noise": 0}),
    ],
)
def test_built_in_data_raises_nothing(experiment, seed):
    run = prepare(experiment.with_values({"seed": seed})).start(history=False)
    assert run.snapshot().checks.findings.warnings == []


@pytest.mark.parametrize("model", ["auto", "knn"])
@pytest.mark.parametrize(
    ("file", "target"),
    [
        ("titanic_train.csv", "Survived"),
        ("breast-cancer-wisconsin.data", ""),
        ("Auto.csv", "mpg"),
        ("Advertising.csv", ""),
        ("sonar.csv", ""),
    ],
)
def test_sound_public_tables_raise_nothing(public_data, file, target, model):
    keys = {"data.file": str(public_data / "files" / file), "data.target": target}
    keys |= {} if model == "auto" else {"model.name": model}
    run = prepare(Experiment().with_values(keys)).start(history=False)
    assert run.snapshot().checks.findings.warnings == []
