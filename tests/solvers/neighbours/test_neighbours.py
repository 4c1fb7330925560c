import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from support.trees import peer, restored, sample, start, task_of

from fitscope.solvers import fit
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.neighbours import stepper
from fitscope.solvers.neighbours.index import Index
from fitscope.solvers.neighbours.stepper import KnnStepper
from fitscope.solvers.training.checks import findings


def knn(X, y, n_classes=2, **keys):
    run = start(X, y, task_of(n_classes), name="knn", model=keys)
    run.finish()
    return run


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_predictions_match_scikit_learn(n_classes, p, weights):
    X, y = sample(n_classes, 400)
    X = X + np.random.default_rng(0).normal(0, 1e-6, X.shape)
    run = knn(X[:300], y[:300], n_classes, k=6, p=p, weights=weights)
    ours, theirs = run.snapshot(), peer(run).fit(X[:300], y[:300])
    np.testing.assert_allclose(ours.predict_encoded(X).values, theirs.predict(X), rtol=1e-12)
    if n_classes:
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize(("load", "n_classes"), [(load_breast_cancer, 2), (load_diabetes, 0)])
def test_real_data_matches_scikit_learn(load, n_classes):
    X, y = load(return_X_y=True)
    run = knn(X[:400], y[:400], n_classes)
    np.testing.assert_allclose(
        run.snapshot().predict_encoded(X).values, peer(run).fit(X[:400], y[:400]).predict(X)
    )


@given(st.integers(1, 700), st.integers(1, 8), st.sampled_from([1, 2, np.inf]), st.data())
def test_the_index_finds_what_sorting_finds_and_ties_go_to_the_first_row(
    n_samples, n_features, p, data
):
    random, k = np.random.default_rng(n_samples), data.draw(st.integers(1, n_samples))
    points, queries = (1.0 * random.integers(-4, 5, (n, n_features)) for n in (n_samples, 9))
    expected = cdist(queries, points, "minkowski", p=p).argsort(axis=1, kind="stable")[:, :k]
    assert (Index.build(points, k, float(p)).query_all(queries, k).rows == expected).all()


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_objective_is_the_leave_one_out_error(n_classes):
    X, y = sample(n_classes, 40)
    run = knn(X, y, n_classes, k=3)
    predicted = cross_val_predict(peer(run), X, y, cv=LeaveOneOut())
    errors = predicted != y if n_classes else (predicted - y) ** 2
    assert run.stepper.objective() == pytest.approx(errors.mean())


def test_a_deferred_objective_searches_when_called_and_keeps_its_step(monkeypatch):
    X, y = sample(0)
    expected = knn(X, y, 0, k=2).stepper.objective()
    searches, query_all = [], Index.query_all
    monkeypatch.setattr(Index, "query_all", lambda *a: searches.append(a[2]) or query_all(*a))
    run = start(X, y, "regression", name="knn", k=9)
    run.advance(2)
    objective = run.stepper.deferred_objective()
    run.advance()
    assert searches == []
    assert objective() == expected != run.stepper.objective()
    assert searches == [10]


def test_the_model_keeps_its_own_rows():
    X, y = sample(0)
    model, queries = knn(X, y, 0).snapshot(), X.copy()
    before = model.predict(queries)
    X[:] = 0
    assert (model.predict(queries) == before).all()


@pytest.mark.parametrize("features", ["none", "standard"])
@pytest.mark.parametrize("max_copied_cells", [0, 2**20])
def test_fit_keeps_none_of_the_callers_rows(features, max_copied_cells, monkeypatch):
    monkeypatch.setattr(findings, "MAX_COPIED_CELLS", max_copied_cells)
    monkeypatch.setattr(findings, "MAX_COPIED_ROWS", 0)
    X, y = sample(0)
    model, queries = fit(X, y, task="regression", model="knn", features=features), X.copy()
    before = model.predict(queries)
    X[:] = 0
    assert (model.predict(queries) == before).all()
    assert (model.predictor.arrays()["points"] == model.preprocessor.design(queries)).all()


def test_fit_leaves_even_a_long_search_for_the_objective_until_that_is_read(monkeypatch):
    X, y = sample(0)
    expected = fit(X, y, task="regression", model="knn").objective
    monkeypatch.setattr(stepper, "is_long", lambda operations: True)
    with monkeypatch.context() as patch:
        patch.delattr(stepper.LeaveOneOut, "search")
        model = fit(X, y, task="regression", model="knn")
    assert model.objective == expected


def test_each_step_adds_one_neighbour():
    X, y = sample(0)
    run = start(X, y, "regression", name="knn", k=9)
    np.testing.assert_allclose(run.snapshot().predict(X), y.mean())
    run.advance(4)
    assert (run.snapshot().predict(X) == knn(X, y, 0, k=4).snapshot().predict(X)).all()


@pytest.mark.parametrize("n_classes", [0, 3])
def test_one_search_serves_many_steps_and_changes_no_bit(n_classes, monkeypatch):
    random = np.random.default_rng(0)
    X, y = random.normal(size=(2000, 50)), random.integers(3, size=2000)
    run = start(X, y, task_of(n_classes), name="knn", model={"k": 40, "weights": "distance"})
    searches, query_all = [], Index.query_all
    monkeypatch.setattr(Index, "query_all", lambda *a: searches.append(a[1:]) or query_all(*a))
    queries = random.normal(size=(20, 50))
    extended = run.snapshot().predict_design(queries)
    while not run.ending:
        run.advance(1)
        extended = run.snapshot().predict_design(queries, extended)
        fresh = run.snapshot().predict_design(queries)
        assert (extended.values == fresh.values).all()
        assert np.array_equal(extended.probabilities, fresh.probabilities)
    assert [k for rows, k in searches if rows is queries] == [32, 40]


def test_a_run_that_is_not_yet_set_up_predicts_the_mean():
    X, y = sample(0)
    run = start(X, y, "regression", name="knn")
    run.stepper = KnnStepper(run.problem, run.settings)
    np.testing.assert_allclose(restored(run).predict(X).values, y.mean())


@pytest.mark.parametrize("p", [1, 2, 500, "inf"])
@pytest.mark.parametrize(
    "x", [(1e308, 1.7e308), (-1.7e308, 1.7e308), (1e-300, 2e-300), (1.7e9, 1.7e9 + 1e-6)]
)
def test_distinct_values_stay_distinct(x, p):
    assert knn(x, [0, 1], k=1, p=p).snapshot().predict(x).tolist() == ["0", "1"]


def test_a_query_beyond_all_numbers_reads_no_row_out_of_bounds():
    X, y = sample(3)
    queries = np.array([[np.nan] * 6, [np.inf] * 6, [-1e308] * 6])
    found = knn(X, y, 3, weights="distance").snapshot().predict_design(queries)
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)


def test_more_neighbours_than_rows_uses_them_all_and_warns():
    model = knn([1, 2, 3], [1, 2, 6], 0, k=10).snapshot()
    assert model.predict([0]) == pytest.approx([3])
    assert "exceeds the 3 training rows" in model.warnings[0]


def test_too_many_rows_are_refused():
    with pytest.raises(InputError, match="at most 200,000 rows"):
        knn(np.zeros((200_001, 7)), np.arange(200_001) % 2)


def test_the_explanation_lists_the_neighbours():
    worked = knn([0, 10, 3, 1], ["a", "a", "b", "b"], k=2).stepper.explain()[-1]
    assert worked.lines == (
        "row 4 at d = 1:  b",
        "row 3 at d = 3:  b",
        "They predict b, with 100% of the vote; the target is a.",
    )


@pytest.mark.parametrize(
    "damage",
    [
        {"points": np.zeros((0, 6)), "y": np.zeros(0)},
        {"points": np.zeros((300, 5))},
        {"points": np.full((300, 6), np.nan)},
        {"y": np.full(300, 2.0)},
        {"y": np.zeros(3)},
        {"k": np.array([301])},
        {"sample_weight": np.full(300, -1.0)},
        {"frequency": np.ones(3)},
        {"frequency": np.full(300, 1e308)},
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        restored(knn(*sample(2)), **damage)
