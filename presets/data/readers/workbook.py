"""Read a spreadsheet's rows as text, without losing any digits."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from datetime import date, datetime, time
from operator import length_hint
from typing import Any
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from fitscope.solvers.common.errors import InputError

from ..names import find_name, format_names, number_label
from .content import ZIP
from .limits import check_size, over_limit
from .records import Records
from .sheet_size import STRAY_CELLS, check_before_loading, check_span

_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_DAMAGED = "This is a damaged or locked workbook, or another document. Save it as CSV or .xlsx."
_DAY_ZERO = datetime(1899, 12, 31)
_SAMPLE_ROWS = 200


def is_workbook(content: bytes) -> bool:
    return content.startswith((ZIP, _OLD_EXCEL))


def workbook_records(content: bytes, wanted: str, legacy: bool) -> Records:
    """Read the wanted sheet, or else the first visible one that has a table."""
    with _library_failures(_DAMAGED):
        n_bytes = len(content)
        if content.startswith(ZIP):
            n_bytes = sum(part.file_size for part in ZipFile(io.BytesIO(content)).filelist)
        check_size(bytes=n_bytes)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        visible = [
            s.name for s in book.sheets_metadata if legacy or s.visible == SheetVisibleEnum.Visible
        ]

        def load(name: str) -> CalamineSheet:
            if not legacy:
                check_before_loading(content, name, n_bytes)
            return _sheet(book, name)

        sheet = _first_table(load, [_sheet_name(wanted, names)] if wanted else visible or names)
        check_size(rows=sheet.height, columns=sheet.width, cells=sheet.height * sheet.width)
        if not legacy:
            check_span(sheet.name, sheet.height, sheet.width, n_bytes)
        values = _values(sheet)
        if not legacy:
            _fill_merged(values, sheet)
            _restore_long_times(values)

    pending = iter(values)
    rows = (
        (line, [_text(value) for value in row])
        for line, row in enumerate(pending, (sheet.start or (0, 0))[0] + 1)
        if row.count("") < len(row)
    )
    note = f"Read the sheet {format_names([sheet.name])}."
    if others := [n if n in visible else f"{n} (hidden)" for n in names if n != sheet.name]:
        note += f" data.sheet chooses another: {format_names(others)}."
    return Records(
        (record for record in rows if any(map(str.strip, record[1]))),
        lambda: 1 - length_hint(pending) / max(len(values), 1),
        note,
    )


@contextmanager
def _library_failures(message: str) -> Iterator[None]:
    """Turn any failure of calamine into an InputError. A Rust panic also prints, so hide that."""
    with ExitStack() as stack:
        with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            standard_error = os.dup(2)
            stack.callback(os.close, standard_error)
            stack.callback(os.dup2, standard_error, 2)
            os.dup2(nowhere.fileno(), 2)
        try:
            yield
        except (InputError, MemoryError):
            raise
        except BaseException as error:
            if not isinstance(error, Exception) and type(error).__name__ != "PanicException":
                raise
            if "Cell limit" in str(error):  # calamine's own, which is the same as ours
                raise InputError(f"{over_limit('cells')} {STRAY_CELLS}") from None
            raise InputError(message) from None


def _sheet(book: CalamineWorkbook, name: str) -> CalamineSheet:
    """Load a sheet with its merged ranges, for which calamine must be asked from 0.12 on."""
    try:
        return book.get_sheet_by_name(name, load_merged_cells=True)
    except TypeError:  # calamine 0.11 has no such argument
        return book.get_sheet_by_name(name)
    except CalamineError:  # it has no ranges for an OpenDocument file
        return book.get_sheet_by_name(name, load_merged_cells=False)


def _sheet_name(wanted: str, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if wanted in by_number and wanted not in names:
        return by_number[wanted]
    return names[find_name("sheet", wanted, names)]


def _first_table(load: Callable[[str], CalamineSheet], names: list[str]) -> CalamineSheet:
    sheets = map(load, names)
    table = next((sheet for sheet in sheets if sheet.height > 1 and sheet.width > 1), None)
    return table or load(names[0])


def _values(sheet: CalamineSheet) -> list[list[Any]]:
    """Return the cells from the first used row and column on."""
    with suppress(InputError), _library_failures(""):
        return sheet.to_python(skip_empty_area=True)
    n_good = 0
    with suppress(InputError), _library_failures(""):
        for _ in sheet.iter_rows():
            n_good += 1
    raise InputError(
        f"Row {n_good + 1:,} of the sheet {format_names([sheet.name])} has a date or a duration "
        "that is out of range. Fix the cell, or format it as a number."
    )


def _fill_merged(values: list[list[Any]], sheet: CalamineSheet) -> None:
    """Give each cell of a merged range its value. A title or a note stays a single cell."""
    ranges = None
    with suppress(CalamineError):  # an OpenDocument file
        ranges = sheet.merged_cell_ranges
    if not ranges or not sheet.start:
        return
    first_row, first_column = sheet.start
    # A column with no value of its own only makes the one before it wider.
    used = [cells.count("") < len(cells) for cells in zip(*values, strict=True)]
    fills = []
    for (top, left), (bottom, right) in ranges:
        row, column = top - first_row, left - first_column
        if not (0 <= row < len(values) and 0 <= column < len(used)):
            continue
        columns = [i for i in range(column, min(right - first_column + 1, len(used))) if used[i]]
        is_alone = values[row].count("") == len(used) - 1
        if right == left or not is_alone:
            fills.append((values[row][column], range(row, bottom - first_row + 1), columns))
    for value, rows, columns in fills:
        for cells in values[rows.start : rows.stop]:
            if cells.count("") < len(cells):  # an empty row is no row of the table
                for column in columns:
                    cells[column] = value


def _restore_long_times(values: list[list[Any]]) -> None:
    """Among times, turn 24:00 and more back into times: calamine gives days of January 1900."""
    sample = values[:_SAMPLE_ROWS]
    for column in {i for row in sample for i, cell in enumerate(row) if isinstance(cell, time)}:
        days = [row for row in values if isinstance(row[column], date)]
        if all((row[column].year, row[column].month) == (1900, 1) for row in days):
            for row in days:
                row[column] = datetime.fromisoformat(row[column].isoformat()) - _DAY_ZERO


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = number_label(value)
    # A fourth decimal keeps 1.234 from being taken for a thousand and more.
    return text + "0" if text[-4:-3] == "." else text
