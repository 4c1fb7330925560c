import pickle
import subprocess
import sys
from dataclasses import fields, replace

import numpy as np
import pytest

from fitscope.solvers import Model, fit, train

X = np.array([[0.0], [1.0], [2.0], [3.0]])


@pytest.mark.parametrize("labels", [[3, 3, 7, 7], ["no", "no", "yes", "yes"], [-1.0, -1, 1, 1]])
def test_predictions_are_the_callers_own_labels(labels):
    model = fit(X, labels, task="classification", model="tree")
    assert model.predict(X).tolist() == labels
    assert model.classes.tolist() == sorted(set(labels))


def test_the_last_snapshot_is_what_fit_returns():
    options = {"task": "regression", "optimizer": "sgd", "stop": {"max_steps": 5, "tolerance": 0}}
    snapshots = list(train(X, [1, 3, 5, 7], **options))
    assert [snapshot.steps for snapshot in snapshots] == [1, 2, 3, 4, 5]
    assert [snapshot.status for snapshot in snapshots[-2:]] == ["running", "max-steps"]
    assert snapshots[-1].coefficients == fit(X, [1, 3, 5, 7], **options).coefficients


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_coefficients_are_in_the_datas_own_units(scale):
    model = fit(100 * X + 7, 2 * (100 * X[:, 0] + 7) - 5, task="regression", features=scale)
    assert (model.intercept, *model.coefficients) == pytest.approx((-5, 2))


def test_text_columns_are_categories_and_a_new_one_warns():
    rows = [["red", 1], ["blue", 2], ["red", 3], ["blue", 4], ["red", None]]
    model = fit(rows, [10, 0, 10, 0, 10], task="regression", model="tree")
    with pytest.warns(UserWarning, match="training never saw"):
        assert model.predict([["blue", 1], ["green", 1]]).tolist() == [0, 10]


def test_any_memory_layout_gives_the_same_model():
    rows = np.random.default_rng(0).normal(size=(40, 6))
    frozen = rows[:, ::2].copy()
    frozen.flags.writeable = False
    layouts = [rows[:, ::2], np.asfortranarray(rows[:, ::2]), frozen]
    fits = [fit(layout, rows[:, 1], task="regression", optimizer="sgd") for layout in layouts]
    assert len({model.coefficients.tobytes() for model in fits}) == 1


def test_the_threshold_moves_the_boundary():
    def predicted(threshold):
        model = {"name": "logistic", "threshold": threshold}
        return fit(X, [0, 1, 0, 1], task="classification", model=model).predict(X).sum()

    assert (predicted(0.05), predicted(0.5), predicted(0.95)) == (4, 2, 0)


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((X, [1, 2, 3]), {}, "X has 4 rows"),
        ((X[:1], [1]), {}, "only 1 row"),
        ((X[:0], []), {}, "X is empty"),
        (([[1, 2], [3]], [1, 2]), {}, "differ in length"),
        ((X, [1, np.nan, 2, 3]), {}, "missing or infinite"),
        ((X, list("abab")), {}, "must hold numbers"),
        (([[np.inf], [1]], [1, 2]), {}, "infinity"),
        ((X, [1, 1, 1, 1]), {"task": "classification"}, "at least two classes"),
        ((X, [1, np.nan, 0, 1]), {"task": "classification"}, "missing value"),
        ((X, [1, 2, 3, 4]), {"task": "regresion"}, "Did you mean 'regression'"),
        ((X, [1, 2, 3, 4]), {"optimizer": "sgd", "stop": {"patience": 3}}, "validation rows"),
        ((X, [1, 2, 3, 4]), {"seed": -1}, "seed must be"),
    ],
)
def test_bad_input_raises_value_error_at_the_call(arguments, options, words):
    for function in (fit, train):
        with pytest.raises(ValueError, match=words):
            function(*arguments, **({"task": "regression"} | options))


def test_predicting_the_wrong_columns_is_refused():
    with pytest.raises(ValueError, match="trained on 1"):
        fit(X, [1, 2, 3, 4], task="regression").predict([[1, 2]])


def test_declarations_import_no_numba():
    code = (
        "import sys; from fitscope.solvers.core.registry import registry; assert registry().models;"
        "print(sorted({'numba', 'scipy'} & sys.modules.keys()))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


def test_a_deferred_objective_is_that_of_its_own_step_and_rows():
    X, y = np.random.default_rng(0).normal(size=(40, 30)), np.arange(40.0)
    nearest = np.linalg.norm(X[:, None] - X, axis=2).argsort(axis=1)[:, 1:]
    expected = [np.mean((y[nearest[:, :k]].mean(axis=1) - y) ** 2) for k in (1, 2, 3)]
    models = list(train(X, y, task="regression", model={"name": "knn", "k": 3}))
    X[:], y[:] = 0, 0
    assert pickle.loads(pickle.dumps(models[0])).objective == pytest.approx(expected[0])
    assert [model.objective for model in models] == pytest.approx(expected)


def test_a_deferred_objective_is_a_field_like_any_other():
    model = fit(X, [0, 1, 2, 5], task="regression", model={"name": "knn", "k": 1})
    values = {field.name: getattr(model, field.name) for field in fields(model)}
    assert values["objective"] == (1 + 1 + 1 + 9) / 4
    assert Model(**values).objective == replace(model, steps=0).objective == model.objective
    assert replace(model, objective=0.5).objective == 0.5
    assert np.isnan(Model(*list(values.values())[:5]).objective)
    with pytest.raises(AttributeError):
        model.objective = 0.5
