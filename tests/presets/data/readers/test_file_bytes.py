"""Where the bytes come from, and how many there may be."""

import io
import sys
from pathlib import Path

import pytest
from support.tables import columns_of, load

from fitscope.presets.data.loading import load_data, read_data_section
from fitscope.presets.data.readers import limits
from fitscope.solvers.common.errors import InputError


def test_the_file_named_is_the_one_read(tmp_path):
    for number, name in enumerate(["x1.csv", "x[1].csv", "x*.csv"]):
        (tmp_path / name).write_text(f"x,y\n{number},2\n8,5\n")
    assert columns_of(load(file=str(tmp_path / "x[1].csv")))["x"] == [1, 8]
    assert columns_of(load(file=str(tmp_path / "x*.csv")))["x"] == [2, 8]


def test_a_changed_file_is_read_anew(written):
    path = written("x,y\n1,2\n3,5\n")
    assert len(load(file=path).data) == 2
    Path(path).write_text("x,y\n1,2\n3,5\n4,9\n")
    assert len(load(file=path).data) == 3


def test_standard_input_can_be_asked_for_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x;y\n1,5;2\n3;5\n")))
    assert columns_of(load(file="-"))["x"] == [1.5, 3]
    assert columns_of(load(file="-", decimal="comma"))["x"] == [1.5, 3]


@pytest.mark.parametrize("name", ["absent.csv", ".", "x" * 300, "a\0b"])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="Check the path"):
        load(file=str(tmp_path / name))


def test_progress_rises_to_the_end(written):
    fractions = []
    section = read_data_section({"file": written("x,y\n" + "1,2\n3,5\n" * 20_000)})
    load_data(section, 0, lambda activity, fraction: fractions.append(fraction))
    assert len(fractions) > 4 and fractions == sorted(fractions) and fractions[-1] == 1


def test_a_file_over_the_limit_is_refused_unread(tmp_path):
    with (tmp_path / "huge.csv").open("wb") as stream:
        stream.truncate(limits.LIMITS["bytes"] + 1)
    with pytest.raises(InputError, match="limit of 1,000,000,000 bytes"):
        load(file=stream.name)


@pytest.mark.parametrize(("unit", "size"), [("rows", 4), ("columns", 3), ("cells", 12)])
def test_each_limit_is_exact(read, monkeypatch, unit, size):
    content = "a,b,y\n1,2,3\n4,5,7\n2,8,1\n9,9,4\n"
    monkeypatch.setitem(limits.LIMITS, unit, size)
    assert len(read(content).data) == 4
    monkeypatch.setitem(limits.LIMITS, unit, size - 1)
    with pytest.raises(InputError, match=f"limit of {size - 1} {unit}"):
        read(content)
