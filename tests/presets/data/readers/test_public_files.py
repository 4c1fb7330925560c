"""Files as their publishers saved them, against Python's csv given the exact dialect of each."""

import csv
import json

import pytest
from support.tables import columns_of, load

from fitscope.solvers.common.errors import InputError

NAMES = ("Country Name", "Country Code", "Indicator Name", "Indicator Code", "2016", "2017")
CONSTANTS = ("Subject Descriptor", "Units", "Scale", "Country/Series-specific Notes")
FILES = {
    "penguins.csv": ("species", "classification", ()),
    "winequality-red.csv": ("quality", "regression", ()),
    "titanic_train.csv": ("Survived", "classification", ("PassengerId", "Name", "Ticket", "Cabin")),
    "Auto.csv": ("mpg", "regression", ("name",)),
    "Advertising.csv": ("Sales", "regression", ("column_1",)),
    "lifesat.csv": ("Life satisfaction", "regression", ("Country",)),
    "PlayTennis.csv": ("PlayTennis", "classification", ("sl.no",)),
    "iris.csv": ("", "classification", ()),
    "sonar.csv": ("", "classification", ()),
    "breast-cancer-wisconsin.data": ("", "classification", ("column_1",)),
    "API_SP.DYN.TFRT.IN_DS2_en_csv_v2.csv": ("2015", "regression", NAMES),
    "imf_gdp_per_capita.csv": ("2015", "regression", ("Country", *CONSTANTS)),
}
NIST = (
    "Filip",
    "Longley",
    "NoInt1",
    "NoInt2",
    "Norris",
    "Pontius",
    *(f"Wampler{n}" for n in "12345"),
)


def plainly_read(path, options):
    with path.open(encoding=options.get("encoding", "utf-8-sig"), newline="") as stream:
        rows = list(csv.reader(stream, delimiter=options.get("sep", ",")))
    end = len(rows) - options.get("skipfooter", 0)
    rows = [row for row in rows[options.get("skiprows", 0) : end] if row]
    header = [""] * len(rows[0]) if "header" in options else rows.pop(0)
    names = [name or f"column_{number}" for number, name in enumerate(header, 1)]
    missing = ("", "NA", "n/a", "?")
    cells = [[None if cell in missing else cell for cell in row] for row in rows]
    return dict(zip(names, zip(*cells, strict=True), strict=True))


def same(cell, text):
    return cell == (float(text.replace(",", "")) if isinstance(cell, float) else text)


@pytest.mark.parametrize("name", FILES)
def test_every_cell_of_a_public_file(public_data, name):
    target, task, ignored = FILES[name]
    path = public_data / "files" / name
    facts = json.loads(path.with_name("expected.json").read_text())[name]
    source = load(file=str(path), target=target.lower())

    assert (source.data.task, set(source.ignored)) == (task, set(ignored))
    assert len(source.data) + source.dropped_rows == facts["rows"]
    filled = [column for column in source.columns if column.kind != "empty"]
    assert len(filled) == facts["columns"]
    assert sum(column.missing for column in filled) == facts["missing_cells"]

    expected = plainly_read(path, facts["pandas_options"])
    kept = [row for row, cell in enumerate(expected[source.data.target.name]) if cell]
    for column, cells in columns_of(source).items():
        texts = [expected[column][row] for row in kept]
        assert len(cells) == len(texts) and all(map(same, cells, texts)), column


@pytest.mark.parametrize("name", NIST)
def test_nist_files_keep_every_digit_and_column(public_data, name):
    path = public_data / "nist" / f"{name}.csv"
    expected = {column: list(map(float, c)) for column, c in plainly_read(path, {}).items()}
    source = load(file=str(path))
    assert columns_of(source) == expected
    assert (source.data.target.name, source.warnings) == ("y", ())


def test_a_last_column_of_names_is_no_default_target(public_data):
    with pytest.raises(InputError, match=r"last column, name.*--target"):
        load(file=str(public_data / "files" / "Auto.csv"))
