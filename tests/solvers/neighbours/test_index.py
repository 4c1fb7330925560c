"""Every search finds what a plain sort finds, and the one that takes the least work is chosen."""

import numpy as np
import pytest

from fitscope.solvers.neighbours import index
from fitscope.solvers.neighbours.direct_scan import DirectScan
from fitscope.solvers.neighbours.heap import Heaps
from fitscope.solvers.neighbours.index import Index
from fitscope.solvers.neighbours.kd_tree import KDTree
from fitscope.solvers.neighbours.product_scan import ProductScan
from fitscope.solvers.neighbours.training_rows import TrainingRows
from fitscope.solvers.runtime import pausing

KINDS = {
    "normal": lambda random, shape: random.normal(size=shape),
    "sorted": lambda random, shape: np.sort(random.normal(size=shape), axis=0),
    "tenths": lambda random, shape: random.integers(3, size=shape) / 10,  # ties, but for rounding
    "mostly zeros": lambda random, shape: 0.3 * (random.random(shape) < 2 / shape[1]),
    "one-hot": lambda random, shape: np.eye(shape[1])[random.integers(shape[1], size=shape[0])],
    "all equal": lambda random, shape: np.full(shape, 7.0),
    "offset": lambda random, shape: 1.7e9 + random.normal(size=shape),
    "far clusters": lambda random, shape: (
        1e9 * random.integers(2, size=(shape[0], 1)) + random.normal(size=shape)
    ),
    "mixed units": lambda random, shape: random.normal(size=shape) * np.logspace(-9, 9, shape[1]),
    "heavy tails": lambda random, shape: np.exp(25 * random.normal(size=shape)),
    "huge": lambda random, shape: 1e307 * random.normal(size=shape),
    "tiny": lambda random, shape: 1e-305 * random.normal(size=shape),
    "low rank": lambda random, shape: (
        random.normal(size=(shape[0], 2)) @ random.normal(size=(2, shape[1]))
    ),
}


def rows_of(kind, n_samples, n_features):
    return KINDS[kind](np.random.default_rng(0), (n_samples, n_features))


@np.errstate(over="ignore")
def by_sorting(points, queries, p):
    """Return the distances and rows in order, adding the features one by one."""
    totals = np.zeros((len(queries), len(points)))
    for x, z in zip(points.T, queries.T, strict=True):
        sizes = abs(x - z[:, None])
        totals = np.maximum(totals, sizes) if p == np.inf else totals + sizes**p
    distances = np.sort(np.sqrt(totals) if p == 2 else totals)
    return distances, totals.argsort(kind="stable")


@pytest.mark.parametrize(("p", "n_features"), [(2, 9), (2, 130), (1, 3), (np.inf, 9)])
@pytest.mark.parametrize("kind", KINDS)
def test_every_method_finds_the_same_rows_at_the_same_distances(kind, p, n_features):
    X = rows_of(kind, 1120, n_features)
    training = TrainingRows.of(X[:1100])
    far = (
        training.unit * np.full((3, n_features), [[1e-30], [1e4], [1e25]]) if kind != "huge" else []
    )
    queries = np.vstack([X[1090:], *far])
    distances, rows = by_sorting(X[:1100] / training.unit, queries / training.unit, p)
    methods = [KDTree.build(training, float(p)), DirectScan.build(training, float(p))]
    for method in methods + [ProductScan.build(training)] * (p == 2):
        for k in (1, 7, 100):
            found = Index(training, method, p, 1).query(queries, k)
            assert (found.rows == rows[:, :k]).all()
            assert (found.distances == distances[:, :k]).all()


@pytest.mark.parametrize("kind", ["normal", "tenths", "mostly zeros", "far clusters"])
def test_products_of_very_wide_rows_lose_no_neighbour(kind):
    X = rows_of(kind, 205, 2500)
    found = Index.build(X[5:], 5, 2.0).query(X[:5], 5)
    assert (found.rows == by_sorting(X[5:], X[:5], 2)[1][:, :5]).all()


def test_rows_that_single_precision_cannot_tell_apart_are_ordered_exactly():
    random = np.random.default_rng(0)
    directions = random.normal(size=(900, 40))
    radii = 1 + 1e-12 * random.permutation(900)
    query = random.normal(size=(1, 40))
    points = query + directions * (radii / np.linalg.norm(directions, axis=1))[:, None]
    assert (Index.build(points, 5, 2.0).query(query, 5).rows == radii.argsort()[:5]).all()


@pytest.mark.parametrize("kind", ["normal", "mostly zeros"])
def test_blocks_pauses_and_threads_change_nothing(kind, monkeypatch):
    X = rows_of(kind, 1700, 30)
    built = Index.build(X[:1400], 5, 2.0)
    expected = by_sorting(X[:1400], X[1400:], 2)[1][:, :5]
    assert (built.query_all(X[1400:], 5).rows == expected).all()
    monkeypatch.setattr(pausing, "SLICE_OPERATIONS", 1)
    monkeypatch.setattr(index, "BLOCK_CELLS", 16 * 70)
    monkeypatch.setenv("FITSCOPE_THREADS", "3")
    assert (built.query_all(X[1400:], 5).rows == expected).all()


@pytest.mark.parametrize(
    ("kind", "n_samples", "n_features", "p", "method"),
    [
        ("normal", 2100, 3, 2.0, KDTree),
        ("low rank", 8000, 20, 2.0, KDTree),
        ("low rank", 8000, 20, 1.0, KDTree),
        ("far clusters", 2100, 20, 2.0, KDTree),
        ("far clusters", 600, 20, 2.0, KDTree),
        ("normal", 600, 20, 2.0, ProductScan),
        ("normal", 2100, 20, 2.0, ProductScan),
        ("offset", 2100, 20, 2.0, ProductScan),
        ("normal", 2100, 20, 1.0, DirectScan),
        ("normal", 100, 20, 2.0, DirectScan),
    ],
)
def test_the_method_suits_the_rows(kind, n_samples, n_features, p, method):
    assert isinstance(Index.build(rows_of(kind, n_samples, n_features), 5, p).method, method)


@pytest.mark.parametrize("copies", [1, 8])
def test_no_tree_is_built_where_it_cannot_skip_boxes(copies, monkeypatch):
    monkeypatch.delattr(KDTree, "build")
    X = rows_of("normal", 2100, 200).repeat(copies, axis=0)
    assert isinstance(Index.build(X, 5, 2.0).method, ProductScan)


def work_of_queries(X, p=2.0):
    built = Index.build(X[50:], 5, p)
    heaps = Heaps.empty(50, 5, built.training.next_copy)
    return built.method.search(built.training.in_unit(X[:50]), heaps)


@pytest.mark.parametrize(
    ("kind", "n_features"), [("tenths", 2), ("all equal", 2), ("all equal", 30), ("one-hot", 30)]
)
def test_more_copies_take_no_more_work(kind, n_features):
    X = rows_of(kind, 20_000, n_features)
    assert work_of_queries(X) <= work_of_queries(X[:2000])


@pytest.mark.parametrize("n_features", [2, 8])
@pytest.mark.parametrize("k", [3, 400, 2999, 3000])
def test_copies_come_in_the_order_of_their_rows(k, n_features):
    X = rows_of("tenths", 3000, n_features).clip(0, 0.1)
    assert (Index.build(X, 3, 2.0).query(X[:9], k).rows == by_sorting(X, X[:9], 2)[1][:, :k]).all()


def test_boxes_that_tie_with_the_neighbours_are_skipped():
    """By the largest difference, all distinct rows of 0s and 1s are equally far apart."""
    training = TrainingRows.of(rows_of("tenths", 20_000, 40).clip(0, 0.1))
    tree, heaps = KDTree.build(training, np.inf), Heaps.empty(16, 5, training.next_copy)
    assert tree.search(training.sample(16), heaps) < 16 * tree.exhaustive_operations() / 4


def test_an_outlier_does_not_make_other_rows_candidates():
    X = rows_of("normal", 1000, 30)
    usual = work_of_queries(X)
    X[500] = 1e12
    assert work_of_queries(X) < 1.1 * usual
