"""A new table, in the columns that a model was trained on."""

import numpy as np
import pytest
from support.tables import CASES, read_new_rows

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.errors import InputError

TRAINING = "id,town,floorArea,price\n1,Bern,1.5,10\n2,Oslo,2.25,20\n3,Bern,4,35\n"


@pytest.fixture
def match(read, written):
    def rows_and_warnings(content, training=TRAINING, **keys):
        source, warnings = read(training, **keys), []
        rows = read_new_rows(written(content), source.data.columns, source.reading, warnings.append)
        return rows.tolist(), " ".join(warnings)

    return rows_and_warnings


@pytest.mark.parametrize(
    "content",
    [
        "town,floorArea\nOslo,2.5\nBern,7\n",
        "FLOOR AREA;extra;Town \n2,5;x; oslo\n7;y;BERN.\n",
        "New flats\n\nfloor_area,town,price\n2.5,Oslo,\n7,Bern,?\n",
        "town,floorArea,id\n,-,-\nOslo,2.5,8\nBern,7,9\n",
        "Oslo,2.5\nBern,7\n",
        "8,Oslo,2.5\n9,Bern,7\n",
        "8,Oslo,2.5,1\n9,Bern,7,2\n",
    ],
)
def test_columns_are_found_by_name_or_else_by_position(match, content):
    assert match(content)[0] == [[1, 2.5], [0, 7]]


def test_missing_values_and_unseen_categories_keep_their_rows(match):
    rows, _ = match("town,floorArea\nRome,?\nNA,3\n")
    np.testing.assert_equal(rows, [[-1, np.nan], [np.nan, 3]])


def test_what_was_skipped_or_assumed_is_reported(match):
    assert "from line 4" in match("town,floorArea\nOslo,2\nBern,7\nTotal,9\n")[1]
    assert "no header" in match("Oslo,2.5\n")[1]


def test_the_training_format_resolves_an_ambiguous_row(match):
    training = "day;x;y\n13/01/2024;1,5;1\n14/01/2024;2,5;3\n"
    assert match("day;x\n01/02/2024;1,234\n", training)[0] == [[45323, 1.234]]


def test_the_training_table_is_read_as_it_was(match):
    training = "a,b,y\n13/01/2024,01/02/2024,1\n14/01/2024,01/03/2024,3\n"
    assert match(training, training, dates="month-first")[0] == [[45304, 45293], [45305, 45294]]


def test_another_locale_outranks_training(match):
    training = "a,b,y\n1.5,2.5,1\n2.5,3.25,3\n"
    assert match("a;b\n1,5;1,234\n", training)[0] == [[1.5, 1.234]]
    with pytest.raises(InputError, match=r"data\.decimal"):
        match("a;b\n1;1,234\n", training)


def test_labels_kept_as_written_stay_apart(match):
    training = "gene,y\nAA,1\nAa,2\nNA,4\n"
    assert match("gene\nNA\nAa\nAA\n", training, categories="gene")[0] == [[2], [1], [0]]


def test_units_must_agree(match):
    training = "w,y\n1 kg,1\n2 kg,3\n"
    assert "trained on kg" in match("w\n3\n", training)[1]
    with pytest.raises(InputError, match="is in lb, and the model was trained on kg"):
        match("w,z\n3 lb,1\n", training)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("town,size\nOslo,2\n", "needs the column floorArea, and the table has town, size"),
        ("town,floorArea\nOslo,2\nBern,big\n", "Line 3, column floorArea: 'big' is not a number"),
        ("town,floorArea\nOslo,2024-01-31\n", "floorArea is in dates"),
        ("1,2,3,4,5\n", "no header and 5 columns"),
    ],
)
def test_a_table_that_does_not_match_is_refused(match, content, message):
    with pytest.raises(InputError, match=message):
        match(content)


def test_one_column_never_stands_in_for_another(match):
    with pytest.raises(InputError, match="needs the column A"):
        match("a,y\n1,2\n", "a,A,y\n1,2,3\n4,6,8\n")


@pytest.mark.parametrize(
    ("categories", "cells", "codes"),
    [
        (('12" pipe', "N"), r'"12\" pipe" \N', [0, 1]),
        (("rod", "rod's"), "rod rod’s", [0, -1]),
        (("90000000000000000001", "rod"), "90000000000000000002 rod", [0, 1]),
    ],
)
def test_a_model_of_the_first_release_reads_labels_as_it_did(written, categories, cells, codes):
    rows = "".join(f"{cell},1\n" for cell in cells.rsplit(" ", 1))
    reading = {"columns": ["name", "y"], "target": "y", "separated_by": ","}
    X = read_new_rows(written(f"name,y\n{rows}"), [Column("name", categories)], reading)
    assert X[:, 0].tolist() == codes


def test_a_model_of_the_first_release_reads_workbooks_as_it_did():
    hidden = read_new_rows(str(CASES / "hidden-sheet.xlsx"), [Column("code")], {"target": "rate"})
    assert hidden[:3, 0].tolist() == [0, 1, 2]
    region = Column("region", ("east", "north", "south", "west"))
    merged = read_new_rows(str(CASES / "merged-cells.xlsx"), [region], {"target": "sales"})
    assert np.isnan(merged).sum() == 36


def test_a_row_whose_values_equal_the_names_is_no_header(match):
    features = [[4, 3], [2, 0], [0, 1], [3, 3], [1, 0], [5, 2]]
    body = "".join(f"{a},{b},{a + b}.5\n" for a, b in features)
    training = f"0,1,2\n{body}"
    assert match(body, training, header=1)[0] == features
    assert match(training, training, header=1)[0] == features


def test_one_row_as_r_writes_it(match):
    assert match('"town" "floorArea"\n"7" "Oslo" 3.5\n')[0] == [[1, 3.5]]


def test_an_empty_column_that_shifts_the_others_is_pointed_out(match):
    assert "Empty columns are skipped" in match("3.5,,6\n", "a,b,y\n1.5,2,3\n2.5,4,7\n")[1]
