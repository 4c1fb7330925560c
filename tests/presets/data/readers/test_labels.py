"""Labels that hold digits, against numbers with mistakes."""

import pandas as pd
import pytest
from support.tables import CASES, columns_of, load, read_for

from fitscope.solvers.common.errors import InputError

LONG = ["90000000000000000001", "90000000000000000002"]


def test_labels_with_digits_are_categories():
    path = CASES / "labels-with-digits.csv"
    assert columns_of(load(file=str(path))) == pd.read_csv(path).to_dict("list")


@pytest.mark.parametrize(
    "labels",
    [
        "1st 2nd 3rd",
        "2WD 4WD",
        "1A 1B 2A",
        "S M 2XL",
        "0 1 2 3+",
        "2 4 5more",
        "2h 3s 5d",
        "2020Q1 2020Q2 2021Q1",
        "2x4 2x6 4x4",
        "1:5 11:15 16:20 21:25 26:30 31:35 36:40 41:45 46:50 51:55 56:60 61:65 6:10",
        " ".join(LONG),
        "9.0000000000000000001e19 9.0000000000000000002E+19",
        " ".join(f"{int(label):,}" for label in LONG),
    ],
)
def test_a_column_of_labels_keeps_them_all(read_column, labels):
    cells = labels.split() * 4
    assert columns_of(read_column(cells))["x"] == cells


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["36 months", "60 months"], [36, 60]),
        (["1 year", "2 years"], [1, 2]),
        (["50 m2", "70 m²"], [50, 70]),
        (["2L", "3L"], [2, 3]),
        (["1.6T", "2T"], [1.6, 2]),
        (["1.000000000000000020e+30", "2.000000000000000040e+30"], [1e30, 2e30]),
        (["001", "012"], [1, 12]),
        (["1700000000000000000", "1700000001000000000"], [1.7e18, 1.700000001e18]),
    ],
)
def test_amounts_stay_numbers_however_few(read_column, cells, numbers):
    assert columns_of(read_column(cells * 4))["x"] == numbers * 4


def test_a_code_with_leading_zeros_is_a_label(read_column, written):
    cells = ["02139", "10001", "90210"] * 4
    source = read_column(cells, "ZipCode")
    assert columns_of(source)["ZipCode"] == cells
    assert read_for(source, written("ZipCode,other\n2139,1\n")).tolist() == [[0, 1]]


def test_a_word_that_makes_numbers_categories_is_pointed_out(read_column):
    assert "'unknown' is among its numbers" in read_column(["1", "2", "unknown"] * 4).warnings[0]


@pytest.mark.parametrize("suffix", ["", ".0"])
@pytest.mark.parametrize("n_rows", [3, 20])
def test_long_whole_numbers_are_distinct_classes(read, n_rows, suffix):
    labels = [LONG[row % 2] + suffix for row in range(n_rows)]
    source = read("x,y\n" + "".join(f"{row}.5,{label}\n" for row, label in enumerate(labels)))
    assert (source.data.task, columns_of(source)["y"]) == ("classification", labels)


def test_a_long_label_matches_no_other_in_a_new_table(read_column, written):
    path = written(f"x,other\n{LONG[1]},1\n90000000000000000003,1\n")
    assert read_for(read_column(LONG * 4), path)[:, 0].tolist() == [1, -1]


def test_curly_and_straight_apostrophes_are_one_label(read_column, written):
    source = read_column(["St. John's", "Bern", "St. John’s", "St. John's"] * 2)
    assert source.data.columns[0].categories == ("Bern", "St. John's")
    assert read_for(source, written("x,other\nSt. John’s,1\n")).tolist() == [[1, 1]]


def test_a_refusal_lists_every_troubled_column(read, written):
    rows = [f"{row}.5,{row},2024-01-{row + 1:02},{row}.25" for row in range(20)]
    source = read("\n".join(["a,b,c,y", *rows]))
    rows[3], rows[7] = "oops,3,2024-01-04,1", "7.5,7,soon,1"
    content = "\n".join(["a,b,c,y", *rows])
    message = r"2 columns cannot be read: a, c\. Line 5, column a: 'oops'.*Line 9, column c: 'soon'"
    with pytest.raises(InputError, match=message):
        read(content)
    with pytest.raises(InputError, match=message):
        read_for(source, written(content))
