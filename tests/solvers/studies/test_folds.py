"""Folds, their scores against scikit-learn's, and that held-out rows never reach a fit."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from sklearn import model_selection
from sklearn.datasets import load_diabetes, load_wine
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support.studies import column, last

from fitscope.solvers import studies
from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.core.resolution import resolve
from fitscope.solvers.studies import TrialSetup, fold_numbers
from fitscope.solvers.studies.folds import subsample

SCORERS = {"mse": "neg_mean_squared_error", "mae": "neg_mean_absolute_error", "r2": "r2"}
CLASS_SCORERS = {"accuracy": "accuracy", "f1": "f1_macro", "log_loss": "neg_log_loss"}
CLASS_SCORERS |= {
    "precision": "precision_macro",
    "recall": "recall_macro",
    "roc_auc": "roc_auc_ovr",
}


def table(X, y, n_classes=0):
    columns = tuple(Column(f"x{i}") for i in range(X.shape[1]))
    return Data(X.astype(float), y.astype(float), columns, Column("y", tuple("abcd"[:n_classes])))


def with_missing(X):
    return np.where(np.random.default_rng(0).random(X.shape) < 0.1, np.nan, X)


def build_for(train, validation=None, test=None, **sections):
    def build(values):
        ridge = {"name": "ridge", "alpha": values.get("alpha", 0.5)}
        settings = resolve(
            {"regularizer": ridge} | sections, train.task, train.n_classes, scale=True
        )
        return TrialSetup(settings, train, validation, test)

    return build


def pipeline(model):
    return make_pipeline(SimpleImputer(), StandardScaler(), model)


@pytest.fixture
def diabetes():
    X, y = load_diabetes(return_X_y=True)
    return table(with_missing(X[:120]), y[:120])


@given(st.lists(st.integers(0, 3), min_size=8, max_size=60), st.integers(2, 8), st.booleans())
def test_folds_are_even_in_all_and_in_each_class(labels, folds, shuffle):
    y = np.array(labels)
    numbers = fold_numbers(table(np.zeros((len(y), 1)), y, 4), folds, 0, shuffle=shuffle)
    for rows in (y >= 0, *(y == code for code in range(4))):
        assert np.ptp(np.bincount(numbers[rows], minlength=folds)) <= 1


@pytest.mark.parametrize("n_classes", [0, 3])
def test_unshuffled_folds_are_scikit_learns(n_classes):
    X, y = load_wine(return_X_y=True)
    numbers = fold_numbers(table(X, y, n_classes), 7, 0, shuffle=False)
    splitter = (model_selection.StratifiedKFold if n_classes else model_selection.KFold)(7)
    for fold, (_, held_out) in enumerate(splitter.split(X, y)):
        assert np.flatnonzero(numbers == fold).tolist() == held_out.tolist()


@pytest.mark.parametrize("n_classes", [0, 3])
def test_each_folds_scores_are_scikit_learns(n_classes, diabetes):
    X, y = load_wine(return_X_y=True)
    data = table(with_missing(X), y, 3) if n_classes else diabetes
    model = (
        LogisticRegression(C=1, solver="newton-cholesky", tol=1e-12) if n_classes else Ridge(0.5)
    )
    scorers = CLASS_SCORERS if n_classes else SCORERS
    metric = next(iter(scorers))
    result = last(studies.cross_validate(build_for(data), metric))
    folds = model_selection.PredefinedSplit(fold_numbers(data, 5, 0))
    expected = model_selection.cross_validate(
        pipeline(model), data.X, data.y, cv=folds, scoring=scorers, return_train_score=True
    )
    for name in scorers:
        for ours, theirs in (("train", "train"), ("validation", "test")):
            scores = np.abs(expected[f"{theirs}_{name}"])
            assert np.abs(column(result, f"{ours}.{name}")) == approx(scores, rel=1e-6)
    scores = np.abs(expected[f"test_{metric}"])
    assert result.summary[f"validation.{metric}"] == approx(scores.mean())
    assert result.summary["spread"] == approx(scores.std())


def test_leave_one_out_is_the_closed_form_of_least_squares():
    X, y = (part[:40] for part in load_diabetes(return_X_y=True))
    result = last(studies.cross_validate(build_for(table(X, y), regularizer="none"), "mse", "all"))
    design = np.column_stack([np.ones(40), X])
    leverage = np.diag(design @ np.linalg.pinv(design))
    residuals = (y - LinearRegression().fit(X, y).predict(X)) / (1 - leverage)
    assert np.sort(column(result, "validation.mse")) == approx(np.sort(residuals**2))
    assert result.summary["validation.rmse"] == approx(np.mean(residuals**2) ** 0.5)
    assert result.summary["validation.r2"] == approx(1 - np.mean(residuals**2) / y.var())


def test_a_search_is_scikit_learns(diabetes):
    train, held_out = diabetes.take(np.arange(90)), diabetes.take(np.arange(90, 120))
    alphas = [0.01, 1, 10, 30, 100, 1000]
    result = last(studies.search(build_for(train, held_out), {"alpha": alphas}, "mse"))
    folds = model_selection.PredefinedSplit(fold_numbers(train, 5, 0))
    theirs = model_selection.GridSearchCV(
        pipeline(Ridge()), {"ridge__alpha": alphas}, scoring=SCORERS["mse"], cv=folds
    ).fit(train.X, train.y)
    assert column(result, "validation.mse") == approx(-theirs.cv_results_["mean_test_score"])
    assert column(result, "spread") == approx(theirs.cv_results_["std_test_score"])
    assert result.winner == {"alpha": theirs.best_params_["ridge__alpha"]}
    assert result.summary["validation.mse"] == approx(-theirs.score(held_out.X, held_out.y))


EARLY = {"optimizer": "mini-batch", "stop": {"patience": 3, "max_steps": 200}}


def corrupted(data, rows):
    X, y = data.X.copy(), data.y.copy()
    X[rows], y[rows] = 1e3 * np.nan_to_num(X[rows]) + 7, -5 * y[rows]
    return replace(data, X=X, y=y)


@pytest.mark.parametrize("sections", [{}, EARLY], ids=["exact", "early stopping"])
def test_a_held_out_fold_has_no_influence_on_its_fit(diabetes, sections):
    changed = corrupted(diabetes, fold_numbers(diabetes, 5, 0) == 2)
    clean, dirty = (
        last(studies.cross_validate(build_for(data, **sections), "mse")).rows
        for data in (diabetes, changed)
    )
    assert clean[2]["train.mse"] == dirty[2]["train.mse"]
    assert clean[2]["validation.mse"] != dirty[2]["validation.mse"]
    assert clean[1]["train.mse"] != dirty[1]["train.mse"]


@pytest.mark.parametrize("sections", [{}, EARLY], ids=["exact", "early stopping"])
def test_held_out_rows_have_no_influence_on_a_search_or_its_refit(diabetes, sections):
    train, rest = diabetes.take(np.arange(90)), diabetes.take(np.arange(90, 120))
    clean, dirty = (
        last(studies.search(build_for(train, held, held, **sections), {"alpha": [1, 100]}, "mse"))
        for held in (rest, corrupted(rest, slice(None)))
    )
    assert (clean.rows, clean.winner) == (dirty.rows, dirty.winner)
    assert clean.summary["train.mse"] == dirty.summary["train.mse"]
    assert clean.summary["test.mse"] != dirty.summary["test.mse"]


@pytest.mark.parametrize("study", [studies.cross_validate, studies.learning_curve])
def test_test_rows_stay_out_of_cross_validation(diabetes, study):
    with_test = build_for(diabetes, test=corrupted(diabetes, slice(None)))
    assert last(study(with_test, "mse")).rows == last(study(build_for(diabetes), "mse")).rows


def test_a_search_holds_rows_out_itself_if_none_are(diabetes):
    summary = last(studies.search(build_for(diabetes), {"alpha": [1, 10]}, "mse")).summary
    assert (summary["train.rows"], summary["validation.rows"]) == (96, 24)


def test_a_learning_curve_ends_at_the_cross_validated_score(diabetes):
    end = last(studies.learning_curve(build_for(diabetes), "mse")).rows[-1]
    whole = last(studies.cross_validate(build_for(diabetes), "mse")).summary
    assert (end["rows"], end["validation.mse"]) == (96, whole["validation.mse"])


def test_a_learning_curves_parts_are_nested_and_keep_every_class():
    data = table(np.arange(100)[:, None], np.repeat([0, 1, 2], [80, 18, 2]), 3)
    small, large = subsample(data, 3, 0), subsample(data, 50, 0)
    assert sorted(small.y) == [0, 1, 2]
    assert np.bincount(large.y.astype(int)).tolist() == [40, 9, 1]
    assert np.isin(small.X, large.X).all()
