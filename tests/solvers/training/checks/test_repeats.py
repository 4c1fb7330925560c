import numpy as np
import pytest
from sklearn.datasets import load_iris

from fitscope.solvers import fit


def repeats_warning(X, y, task="classification", model="tree", seed=0):
    """The warning for a random split, and the fraction of held-out rows that are repeats."""
    train, held_out = np.split(np.random.default_rng(seed).permutation(len(y)), [len(y) * 4 // 5])
    fitted = fit(X[train], y[train], task=task, model=model, validation=(X[held_out], y[held_out]))
    rows = [row.tobytes() for row in np.column_stack([X, y])]
    known = {rows[row] for row in train}
    fraction = np.mean([rows[row] in known for row in held_out])
    return "".join(text for text in fitted.warnings if "repeat" in text), fraction


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("n_features", [2, 5, 100])
@pytest.mark.parametrize("n_rows", [90, 180, 900])
def test_copies_are_counted(n_rows, n_features, task):
    random = np.random.default_rng(0)
    X = random.normal(size=(60, n_features))
    X[::7, 1] = np.nan
    y = random.integers(2, size=60) if task == "classification" else random.normal(size=60)
    rows = np.arange(n_rows) % 60
    warning, fraction = repeats_warning(X[rows], y[rows], task)
    assert warning.startswith(f"{fraction:.0%} of the held-out rows repeat training rows")
    assert not repeats_warning(X, y, task)[0]


def test_an_oversampled_class_and_copied_answers_to_a_survey_are_noticed():
    random = np.random.default_rng(1)
    y, rows = np.arange(200) < 20, np.r_[:200, random.integers(20, size=160)]
    assert repeats_warning(random.normal(size=(200, 4))[rows], y[rows])[0]
    assert repeats_warning(random.integers(5, size=(200, 10))[rows], y[rows])[0]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("n_features", "n_values"), [(1, 30), (3, 3), (4, 5), (10, 2)])
def test_repeats_are_natural_among_few_values(n_features, n_values, seed):
    random = np.random.default_rng(seed)
    X = random.integers(n_values, size=(500, n_features))
    for y in (X.sum(axis=1) % 2, random.integers(2, size=500)):
        warning, fraction = repeats_warning(X, y, seed=seed)
        assert fraction > 0.05
        assert not warning


@pytest.mark.parametrize("seed", range(10))
def test_repeats_are_natural_among_rounded_measurements(seed):
    X, y = load_iris(return_X_y=True)
    assert not repeats_warning(X[:, 2:], y, seed=seed)[0]


def test_repeats_are_natural_where_columns_follow_from_each_other():
    orders = np.random.default_rng(0).integers(5, size=(1000, 3))
    X = np.c_[orders, 3.7 * orders, orders // 2]
    assert not repeats_warning(X, orders.sum(axis=1) > 6)[0]


@pytest.mark.parametrize(("n_distinct", "warns"), [(50_000, False), (25_000, True)])
def test_a_large_table_is_screened_by_samples(n_distinct, warns):
    rows = np.random.default_rng(0).normal(size=(n_distinct, 4))[np.arange(50_000) % n_distinct]
    warning, _ = repeats_warning(rows[:, :3], rows[:, 3], "regression", "linear")
    assert bool(warning) == warns
