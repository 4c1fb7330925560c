"""What only Parquet and Arrow files can hold."""

import io

import pandas as pd
import pytest
from support.tables import columns_of

from fitscope.presets.data.readers import limits
from fitscope.presets.data.readers.formats import arrow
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
