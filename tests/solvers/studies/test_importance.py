"""Permutation importance against scikit-learn's."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression, Ridge
from support.studies import last, studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.studies import plan
from fitscope.solvers import studies
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.registry import registry
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.studies import TrialSetup

module = import_module("fitscope.solvers.studies.importance")


def table(X, y, classes=(), weights=None):
    columns = tuple(Column(f"x{i}") for i in range(X.shape[1]))
    return Data(X.astype(float), y.astype(float), columns, Column("y", classes), weights)


def setup_of(data):
    settings = resolve({"regularizer": {"name": "ridge", "alpha": 0.5}}, data.task, data.n_classes)
    rows = np.arange(len(data))
    return TrialSetup(settings, data.take(rows[::2]), data.take(rows[1::2]))


def by_column(setup, *arguments):
    result = last(studies.importance(lambda _: setup, *arguments))
    return {row["column"]: row for row in result.rows}


def sklearn_permutations(n_samples, repeats, _):
    """Those of permutation_importance(random_state=0), each of which shuffles the last again."""
    random = np.random.RandomState(np.random.RandomState(0).randint(np.iinfo(np.int32).max + 1))
    step, order = np.arange(n_samples), np.arange(n_samples)
    for _ in range(repeats):
        random.shuffle(step)
        yield (order := order[step])


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("metric", "scoring"),
    [
        ("rmse", "neg_root_mean_squared_error"),
        ("r2", "r2"),
        ("accuracy", "accuracy"),
        ("average_precision", "average_precision"),
        ("log_loss", "neg_log_loss"),
    ],
)
def test_the_same_permutations_give_scikit_learn_s_figures(metric, scoring, weighted, monkeypatch):
    monkeypatch.setattr(module, "permutations", sklearn_permutations)
    is_regression = metric in ("rmse", "r2")
    X, y = (load_diabetes if is_regression else load_breast_cancer)(return_X_y=True)
    X = X[:, :4] / X[:, :4].std(axis=0)
    X[:, 3] = X[:, 3] > np.quantile(X[:, 3], 0.8)  # a shuffle changes few rows of this column
    weights = 1.0 + np.arange(len(y)) % 3 if weighted else None
    setup = setup_of(table(X, y, () if is_regression else ("a", "b"), weights))
    train, held_out = setup.train, setup.validation
    peer = Ridge(0.5) if is_regression else LogisticRegression(solver="newton-cholesky", tol=1e-12)
    theirs = permutation_importance(
        peer.fit(train.X, train.y, train.sample_weight),
        held_out.X,
        held_out.y,
        scoring=scoring,
        n_repeats=3,
        random_state=0,
        sample_weight=held_out.sample_weight,
    )
    ours = by_column(setup, metric, 3)
    for key, expected in (
        ("importance", theirs.importances_mean),
        ("spread", theirs.importances_std),
    ):
        assert [ours[f"x{i}"][key] for i in range(4)] == approx(expected, rel=1e-4, abs=1e-7)
    means = [row["importance"] for row in ours.values()]
    assert means == sorted(means, reverse=True)


def test_the_words_of_a_text_move_together():
    random = np.random.default_rng(0)
    counts, x = random.poisson(2, (2, 400)), random.normal(size=400)
    words = [counts[0], counts[1], counts[0] + counts[1]]
    data = table(np.column_stack([*words, x]), words[2] + x / 10)
    names = [Column(f"a:text:{word}", unit="words") for word in "abc"]
    setup = setup_of(replace(data, columns=(*names, Column("x"))))
    rows = by_column(setup, "mse")
    assert list(rows) == ["a:text", "x"]
    # Shuffling the whole of what is predicted gives a squared error of twice its variance.
    assert rows["a:text"]["importance"] == approx(2 * setup.validation.y.var(), rel=0.15)


def test_a_constant_or_empty_column_is_never_predicted_again(monkeypatch):
    X = np.column_stack([np.arange(40), np.ones(40), np.where(np.arange(40) % 2, np.nan, 1)])
    calls, usual = [], module.predict_rows
    monkeypatch.setattr(module, "predict_rows", lambda *given: calls.append(1) or usual(*given))
    rows = by_column(setup_of(table(X, X[:, 0])), "mse", 2)
    assert [(rows[name]["importance"], rows[name]["spread"]) for name in ("x1", "x2")] == [
        (0, 0)
    ] * 2
    assert len(calls) == 1 + 2


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({}, "On the 20 validation rows"),
        ({"data.test": 0.3}, "On the 20 validation rows"),
        ({"data.validation": 0, "data.test": 0.3}, "On the 30 test rows"),
        ({"study.rows": 12}, "On 12 of the 20 validation rows"),
        ({"data.validation": 0}, "No rows are held out"),
    ],
)
def test_it_says_which_rows_it_used(values, words):
    result = studied("importance", {"data.name": "line", **values})
    assert words in " ".join([result.message, *result.warnings])
    assert "Correlated columns" in result.message
    assert result.summary["repeats"] == 5


def test_a_wide_table_is_sampled_unless_all_rows_are_asked_for(monkeypatch):
    monkeypatch.setattr(module, "MAX_CELLS", 60)
    monkeypatch.setattr(module, "MIN_ROWS", 10)
    used = [studied("importance", {"data.name": "iris", "study.rows": n}) for n in ("auto", "all")]
    assert [result.summary["rows"] for result in used] == [15, 30]


def test_the_seed_decides_the_result_and_the_executor_does_not():
    values = {"data.name": "penguins", "data.shuffle": True, "model.name": "knn"}
    alone = studied("importance", values)
    with ThreadPoolExecutor(3) as executor:
        assert studied("importance", values, executor).as_json() == alone.as_json()
    assert studied("importance", values | {"seed": 1}).rows != alone.rows
    assert len(alone.rows) == 6  # the island and the sex are one column each


@pytest.mark.parametrize(
    ("model", "task"), [(n, t) for n, spec in registry().models.items() for t in spec.tasks]
)
def test_every_model_has_importances(model, task):
    data = {"regression": "line", "classification": "moons"}[task]
    values = {"data.name": data, "data.rows": 40, "model.name": model, "stop.max_steps": 4}
    result = studied("importance", values | {"study.repeats": 2})
    assert result.complete
    assert all(np.isfinite(row["importance"]) for row in result.rows)


def test_a_diverged_model_has_none():
    values = {"data.name": "line", "optimizer.name": "batch-gd", "optimizer.learning_rate": 1e6}
    result = studied("importance", values)
    assert (result.complete, result.rows[0]["importance"]) == (True, None)
    assert "diverged" in result.message


@pytest.mark.parametrize("threaded", [False, True])
def test_endless_shuffling_reports_and_ends_when_closed(threaded):
    experiment = Experiment().with_values({"data.name": "line", "study.repeats": 10**12})
    with ThreadPoolExecutor(2) as executor:  # leaving waits for every running task
        results = plan(experiment, "importance").run(executor if threaded else None)
        shuffling = next(result for result in results if "score" in result.summary)
        results.close()
    assert shuffling.as_json()["status"] == "interrupted"
