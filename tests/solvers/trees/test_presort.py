import numpy as np
import pytest
from support.trees import untidy

from fitscope.solvers.common.data import Column
from fitscope.solvers.trees.presort import presort


@pytest.mark.parametrize("bins", [2, 7, 256])
def test_bins_are_ordered_and_about_equal(bins):
    x = np.random.default_rng(0).lognormal(size=(60_000, 1))
    data = presort(x, [Column("x")], bins)
    codes = data.codes[0]
    (lowest,), (highest,) = data.lowest, data.highest
    assert (lowest[codes] <= x.T).all() and (highest[codes] >= x.T).all()
    assert (highest[:-1] < lowest[1:]).all()
    np.testing.assert_allclose(np.bincount(codes), len(x) / bins, rtol=0.35)


def test_a_rare_value_keeps_its_own_bin():
    x = np.repeat([0.0, 1.0, 2.0], [1001, 1, 1000])[:, None]
    assert presort(x, [Column("x")], 4).highest[0, :3].tolist() == [0, 1, 2]


@pytest.mark.parametrize("bins", [3, 16])
@pytest.mark.parametrize("zeros", [0, 0.999], ids=["dense", "sparse"])
def test_counts_give_the_bins_of_repeated_rows(bins, zeros):
    random = np.random.default_rng(0)
    x = random.normal(size=(30_000, 1)) * (random.random((30_000, 1)) > zeros)
    counts = random.integers(1, 6, len(x))
    weighted = presort(x, [Column("x")], bins, counts.astype(float))
    repeated = presort(x.repeat(counts, axis=0), [Column("x")], bins)
    np.testing.assert_array_equal(weighted.highest, repeated.highest)


@pytest.mark.parametrize("keeps_order", [True, False])
def test_exact_bins_hold_one_value_each_in_order(keeps_order):
    X, _ = untidy(0)  # it has zeros of both signs
    data = presort(X, [Column(f"x{f}") for f in range(12)], 0, keeps_order=keeps_order)
    for f, feature in enumerate(data.features):
        values, ranks = np.unique(X[:, f], return_inverse=True)
        if keeps_order and len(values) > len(X) // 8:
            assert (np.diff(X[data.order[feature["position"]], f]) >= 0).all()
            continue
        assert data.lowest[f, : feature["n_codes"]].tolist() == values.tolist()
        assert data.codes[f].tolist() == ranks.tolist()
        if f >= 9:
            off_mode = np.flatnonzero(X[:, f] != np.median(X[:, f]))
            assert data.off_mode_rows[f, : feature["n_off_mode"]].tolist() == off_mode.tolist()


def test_ranks_go_beyond_16_bits():
    x = np.random.default_rng(0).permutation(70_000)
    data = presort(x[:, None] / 7, [Column("x")], 0, keeps_order=False)
    np.testing.assert_array_equal(data.codes[0], x)
