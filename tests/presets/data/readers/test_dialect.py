"""Quotes, backslashes and blanks between cells."""

import csv

import pandas as pd
import pytest
from support.tables import CASES, columns_of, load, read_for

from fitscope.solvers.common.errors import InputError


def as_columns(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def table(labels, separator=","):
    rows = [("name", "x", "y"), *((label, f"{i}", f"{i}.5") for i, label in enumerate(labels))]
    return "".join(separator.join(row) + "\n" for row in rows)


@pytest.mark.parametrize("quote", ["auto", "none"])
def test_quotes_in_a_file_of_messages_are_text(quote):
    path = CASES / "literal-quotes.tsv"
    expected = pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, names=["column_1", "column_2"])
    source = load(file=str(path), target="column_1", features=["column_2"], quote=quote)
    assert len(source.data) == 6
    assert columns_of(source) == as_columns(expected)


def test_apostrophes_are_text():
    path = CASES / "apostrophes.csv"
    source = load(file=str(path))
    assert len(source.data) == 18
    assert columns_of(source) == as_columns(pd.read_csv(path))
    assert (read_for(source, path) == source.data.X).all()


def test_a_database_dump_has_escapes_and_nulls():
    path = CASES / "backslashes.csv"
    expected = pd.read_csv(path, escapechar="\\", na_values="N")  # pandas drops that backslash
    assert columns_of(load(file=str(path))) == as_columns(expected)


@pytest.mark.parametrize(
    ("cells", "labels", "separator"),
    [
        (['12" pipe', "rod"], None, ","),
        (["'tis", "dogs'", "a"], None, ","),
        (["'80s", "'90s"], None, ","),
        (["a", '"', '"', "b"], None, "\t"),
        (["'a, b'", "'c, d'"], ["a, b", "c, d"], ","),
        ([r'"C:\old\"', r'"C:\new"'], ["C:\\old\\", r"C:\new"], ","),
        (["a", r"\N", "N"], ["a", None, "N"], "\t"),
    ],
)
def test_marks_inside_cells_lose_no_row_or_letter(read, cells, labels, separator):
    assert columns_of(read(table(cells * 4, separator)))["name"] == (labels or cells) * 4


@pytest.mark.parametrize(
    ("quote", "cells", "labels"),
    [
        ("none", ['"a"', '"b"'], ['"a"', '"b"']),
        ("double", ["'a'", '"b,c"'], ["'a'", "b,c"]),
        ("single", ["'a,b'", '"c"'], ["a,b", '"c"']),
        ("~", ["~a,b~", "c"], ["a,b", "c"]),
    ],
)
def test_a_given_quote_is_used_in_training_and_prediction(read, written, quote, cells, labels):
    source = read(table(cells * 4), quote=quote)
    assert columns_of(source)["name"] == labels * 4
    assert (read_for(source, written(table(cells))) == source.data.X[:2]).all()


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"quote": "ab"}, "data.quote cannot be 'ab'"),
        ({"quote": ";", "separator": ";"}, "cannot be data.quote too"),
        ({}, r"Line 3 has a quote that does not close.*data.quote = none"),
    ],
)
def test_a_quote_that_cannot_work_is_refused(read, keys, message):
    with pytest.raises(InputError, match=message):
        read(table(["a", '"b', "a", "b"]), **keys)


@pytest.mark.parametrize(
    "content",
    [
        'x\tz name\ty\n1   2\t"a b"  0.5\n3   4\t"c d"  1.5\n5   6\t"a b"  2.5\n',
        'x\tz\tname\ty\n1\t\t2\t"a b"\t0.5\n3\t4\t\t\t"c d"\t1.5\n5\t6\t"a b"\t2.5\n',
    ],
)
def test_a_table_that_was_aligned_by_hand(read, content):
    assert columns_of(read(content)) == {
        "x": [1, 3, 5],
        "z": [2, 4, 6],
        "name": ["a b", "c d", "a b"],
        "y": [0.5, 1.5, 2.5],
    }


@pytest.mark.parametrize("separator", ["auto", "space"])
def test_the_auto_data_have_397_rows(public_data, separator):
    path = public_data / "jobs" / "Auto.data"
    expected = pd.read_csv(path, sep=r"\s+", na_values="?").drop(columns="name")
    source = load(file=str(path), target="mpg", separator=separator)
    assert len(source.data) == 397
    assert columns_of(source) == as_columns(expected)


@pytest.mark.parametrize("gap", ["  ", "\t\t", " \t"])
def test_aligned_cells_may_hold_spaces(read, gap):
    rows = [("car colour", "x", "y"), *[("dark red", "1.5", "2"), ("blue", "2.5", "7.5")] * 3]
    lines = (f"{a:10}{gap[: 1 + i % 2]} {b}{gap}{c}\n" for i, (a, b, c) in enumerate(rows))
    assert columns_of(read("".join(lines))) == {
        "car colour": ["dark red", "blue"] * 3,
        "x": [1.5, 2.5] * 3,
        "y": [2, 7.5] * 3,
    }
