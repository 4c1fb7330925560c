"""Clock times and durations are minutes."""

import pandas as pd
import pytest
from support.tables import CASES, columns_of, load, read_for

from fitscope.solvers.common.errors import InputError

MINUTE = pd.Timedelta(minutes=1)


def test_clock_times_are_minutes_since_midnight():
    path = CASES / "clock-times.csv"
    expected = pd.to_timedelta(pd.read_csv(path)["left_at"] + ":00") / MINUTE
    assert columns_of(load(file=str(path)))["left_at"] == expected.tolist()


@pytest.mark.parametrize(
    "cells",
    [
        ["0:08:00", "13:20:30", "00:00:01.5"],
        ["0 days 01:00:00", "1 days 02:30:00", "-1 days +23:00:00"],
        ["1h 30m", "45min", "2h"],
        ["PT1H", "PT30M", "P1DT2H"],
    ],
)
def test_durations_are_read_as_pandas_reads_them(read_column, cells):
    expected = [pd.Timedelta(cell) / MINUTE for cell in cells]
    assert columns_of(read_column(cells))["x"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("cells", "minutes"),
    [
        (["12:30 AM", "9:15 am", "12:00 PM", "1pm"], [30, 555, 720, 780]),
        (["25:30", "59:00", "1:02:30"], [25.5, 59, 62.5]),
        (["+1:30", "-0:45", "0:10"], [90, -45, 10]),
        (["06:03", "n/a", "24:00"], [363, None, 1440]),
    ],
)
def test_times_as_people_type_them(read_column, cells, minutes):
    assert columns_of(read_column(cells))["x"] == minutes


def test_a_cell_that_is_no_time_is_named(read_column):
    with pytest.raises(InputError, match="Line 4, column x: 'late' is not a time"):
        read_column(["06:03", "07:10", "late", "08:00", "08:15"])


def test_a_new_table_reads_a_short_time_as_training_did(read_column, written):
    path = written("x,other\n12:30,1\n")
    assert read_for(read_column(["06:03", "07:10", "09:00"]), path)[0, 0] == 750
    assert read_for(read_column(["25:30", "59:00", "1:02:30"]), path)[0, 0] == 12.5


def test_a_target_of_times_may_be_classes(read_column):
    cells = ["08:00", "12:30"] * 3
    assert columns_of(read_column(cells, target="x", task="classification"))["x"] == cells
