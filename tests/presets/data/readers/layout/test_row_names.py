"""Headers that the types of their cells do not give away, as pandas and R write them."""

import csv

import pandas as pd
import pytest
from support.tables import CASES, columns_of, load, read_for

FRAME = pd.read_csv(CASES / "index-and-categories.csv", index_col=0)
AS_R = {"quoting": csv.QUOTE_NONNUMERIC}


def test_the_header_over_an_index_and_categories():
    path = CASES / "index-and-categories.csv"
    source = load(file=str(path))
    assert (len(source.data), source.data.target.categories) == (12, ("safe", "toxic"))
    assert (columns_of(source), source.warnings) == (FRAME.to_dict("list"), ())
    assert (read_for(source, path) == source.data.X).all()


@pytest.mark.parametrize(
    ("index", "options"),
    [
        (range(12), {"index": False}),
        (range(12), {"sep": "\t"}),
        ([row * 7 % 12 for row in range(12)], {}),
        ([f"row {row}" for row in range(12)], {}),
        ([str(row) for row in range(1, 13)], AS_R),
        ([str(row) for row in range(1, 13)], AS_R | {"sep": " ", "index_label": False}),
    ],
)
@pytest.mark.parametrize("names", [["cap", "smell", "kind"], ["0", "1", "2"]])
def test_any_index_is_left_out_and_the_header_is_no_row(read, index, options, names):
    frame = FRAME.set_axis(list(index)).set_axis(names, axis=1)
    assert columns_of(read(frame.to_csv(**options))) == frame.to_dict("list")


def test_categories_without_a_header_keep_their_first_row(read):
    source = read(FRAME.to_csv(index=False, header=False))
    assert list(columns_of(source).values()) == list(FRAME.to_dict("list").values())


def test_a_first_row_whose_labels_recur_is_data(read):
    source = read("".join(f"{i}.5,{'control' if i % 4 == 0 else '6MP'},{i}\n" for i in range(12)))
    assert columns_of(source)["column_2"] == ["control", "6MP", "6MP", "6MP"] * 3


def test_a_first_row_with_a_mistake_does_not_become_the_header(read):
    content = FRAME.to_csv().replace("\n0,", "\nabout 0,")
    assert columns_of(read(content, features=["cap", "smell"])) == FRAME.to_dict("list")


@pytest.mark.parametrize("names", [["2019", "2020"], ["08:00", "09:00"], ["100m", "200m"]])
def test_names_that_look_like_values(read, names):
    rows = "".join(f"{'ab'[row % 2]},{row}.5,{row * 7 % 5}.25\n" for row in range(12))
    assert list(columns_of(read(",".join(["team", *names]) + "\n" + rows))) == ["team", *names]
