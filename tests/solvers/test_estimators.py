"""The scikit-learn estimators, held to scikit-learn's own checks and used through its tools."""

import importlib
import pickle
import sys
import warnings

import joblib
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import StackingClassifier
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.utils.estimator_checks import (
    check_dataframe_column_names_consistency,
    check_estimator,
)

from fitscope.presets.export.model_file import load_model, save_fit
from fitscope.solvers import estimators, fit
from fitscope.solvers.builtin import SPECS
from fitscope.solvers.core.specs import ModelSpec
from fitscope.solvers.estimators import FitscopeClassifier, FitscopeRegressor

CLASSIFIERS = [s.name for s in SPECS if isinstance(s, ModelSpec) and "classification" in s.tasks]
COUNTS = {"name": "naive-bayes", "distribution": "multinomial"}
X, LABELS = make_classification(120, 4, n_informative=3, n_redundant=0, flip_y=0.2, random_state=0)
THREE_LABELS = LABELS + (X[:, 0] > 1) * (2 - LABELS)
Y = X @ [3, 0, -1, 0.5] + np.random.default_rng(0).normal(size=len(X))
WEIGHTS = np.random.default_rng(1).integers(0, 4, len(X))


def table():
    frame = pd.DataFrame({"size": X[:, 0], "town": np.array(["Ely", "Rye", "Wem"])[THREE_LABELS]})
    frame["grade"] = pd.Categorical(np.arange(len(X)) % 3)
    frame.loc[::9, ["size", "town"]] = None
    return frame, pd.Series(np.where(Y > 0, "high", "low"), dtype="category")


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [
        FitscopeClassifier(),
        FitscopeRegressor(),
        FitscopeClassifier(COUNTS),
        FitscopeRegressor("tree"),
    ],
    ids=["logistic", "linear", "multinomial", "tree"],
)
def test_it_passes_the_checks_of_scikit_learn(estimator):
    results = check_estimator(estimator)
    assert {r["check_name"] for r in results if r["status"] != "passed"} <= {
        "check_array_api_input"
    }
    assert len(results) > 50
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_method_exists_before_and_after_a_fit_if_the_model_has_it(name):
    # Calibration and stacking choose a method before the fit, and go on to use it afterwards.
    unfitted = FitscopeClassifier(name, stop={"max_steps": 5})
    two, three = (clone(unfitted).fit(X, labels) for labels in (LABELS, THREE_LABELS))
    for method in ("predict_proba", "decision_function"):
        try:
            expected = getattr(three.model_, method)(X)
        except ValueError:
            expected = None
        assert {hasattr(each, method) for each in (unfitted, two, three)} == {expected is not None}
        if expected is not None:
            assert np.array_equal(getattr(three, method)(X), expected)


@pytest.mark.parametrize("labels", [LABELS, THREE_LABELS], ids=["two", "three"])
def test_a_classifiers_attributes_are_scikit_learns(labels):
    ours = FitscopeClassifier(regularizer={"name": "ridge", "alpha": 0.5})
    theirs = LogisticRegression(C=1, tol=1e-10)
    for each in (ours, theirs):
        each.fit(X, labels, sample_weight=WEIGHTS)
    for name in ("coef_", "intercept_", "classes_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), 1e-4, strict=True)
    assert ours.n_iter_ == ours.model_.steps > 0
    assert not hasattr(ours, "feature_importances_")


def test_a_regressors_attributes_are_scikit_learns():
    with pytest.raises(NotFittedError):
        _ = FitscopeRegressor().coef_
    ours = FitscopeRegressor(features="standard").fit(X, Y, WEIGHTS)
    theirs = LinearRegression().fit(X, Y, WEIGHTS)
    np.testing.assert_allclose(ours.coef_, theirs.coef_, strict=True)
    assert ours.intercept_ == pytest.approx(theirs.intercept_)
    assert not hasattr(ours, "n_iter_")


def test_no_attribute_pairs_a_column_with_another_columns_number():
    frame, _ = table()
    with pytest.raises(AttributeError, match=r"model_\.terms"):
        _ = FitscopeRegressor().fit(frame, Y).coef_
    tree = FitscopeRegressor({"name": "tree", "max_depth": 1}, features={"degree": 2})
    assert tree.fit(X, X[:, 1] * X[:, 3]).feature_importances_.tolist() == [0, 0.5, 0, 0.5]
    assert not hasattr(tree, "coef_")
    assert tree.fit(X, np.ones(len(X))).feature_importances_.tolist() == [0, 0, 0, 0]
    assert not hasattr(FitscopeRegressor("voting").fit(X, Y), "feature_importances_")


@pytest.mark.parametrize("library", ["pandas", "polars", "lists"])
def test_a_table_is_read_as_fit_reads_it(library, tmp_path):
    frame, labels = table()
    if library == "polars":
        frame, labels = pl.from_pandas(frame.astype({"grade": str})), pl.Series(labels.tolist())
    elif library == "lists":
        frame, labels = frame.dropna().to_numpy().tolist(), labels[frame.dropna().index].tolist()
    with warnings.catch_warnings(action="error"):
        ours = FitscopeClassifier(regularizer="ridge").fit(frame, labels)
        probabilities = ours.predict_proba(frame)
    model = fit(frame, labels, task="classification", regularizer="ridge")
    assert np.array_equal(probabilities, model.predict_proba(frame))
    assert (ours.classes_.tolist(), ours.n_features_in_) == (["high", "low"], 3)
    if library != "lists":
        assert ours.feature_names_in_.tolist() == ["size", "town", "grade"]
    save_fit(ours.model_, tmp_path / "m.fitscope")
    assert np.array_equal(load_model(tmp_path / "m.fitscope").predict(frame), ours.predict(frame))


def test_it_follows_transformers_whose_output_is_sparse(monkeypatch):
    monkeypatch.setattr(estimators, "BLOCK_CELLS", 50)
    frame, labels = table()
    encoder = make_column_transformer((OneHotEncoder(), ["town", "grade"]), sparse_threshold=1)
    ridges = FitscopeRegressor(regularizer={"name": "ridge", "alpha": 2}), Ridge(2, tol=1e-12)
    ours, theirs = (make_pipeline(encoder, each).fit(frame, Y).predict(frame) for each in ridges)
    np.testing.assert_allclose(ours, theirs)

    texts = [f"{town} grade{grade} {town}" for _, town, grade in frame.to_numpy()]
    ours, theirs = (
        make_pipeline(CountVectorizer(), each).fit(texts, labels).predict_proba(texts)
        for each in (FitscopeClassifier(COUNTS), MultinomialNB())
    )
    np.testing.assert_allclose(ours, theirs)


@pytest.mark.parametrize("shape", [(10, 2**20), (100_000, 5000)])
def test_a_sparse_matrix_that_is_too_large_is_refused(shape):
    with pytest.raises(ValueError, match=r"dense rows, up to .* max_features"):
        FitscopeRegressor().fit(sparse.csr_array(shape), np.zeros(shape[0]))


@pytest.mark.parametrize("scoring", ["roc_auc", "neg_log_loss"])
def test_cross_validation_agrees_with_scikit_learns_model(scoring):
    labels = np.array(["no", "yes"])[LABELS]
    with joblib.parallel_config("threading"):
        ours = cross_val_score(FitscopeClassifier(), X, labels, scoring=scoring, n_jobs=2)
    theirs = cross_val_score(LogisticRegression(C=1e12, tol=1e-10), X, labels, scoring=scoring)
    np.testing.assert_allclose(ours, theirs, rtol=1e-5)


def test_a_search_sets_whole_sections_and_single_keys():
    grid = [{"model": ["knn"], "model__k": [1, 9]}, {"model": [{"name": "knn", "k": 3}]}]
    ours = GridSearchCV(FitscopeClassifier(), grid, cv=3).fit(X, LABELS)
    theirs = GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 9, 3]}, cv=3).fit(X, LABELS)
    assert ours.cv_results_["mean_test_score"] == pytest.approx(
        theirs.cv_results_["mean_test_score"]
    )

    pipeline, alphas = make_pipeline(FitscopeRegressor(regularizer="ridge")), [0.1, 100]
    ours = GridSearchCV(pipeline, {"fitscoperegressor__regularizer__alpha": alphas}).fit(X, Y)
    theirs = GridSearchCV(Ridge(), {"alpha": alphas}).fit(X, Y)
    assert ours.cv_results_["mean_test_score"] == pytest.approx(
        theirs.cv_results_["mean_test_score"]
    )


def test_setting_a_key_changes_no_dictionary_of_the_callers():
    section = {"name": "bagging", "base": "knn"}
    bagging = FitscopeRegressor(section, features="minmax")
    bagging.set_params(model__base__k=2, features__degree=2, stop__max_steps=3)
    assert section == {"name": "bagging", "base": "knn"}
    assert bagging.model == {"name": "bagging", "base": {"name": "knn", "k": 2}}
    assert (bagging.features, bagging.stop) == ({"scale": "minmax", "degree": 2}, {"max_steps": 3})
    assert clone(bagging).get_params()["model__base__k"] == 2


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"modle__k": 1}, "Invalid parameter 'modle'"),
        ({"model": "knn", "model__kk": 1}, r"Did you mean 'model\.k'"),
        ({"model": "kn"}, "Did you mean 'knn'"),
        ({"regularizer__alpha": 1}, "choose one that has it: ridge"),
        ({"validation_fraction": 1}, "validation_fraction must be"),
    ],
)
def test_a_bad_setting_is_named(params, message):
    with pytest.raises(ValueError, match=message):
        FitscopeClassifier().set_params(**params).fit(X, LABELS)


def test_it_is_calibrated_stacked_and_permuted():
    labels = X[:, 2] > 0
    svm, knn = FitscopeClassifier("svm"), FitscopeClassifier("knn")
    for member in (svm, knn):
        calibrated = CalibratedClassifierCV(member, cv=3, ensemble=False).fit(X, labels)
        assert calibrated.score(X, labels) > 0.9
    stack = StackingClassifier([("svm", svm), ("knn", knn)], FitscopeClassifier(), cv=3)
    assert stack.fit(X, labels).score(X, labels) > 0.9
    assert stack.stack_method_ == ["decision_function", "predict_proba"]
    found = permutation_importance(svm.fit(X, labels), X, labels, n_repeats=2, random_state=0)
    assert found.importances_mean.argmax() == 2


@pytest.mark.parametrize("optimizer", ["auto", "sgd", "lbfgs"])
def test_a_pickle_predicts_the_same_and_holds_no_rows(optimizer, tmp_path):
    rows = np.tile(X, (20, 1))
    ours = FitscopeRegressor(optimizer=optimizer, stop={"max_steps": 3, "tolerance": 0})
    assert len(pickle.dumps(ours.fit(rows, np.tile(Y, 20)))) < rows[:, 0].nbytes / 3
    joblib.dump(ours, tmp_path / "m.joblib")
    assert np.array_equal(joblib.load(tmp_path / "m.joblib").predict(X), ours.predict(X))


def test_a_run_that_falls_short_warns():
    short = {"optimizer": "sgd", "stop": {"max_steps": 2}}
    with pytest.warns(ConvergenceWarning, match="Not converged after 2"):
        FitscopeRegressor(**short).fit(X, Y)
    bagging = {"name": "bagging", "members": 2, "base": {"name": "linear", **short}}
    with pytest.warns(ConvergenceWarning, match="In 2 of the members"):
        FitscopeRegressor(bagging).fit(X, Y)
    with warnings.catch_warnings(action="error"):
        assert FitscopeRegressor(**short).set_params(stop__tolerance=0).fit(X, Y).n_iter_ == 2


def test_a_run_that_diverges_raises_and_leaves_no_model():
    ours = FitscopeRegressor().fit(X, Y)
    with pytest.raises(ValueError, match=r"(?i)diverged"):
        ours.set_params(optimizer="batch-gd", optimizer__learning_rate=50).fit(X, Y)
    with pytest.raises(NotFittedError):
        ours.predict(X)


def test_early_stopping_alone_holds_rows_out():
    def training_rows(**stop):
        tree = FitscopeClassifier("tree", stop=stop, validation_fraction=0.25).fit(X, LABELS)
        return tree.model_.status, sum(tree.model_.predictor.node(0).counts)

    assert training_rows(patience=2) == ("early-stopped", 90)
    assert training_rows() == ("converged", 120)


def test_without_scikit_learn_the_import_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.base", None)
    monkeypatch.delitem(sys.modules, estimators.__name__)
    with pytest.raises(ImportError, match=r"need scikit-learn .*\[sklearn\]"):
        importlib.import_module(estimators.__name__)
