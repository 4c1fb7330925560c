"""What a column's cells come to mean."""

import csv
import io

import pytest
from support.tables import columns_of

from fitscope.solvers.common.errors import InputError


def table(cells, name="x", separator=","):
    """These cells beside a target, and a feature that is always fit."""
    stream = io.StringIO()
    rows = [(cell, row * 7 % 5, row * row + 10) for row, cell in enumerate(cells)]
    csv.writer(stream, delimiter=separator).writerows([(name, "other", "y"), *rows])
    return stream.getvalue()


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1e3", "-2.5E-2", "+.5", "7."], [1000, -0.025, 0.5, 7]),
        (["0.1", "0.30000000000000004", "1.7e308"], [0.1, 0.30000000000000004, 1.7e308]),
        (["1.234", "2.345"], [1.234, 2.345]),
        (["1,234", "1,234,567"], [1234, 1234567]),
        (["1,234", "0,125"], [1.234, 0.125]),
        (["1.234", "1.234,5"], [1234, 1234.5]),
        (["12,34,567", "1'000"], [1234567, 1000]),
        (["$1,200.50", "-$3", "($4.25)", "0"], [1200.5, -3, -4.25, 0]),
        (["5%", "7.5 %"], [5, 7.5]),
        (["4 kg", "5.5kg"], [4, 5.5]),
        (["−2", "3-", "１２"], [-2, -3, 12]),
        (["1", "NA", "n/a", "?", "", "#DIV/0!", "-", "2"], [1, *[None] * 6, 2]),
    ],
)
def test_number_formats(read, cells, numbers):
    assert columns_of(read(table(cells)))["x"] == numbers


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-03-02"],
        ["2024/01/31", "2024/3/2"],
        ["31/01/2024", "02/03/2024"],
        ["1/31/2024", "3/2/24"],
        ["31.01.2024", "02.03.2024"],
        ["31 Jan 2024", "2-Mar-24"],
        ["January 31, 2024", "Sat, March 2nd 2024"],
        ["2024-01-31T02:00:00+02:00", "2024-03-02 12:00 am"],
        ["20240131", "20240302"],
        ["45322", "45353"],
    ],
)
def test_date_formats(read, cells):
    assert columns_of(read(table(cells, "date")))["date"] == [45322, 45353]


def test_the_order_of_day_and_month_is_reported(read):
    assert "month-first dates, 2024-01-31 to" in read(table(["1/31/2024", "3/2/2024"])).notes[1]


@pytest.mark.parametrize(
    ("cells", "message", "keys", "settled"),
    [
        (["1,234", "2,500"], "Line 2, column x.*data.decimal", {"decimal": "comma"}, [1.234, 2.5]),
        (["1,234", "2,500"], "1234 if", {"decimal": "point"}, [1234, 2500]),
        (["1/2/2024", "3/2/2024"], "Line 2.*data.dates", {"dates": "day-first"}, [45323, 45325]),
        (["1", "2", "x", "4"], "Line 4, column x.*data.missing", {"missing": "X"}, [1, 2, None, 4]),
        (["1", "two", "1"], "data.categories", {"categories": "x"}, ["1", "two", "1"]),
        (["1", "inf", "3"], "Line 3.*not a finite", {"missing": "inf"}, [1, None, 3]),
    ],
)
def test_an_ambiguous_cell_is_refused_until_a_key_resolves_it(read, cells, message, keys, settled):
    with pytest.raises(InputError, match=message):
        read(table(cells))
    assert columns_of(read(table(cells), **keys))["x"] == settled
    assert "x" in read(table(cells), features="other").ignored


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1.234", "2.345"], "data.decimal"),
        (["1,5", "2.5", "3,5"], "Line 3.*on line 2 do not share a decimal mark"),
        (["1/22/2024", "13/4/2024"], "different orders"),
        (["2024-01-31", "2024-02-30", "2024-03-01"], "Line 3.*not a date"),
        (["4 kg", "5 kg", "3 lb", "6 kg"], "Line 4.*another unit"),
        (["1", "2", "3²", "4"], "Line 4"),
    ],
)
def test_among_semicolons_nothing_is_guessed(read, cells, message):
    with pytest.raises(InputError, match=message):
        read(table(cells, separator=";"))


@pytest.mark.parametrize("cells", [["-999.0", "1.5", "-999"], ["-999,00", "1,5", " -999"]])
def test_a_missing_value_code_matches_in_any_format(read, cells):
    assert columns_of(read(table([*cells, "2"]), missing=-999))["x"] == [None, 1.5, None, 2]


def test_missing_values_are_counted_and_a_row_without_its_target_is_dropped(read):
    source = read("x,c,Price\n1,a,2\nNA,?,3\n4,b,n/a\n5,b,\n6,a,9\n7,b,1\n", target="price")
    assert columns_of(source)["c"] == ["a", None, "a", "b"]
    assert [column.missing for column in source.columns] == [1, 1, 2]
    assert (source.dropped_rows, source.warnings) == (2, ("Left out 2 rows with no Price.",))
    filled, kept = source.notes[-2:]
    assert filled.endswith("training rows: x (1).") and kept.endswith(": c (1).")


def test_spellings_of_a_label_are_one_category(read):
    source = read(table(["Yes", "yes", " YES ", "Yes", "Ｙｅｓ", "yes.", "no"]))
    assert columns_of(source)["x"] == ["Yes"] * 6 + ["no"]
    assert "data.categories" in source.notes[1]


def test_a_named_category_is_kept_as_written(read):
    cells = ["AA", "Aa", "aa", "NA", "Aa"]
    assert columns_of(read(table([*cells, ""]), categories="x"))["x"] == [*cells, None]


@pytest.mark.parametrize(
    "cells", [["0", "1", "2", "3+"] * 2, ["1st", "2nd"] * 2, ["None", "A"] * 2]
)
def test_grades_are_categories(read, cells):
    assert columns_of(read(table(cells)))["x"] == cells


@pytest.mark.parametrize(
    ("name", "cell", "reason"),
    [
        ("No.", "{}", "a row number"),
        ("CustomerID", "70{}3", "an identifier"),
        ("code", "AB-{}", "an identifier"),
        ("remark", "seen on day {} by us", "free text"),
        ("site", "north", "the same in every row"),
    ],
)
def test_a_column_is_left_out_with_the_reason_unless_asked_for(read, name, cell, reason):
    content = table([cell.format(row) for row in range(30)], name)
    assert read(content).ignored == {name: reason}
    assert list(columns_of(read(content, features=[name]))) == [name, "y"]


def test_an_unnamed_count_is_a_row_number_wherever_it_stands(read):
    rows = "".join(f"{row * 7 % 5},{row},{row * row}\n" for row in range(12))
    assert read(f"x,,y\n{rows}").ignored == {"column_2": "a row number"}


def test_a_presumed_decimal_point_is_reported(read):
    assert "data.decimal" in read(table(["1.234", "2.345"], separator="\t")).notes[1]


def test_counting_up_does_not_make_a_row_number(read):
    assert read(table(range(30), "week")).ignored == {}


def test_markup_and_terminal_codes_stay_text(read):
    labels = ["[bold]", "=1+1", 'a "b"', "it's", "\x1b[31mred\x1b[0m", "\x1b]0;t\a"] * 2
    assert columns_of(read(table(labels, "\x1b[2Jx")))["␛[2Jx"] == [
        label.replace("\x1b", "␛").replace("\a", "␇") for label in labels
    ]


def test_a_time_zone_as_google_forms_writes_it(read_column):
    cells = [f"2024/03/21 6:00:00 PM GMT{zone}" for zone in ("+6", "-6", "+4:30", "+0300")]
    assert columns_of(read_column(cells))["x"] == [45372.5, 45373, 45372.5625, 45372.625]


def test_a_column_of_very_many_names_is_only_counted(read_column, monkeypatch):
    cells = [*(f"name {letter}{row}" for row, letter in enumerate("ab" * 20)), "NA", "", "?"]
    expected = read_column(cells).columns[0]
    for module in ("numbers", "type_inference"):
        monkeypatch.setattr(f"fitscope.presets.data.readers.{module}.MANY_ENTRIES", 10)
    monkeypatch.setattr("fitscope.presets.data.readers.cells._SLICE", 25)
    found = read_column(cells).columns[0]
    assert (found.kind, found.missing) == (expected.kind, expected.missing) == ("identifier", 3)
