import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.evaluation.splitting import split_rows


def with_class_sizes(*sizes):
    y = np.repeat(np.arange(len(sizes)), sizes).astype(float)
    return Data(y[:, None], y, (Column("x"),), Column("y", tuple(map(str, range(len(sizes))))))


@given(st.lists(st.integers(3, 60), min_size=2, max_size=5), st.integers(0, 1000))
def test_sets_partition_the_rows_and_keep_each_class_fraction(sizes, seed):
    data = with_class_sizes(*sizes)
    train, validation, test = split_rows(data, 0.25, 0.1, seed)
    assert sorted([*train, *validation, *test]) == list(range(len(data)))
    held = np.bincount(data.y[validation].astype(int), minlength=len(sizes))
    assert np.abs(held - 0.25 * np.array(sizes)).max() <= 1.5
    assert len(set(data.y[train])) == len(sizes)


def test_a_class_of_one_row_is_trained_on():
    assert 9 in split_rows(with_class_sizes(9, 1), 0.6, 0, 0)[0]


def test_the_seed_decides_the_split():
    first, again, other = (
        split_rows(with_class_sizes(50, 50), 0.2, 0, seed)[1] for seed in (1, 1, 2)
    )
    assert first.tolist() == again.tolist() != other.tolist()


def test_without_shuffling_the_last_rows_are_held_out():
    sets = split_rows(with_class_sizes(5, 5), 0.2, 0.1, 0, shuffle=False)
    assert [rows.tolist() for rows in sets] == [[0, 1, 2, 3, 4, 5, 6], [7, 8], [9]]


def test_holding_everything_out_is_refused():
    with pytest.raises(InputError, match="no training rows"):
        split_rows(with_class_sizes(5, 5), 0.6, 0.4, 0)
