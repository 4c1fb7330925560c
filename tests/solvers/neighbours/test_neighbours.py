import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from sklearn.datasets import load_breast_cancer, load_diabetes
from sklearn.model_selection import LeaveOneOut, cross_val_predict
from support.trees import peer, restored, sample, start, task_of

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.neighbours.index import Index


def knn(X, y, classes=2, **keys):
    run = start(X, y, task_of(classes), name="knn", model=keys)
    run.finish()
    return run


@pytest.mark.parametrize("weights", ["uniform", "distance"])
@pytest.mark.parametrize("p", [1, 1.5, 2, 3, np.inf])
@pytest.mark.parametrize("classes", [0, 2, 3])
def test_predictions_match_scikit_learn(classes, p, weights):
    X, y = sample(classes, 400)
    X = X + np.random.default_rng(0).normal(0, 1e-6, X.shape)
    run = knn(X[:300], y[:300], classes, k=6, p=p, weights=weights)
    ours, theirs = run.snapshot(), peer(run).fit(X[:300], y[:300])
    np.testing.assert_allclose(ours.on_rows(X).values, theirs.predict(X), rtol=1e-12)
    if classes:
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X), atol=1e-12)


@pytest.mark.parametrize(("load", "classes"), [(load_breast_cancer, 2), (load_diabetes, 0)])
def test_real_data_matches_scikit_learn(load, classes):
    X, y = load(return_X_y=True)
    run = knn(X[:400], y[:400], classes)
    np.testing.assert_allclose(
        run.snapshot().on_rows(X).values, peer(run).fit(X[:400], y[:400]).predict(X)
    )


@given(st.integers(1, 700), st.integers(1, 8), st.sampled_from([1, 2, np.inf]), st.data())
def test_the_index_finds_what_sorting_finds_and_ties_go_to_the_first_row(rows, terms, p, data):
    random, k = np.random.default_rng(rows), data.draw(st.integers(1, rows))
    points, queries = (1.0 * random.integers(-4, 5, (n, terms)) for n in (rows, 9))
    wanted = cdist(queries, points, "minkowski", p=p).argsort(axis=1, kind="stable")[:, :k]
    found = Index.of(points).nearest(queries, k, float(p))[1]
    assert (np.sort(found) == np.sort(wanted)).all()


@pytest.mark.parametrize("classes", [0, 3])
def test_the_objective_is_the_leave_one_out_error(classes):
    X, y = sample(classes, 40)
    run = knn(X, y, classes, k=3)
    guesses = cross_val_predict(peer(run), X, y, cv=LeaveOneOut())
    errors = guesses != y if classes else (guesses - y) ** 2
    assert run.stepper.objective() == pytest.approx(errors.mean())


def test_each_step_asks_one_neighbour_more():
    X, y = sample(0)
    run = start(X, y, "regression", name="knn", k=9)
    np.testing.assert_allclose(run.snapshot().predict(X), y.mean())
    run.advance(4)
    assert (run.snapshot().predict(X) == knn(X, y, 0, k=4).snapshot().predict(X)).all()


@pytest.mark.parametrize("p", [1, 2, 500, "inf"])
@pytest.mark.parametrize(
    "x", [(1e308, 1.7e308), (-1.7e308, 1.7e308), (1e-300, 2e-300), (1.7e9, 1.7e9 + 1e-6)]
)
def test_distinct_values_stay_distinct(x, p):
    assert knn(x, [0, 1], k=1, p=p).snapshot().predict(x).tolist() == ["0", "1"]


def test_a_query_beyond_all_numbers_reads_no_row_out_of_bounds():
    X, y = sample(3)
    queries = np.array([[np.nan] * 6, [np.inf] * 6, [-1e308] * 6])
    found = knn(X, y, 3, weights="distance").snapshot().on_design(queries)
    np.testing.assert_allclose(found.probabilities.sum(axis=1), 1)


def test_more_neighbours_than_rows_asks_them_all_and_warns():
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
        "They say b, with 100% of the vote; the truth is a.",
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
    ],
)
def test_damaged_arrays_are_refused(damage):
    with pytest.raises(InputError, match="damaged"):
        restored(knn(*sample(2)), **damage)
