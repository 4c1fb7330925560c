import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.optimizers.streaming.chunks import ChunkPlan
from fitscope.solvers.optimizers.streaming.rows import Statistics


@given(st.integers(1, 5000), st.integers(1, 12), st.integers(0, 9))
def test_an_epoch_has_every_row_once_in_equal_chunks(n_rows, n_chunks, seed):
    plan = ChunkPlan(n_rows, min(n_chunks, n_rows))
    for epoch in (plan.in_order(), plan.shuffled(np.random.default_rng(seed))):
        chunks = [[row for block in blocks for row in block] for blocks in epoch]
        assert sorted(row for rows in chunks for row in rows) == list(range(n_rows))
        assert {plan.chunk_rows - len(rows) for rows in chunks} <= {0, 1}


def test_every_chunk_of_a_sorted_file_has_the_proportions_of_the_whole():
    for blocks in ChunkPlan(1_000_003, 40).shuffled(np.random.default_rng(0)):
        assert np.mean(np.concatenate(blocks) < 300_000) == pytest.approx(0.3, abs=0.005)


def test_statistics_in_parts_are_those_of_the_whole():
    random = np.random.default_rng(0)
    X, weights = random.normal([0, 1e9, 5], 1, (500, 3)), random.uniform(1, 4, 500)
    X[:200, 2] = np.nan
    rows = Data(X, np.arange(500.0) // 400, (Column("x"),) * 3, Column("y", ("a", "b")), weights)
    statistics = Statistics(3, 2)
    for part in np.split(np.arange(500), [0, 1, 150, 420]):
        statistics.add(rows.take(part))
    mean = np.ma.average(np.ma.masked_invalid(X), axis=0, weights=weights).data
    variance = np.average((np.where(np.isnan(X), mean, X) - mean) ** 2, axis=0, weights=weights)
    assert statistics.mean == pytest.approx(mean, rel=1e-12)
    assert statistics.deviation == pytest.approx(np.sqrt(variance), rel=1e-6)
    assert [*statistics.low, *statistics.high] == [*np.nanmin(X, 0), *np.nanmax(X, 0)]
    assert statistics.class_totals == pytest.approx([weights[:400].sum(), weights[400:].sum()])
