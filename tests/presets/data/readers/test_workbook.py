"""Workbooks, as openpyxl writes them."""

import datetime
import io
import zipfile

import openpyxl
import pytest
from python_calamine import CalamineWorkbook
from support.tables import CASES, columns_of, load, read_for

from fitscope.solvers.common.errors import InputError


def workbook(**sheets):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def test_a_workbook_keeps_its_numbers_and_dates(read):
    rows = [
        ["Flats for rent"],
        [],
        [None, "day", "lift", "area", 2024],
        [None, datetime.date(2024, 1, 2), True, 1.234, 0.1],
        [None, datetime.datetime(2024, 2, 1, 12), False, "#N/A", 1e-20],
        [None, datetime.date(2024, 3, 4), True, 2.345, 7],
    ]
    content = workbook(Cover=[["Read me"]], Flats=rows, More=[["x", "y"], [1, 2], [3, 5]])
    assert columns_of(read(content)) == {
        "day": [45293, 45323.5, 45355],
        "lift": ["True", "False", "True"],
        "area": [1.234, None, 2.345],
        "2024": [0.1, 1e-20, 7],
    }
    assert columns_of(read(content, sheet="more")) == columns_of(read(content, sheet=3))
    with pytest.raises(InputError, match="Did you mean 'Flats'"):
        read(content, sheet="Flat")
    with pytest.raises(InputError, match="damaged"):
        read(content[:-200])


def test_a_sheet_with_one_far_cell_is_refused_quickly(read):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    book.active["A1"], book.active["XFD1048576"] = "x", 1
    book.save(stream)
    with pytest.raises(InputError, match="limit"):
        read(stream.getvalue())


def small_table(row=1, column=1):
    """A workbook with x = 0, 2, 4 and so on and y = x + 0.5, whose header is at this cell."""
    book = openpyxl.Workbook()
    for i, cells in enumerate([("x", "y"), *((x, x + 0.5) for x in range(0, 12, 2))]):
        for j, cell in enumerate(cells):
            book.active.cell(row + i, column + j, cell)
    return book


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def test_a_hidden_sheet_is_read_only_when_it_is_named():
    path = str(CASES / "hidden-sheet.xlsx")
    source = load(file=path)
    ads = [1.5 * row for row in range(30)]
    assert columns_of(source) == {"ads": ads, "sales": [2 * value + 2.5 for value in ads]}
    assert "lookup (hidden)" in source.notes[0]
    assert list(columns_of(load(file=path, sheet="lookup"))) == ["code", "rate"]


def test_a_merged_cell_fills_its_range():
    path = CASES / "merged-cells.xlsx"
    firsts = [row[0] for row in openpyxl.load_workbook(path).active.values][1::10]
    source = load(file=str(path))
    assert columns_of(source)["region"] == [region for region in firsts for _ in range(10)]
    assert (read_for(source, path) == source.data.X).all()


def test_a_merged_title_and_merged_names_above_the_table(read):
    book = openpyxl.Workbook()
    rows = [["Sales"], ["region", "Ads", None, "y"], [None, "radio", "web", None]]
    for row in [*rows, *(["ab"[i % 2], i, i % 3, i + 0.5] for i in range(6))]:
        book.active.append(row)
    for cells in ("A1:D1", "A2:A3", "B2:C2", "D2:D3"):
        book.active.merge_cells(cells)
    columns = columns_of(read(saved(book)))
    assert list(columns) == ["region", "radio", "web", "y"]
    assert columns["radio"] == [0, 1, 2, 3, 4, 5]


def test_durations_are_minutes():
    path = CASES / "durations.xlsx"
    _, *rows = openpyxl.load_workbook(path).active.values
    source = load(file=str(path))
    assert source.data.task == "regression"
    assert columns_of(source)["took"] == [took.total_seconds() / 60 for _, took in rows]


def test_times_of_day_and_durations_over_a_day(read):
    rows = [[datetime.time(i, 0, 30), datetime.timedelta(hours=20 * i)] for i in range(4)]
    assert columns_of(read(workbook(Runs=[["at", "took"], *rows]))) == {
        "at": [0.5, 60.5, 120.5, 180.5],
        "took": [0, 1200, 2400, 3600],
    }


def test_a_far_table_is_read_and_keeps_its_row_numbers(read):
    book = small_table(100_000, 3000)
    assert columns_of(read(saved(book))) == columns_of(read(saved(small_table())))
    book.active.cell(100_003, 3000, "four")
    with pytest.raises(InputError, match="Line 100,003, column x: 'four'"):
        read(saved(book))


def test_a_nearly_empty_sheet_is_refused_before_it_is_loaded(read, monkeypatch):
    book = small_table(30_000, 3000)
    book.active["A1"] = "Title"
    with monkeypatch.context() as patch:
        patch.delattr(CalamineWorkbook, "get_sheet_by_name")
        with pytest.raises(InputError, match=r"30,006 rows and 3,001 columns.*far from the table"):
            read(saved(book))


def test_far_cells_that_are_only_formatted_or_on_another_sheet_do_no_harm(read):
    book = small_table()
    book.active.cell(30_000, 3000).number_format = "0.00"
    other = book.create_sheet()
    other["A1"] = other["DKJ30000"] = 1
    assert columns_of(read(saved(book))) == columns_of(read(saved(small_table())))


@pytest.mark.parametrize(
    ("value", "style"), [(-1e15, "yyyy-mm-dd"), (-1e15, "h:mm"), (1e300, "[h]:mm")]
)
def test_an_absurd_date_cell_gets_one_message(read, capfd, value, style):
    book = small_table(row=3)
    book.active.cell(6, 1, value).number_format = style
    with pytest.raises(InputError, match=r"Row 6 of the sheet Sheet .* out of range"):
        read(saved(book))
    assert capfd.readouterr().err == ""


def test_a_time_of_24_hours_or_more_stays_a_time(read):
    book = small_table()
    for row, days in enumerate([0.25, 1, 1.25, 0, 0.5, 2], 2):
        book.active.cell(row, 1, days).number_format = "h:mm"
    assert columns_of(read(saved(book)))["x"] == [360, 1440, 1800, 0, 720, 2880]


def test_names_under_a_merged_name_are_not_taken_for_units(read):
    book = openpyxl.Workbook()
    rows = [["Temperature", None, "Rain", None], ["min", "max", "in", "days wet"]]
    for row in [*rows, *([i, i + 9, i % 3, i + 0.5] for i in range(6))]:
        book.active.append(row)
    for cells in ("A1:B1", "C1:D1"):
        book.active.merge_cells(cells)
    assert list(columns_of(read(saved(book)))) == rows[1]


@pytest.mark.filterwarnings("error::DeprecationWarning")
def test_an_opendocument_sheet_is_read_although_calamine_has_no_merged_ranges_for_it(read):
    cell = '<table:table-cell office:value-type="string" office:string-value="{}"/>'.format
    rows = "".join(
        f"<table:table-row>{cell(x)}{cell(y)}</table:table-row>" for x, y in ("xy", "12", "35")
    )
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr("content.xml", f'<table:table table:name="A">{rows}</table:table>')
    assert columns_of(read(stream.getvalue())) == {"x": [1, 3], "y": [2, 5]}
    assert columns_of(read(saved(small_table())))
