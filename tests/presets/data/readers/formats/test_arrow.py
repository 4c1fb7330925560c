"""What only Parquet and Arrow files can hold."""

import io
from uuid import UUID

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support.tables import columns_of

from fitscope.presets.data.readers import limits
from fitscope.presets.data.readers.formats import arrow
from fitscope.presets.data.readers.formats.arrow_extensions import as_written
from fitscope.solvers.common.errors import InputError

FRAME = pd.DataFrame({"x": [1.5, 2.5, 4.0, 8.0], "y": [1, 0, 7.5, 0]})


def test_a_struct_becomes_columns_and_a_list_is_left_out(read):
    nested = pd.DataFrame({"at": [{"a": n, "b": [n]} for n in (3, 1, 4, 1)], "tags": [["a"]] * 4})
    content = pd.concat([nested.assign(raw=b"\xff"), FRAME], axis=1).to_parquet()
    source = read(content)
    assert columns_of(source) == {"at.a": [3, 1, 4, 1], **FRAME.to_dict("list")}
    assert list(source.ignored) == ["at.b", "tags", "raw"]
    with pytest.raises(InputError, match="cells of tags are lists"):
        read(content, features=["tags"])


def test_a_shuffled_index_is_neither_the_target_nor_a_feature(read):
    assert list(columns_of(read(FRAME.iloc[[2, 0, 3, 1]].to_parquet()))) == ["x", "y"]


def test_a_categorical_of_digits_stays_one_and_durations_are_minutes(read):
    frame = FRAME.assign(x=pd.to_timedelta(FRAME.x * 10, "h"), k=pd.Categorical(list("1212")))
    found = columns_of(read(frame.to_parquet(), target="y"))
    assert (found["x"], found["k"]) == ([900, 1500, 2400, 4800], list("1212"))


def test_a_message_names_the_row(read):
    with pytest.raises(InputError, match="Row 2, column x: 'inf' is not a finite"):
        read(FRAME.replace(2.5, float("inf")).to_parquet())


@pytest.mark.parametrize("write", [FRAME.to_parquet, FRAME.to_feather])
def test_too_many_cells_are_refused_before_any_is_read(read, monkeypatch, write):
    write(stream := io.BytesIO())
    monkeypatch.setitem(limits.LIMITS, "cells", 7)
    monkeypatch.setattr(arrow, "_frame", pytest.fail)
    with pytest.raises(InputError, match="limit of 7 cells"):
        read(stream.getvalue())


def test_periods_intervals_and_uuids_are_what_csv_has(read):
    days = pd.Series(
        pd.to_datetime(["1969-12-30 05:06", None, "2024-02-29 23:59", "2031-07-01 0:00"])
    )
    periods = ["Y", "Q", "Q-MAR", "M", "2M", "W", "W-WED", "D", "h", "min"]
    frame = pd.DataFrame({f"per {unit}": days.dt.to_period(unit) for unit in periods})
    frame["span"] = pd.arrays.IntervalArray.from_breaks([0, 1.5, 2, 3, 4], closed="left")
    frame["key"] = [UUID(int=10**30 + row) for row in range(4)]
    keys = {"features": list(frame), "target": "y"}
    frame["y"] = FRAME.y
    expected = columns_of(read(frame.to_csv(index=False), **keys))
    # Older versions of pyarrow do not infer this type.
    uuid = pa.field("key", pa.binary(16), metadata={"ARROW:extension:name": "arrow.uuid"})
    cells = pa.array([key.bytes for key in frame.pop("key")], uuid.type)
    stream = io.BytesIO()
    pq.write_table(pa.Table.from_pandas(frame).append_column(uuid, cells), stream)
    assert columns_of(read(stream.getvalue(), **keys)) == expected


def test_a_period_is_known_by_its_metadata_where_pandas_is_not_imported():
    metadata = {
        "ARROW:extension:name": "pandas.period",
        "ARROW:extension:metadata": '{"freq": "M"}',
    }
    field = pa.field("month", pa.int64(), metadata=metadata)
    assert as_written(pl.Series([617, None]), field).to_list() == ["2021-06", None]


def test_a_time_zone_of_half_hours(read):
    frame = FRAME.assign(x=pd.to_datetime([f"2024-01-0{day} 05:30+05:30" for day in "1234"]))
    frame.to_feather(stream := io.BytesIO())
    for content in (frame.to_parquet(), stream.getvalue()):
        assert columns_of(read(content))["x"] == [45292, 45293, 45294, 45295]
