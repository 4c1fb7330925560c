"""Searching by any printed score, against scikit-learn on the same folds."""

import numpy as np
import pytest
from pytest import approx
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.metrics import make_scorer, root_mean_squared_error
from sklearn.model_selection import PredefinedSplit, cross_val_score
from support.studies import column, studied

from fitscope.presets.experiment import Experiment
from fitscope.presets.preparation import prepare
from fitscope.presets.result import Result
from fitscope.presets.studies import KINDS, plan
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry
from fitscope.solvers.studies import fold_numbers

MOONS = {"data.name": "moons", "data.rows": 120}
LOG = {"data.name": "engel", "data.target_transform": "log"}
QUICK = {"study.folds": 2, "study.sizes": 2, "study.repeats": 2, "stop.max_steps": 3}


def prepared(values):
    return prepare(Experiment().with_values(values))


def theirs(estimator, values, scoring):
    run = prepared(values)
    rows = run.train
    folds = PredefinedSplit(fold_numbers(rows, 5, run.settings.seed))
    return cross_val_score(estimator, rows.X, rows.y, cv=folds, scoring=scoring)


def printed(values):
    run = (ready := prepared(values)).start()
    run.advance()
    return Result(ready, run).scores["validation"]


def test_a_search_by_average_precision():
    values = MOONS | {"regularizer.name": "ridge", "features.scale": "none"}
    values |= {"model.class_weight": "balanced", "study.metric": "average_precision"}
    result = studied("search", values | {"study.grid": {"regularizer.alpha": [0.05, 50]}})
    for row, C in zip(result.rows, (10, 0.01), strict=True):
        peer = LogisticRegression(C=C, class_weight="balanced", solver="newton-cholesky", tol=1e-12)
        scores = theirs(peer, values, "average_precision")
        assert (row["validation.average_precision"], row["spread"]) == approx(
            (scores.mean(), scores.std())
        )
    assert result.best == column(result, "validation.average_precision").argmax()


def test_a_log_target_and_a_plain_one_are_scored_alike():
    grid = {"data.target_transform": ["none", "log"]}
    result = studied(
        "search", {"data.name": "engel", "study.metric": "log_rmse", "study.grid": grid}
    )
    peers = LinearRegression(), TransformedTargetRegressor(func=np.log, inverse_func=np.exp)
    scorers = {
        "rmse": make_scorer(root_mean_squared_error),
        "log_rmse": make_scorer(lambda y, p: root_mean_squared_error(np.log(y), np.log(p))),
    }
    for name, scorer in scorers.items():
        expected = [theirs(peer, LOG, scorer).mean() for peer in peers]
        assert column(result, f"validation.{name}") == approx(expected)
    assert result.best == np.argmin(expected)


@pytest.mark.parametrize("values", [MOONS, LOG, {"data.name": "iris"}], ids=str)
def test_every_printed_score_can_be_searched_by(values):
    for name, value in printed(values).items():
        if name != "confusion":
            search = {
                "study.metric": name,
                "study.grid": {"features.degree": [1]},
                "study.folds": 2,
            }
            assert studied("search", values | search).summary[f"validation.{name}"] == approx(value)


@pytest.mark.parametrize(("values", "metric"), [(MOONS, "average_precision"), (LOG, "log_rmse")])
def test_every_study_with_a_metric_takes_the_special_ones(values, metric):
    attacks = ["poisoning", "membership"] if values is MOONS else []
    for kind in [*(KINDS.keys() - {"bias-variance"}), "importance", *attacks]:
        result = studied(kind, values | QUICK | {"study.metric": metric})
        assert result.rows[0]["score" if kind == "importance" else f"validation.{metric}"] > 0


def test_the_default_is_log_rmse_only_if_every_target_is_a_log():
    both = {"study.grid": {"data.target_transform": ["log", "none"]}}
    metrics = [studied("compare", LOG | QUICK | grid).metric for grid in ({}, both)]
    assert metrics == ["log_rmse", "mse"]


def test_leave_one_out_pools_them():
    values = MOONS | {"data.rows": 20, "study.metric": "average_precision", "study.folds": "all"}
    summary = studied("cv", values).summary
    assert summary["pooled"]
    assert summary["validation.average_precision"] > summary["baseline"] == 0.5


@pytest.mark.parametrize(
    ("values", "metric", "remedy"),
    [
        ({"data.name": "iris"}, "average_precision", "Set data.positive"),
        ({"data.name": "engel"}, "average_precision", "not for regression"),
        ({"data.name": "engel"}, "log_rmse", "Set data.target_transform"),
        (MOONS, "log_rmse", "not for classification"),
        (MOONS | {"model.name": "svm"}, "log_loss", "this svm model does not give"),
    ],
)
def test_a_score_that_cannot_exist_is_refused_in_the_plan(values, metric, remedy):
    with pytest.raises(InputError, match=remedy):
        plan(Experiment().with_values(values | {"study.metric": metric}), "search")


@pytest.mark.parametrize("data", ["moons", "iris"])
@pytest.mark.parametrize(
    "model", [name for name, spec in registry().models.items() if "classification" in spec.tasks]
)
def test_a_model_is_refused_exactly_the_scores_that_its_report_lacks(model, data):
    values = {"data.name": data, "model.name": model, "stop.max_steps": 3}
    scores = printed(values)
    for metric in ("log_loss", "roc_auc"):
        experiment = Experiment().with_values(values | {"study.metric": metric})
        if metric in scores:
            plan(experiment, "cv")
        else:
            with pytest.raises(InputError, match="does not give"):
                plan(experiment, "cv")


def test_a_model_without_the_score_is_named_among_those_with_it():
    grid = {"model.name": ["svm", "logistic"]}
    result = studied("search", MOONS | {"study.metric": "log_loss", "study.grid": grid})
    assert result.winner == {"model.name": "logistic"}
    assert any("svm model does not give" in text for text in result.warnings)


@pytest.mark.parametrize("values", [{"data.stream": True}, {"study.grid": {"data.stream": [True]}}])
def test_a_streamed_table_is_refused(values, tmp_path):
    (file := tmp_path / "table.csv").write_text(
        "x,y\n" + "".join(f"{i},{i / 3}\n" for i in range(30))
    )
    with pytest.raises(InputError, match="only a sample"):
        plan(Experiment().with_values({"data.file": str(file), **values}), "search")
