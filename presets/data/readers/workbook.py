"""Read a spreadsheet's rows as text, without losing any digits."""

import io
from operator import length_hint
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook

from fitscope.solvers.common.errors import InputError

from ..names import find_name, format_names, number_label
from .csv_reader import Records
from .limits import check_size, over_limit

_ZIP, _OLD_EXCEL = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def is_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLD_EXCEL))


def workbook_records(content: bytes, wanted: str) -> Records:
    """Read the wanted sheet, or else the first that has more than one row and column."""
    try:
        if content.startswith(_ZIP):
            check_size(bytes=sum(part.file_size for part in ZipFile(io.BytesIO(content)).filelist))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        names = book.sheet_names
        for name in [_sheet_name(wanted, names)] if wanted else names:
            sheet = book.get_sheet_by_name(name)
            if sheet.height > 1 and sheet.width > 1:
                break
        else:
            sheet = book.get_sheet_by_name(_sheet_name(wanted or "1", names))
        check_size(rows=sheet.height, columns=sheet.width, cells=sheet.height * sheet.width)
        values = sheet.to_python(skip_empty_area=False)
    except (CalamineError, BadZipFile, NotImplementedError, UnicodeError) as error:
        if "Cell limit" in str(error):  # calamine's own, which is the same as ours
            raise over_limit("cells") from None
        raise InputError(
            "This is an archive, or a damaged or locked workbook. Save the table as CSV or .xlsx."
        ) from None

    pending = iter(values)
    rows = ((line, [_text(value) for value in row]) for line, row in enumerate(pending, 1))
    note = f"Read the sheet {format_names([sheet.name])}."
    if others := [name for name in names if name != sheet.name]:
        note += f" data.sheet chooses another: {format_names(others)}."
    return Records(
        (record for record in rows if any(map(str.strip, record[1]))),
        lambda: 1 - length_hint(pending) / max(len(values), 1),
        note,
    )


def _sheet_name(wanted: str, names: list[str]) -> str:
    by_number = {str(number): name for number, name in enumerate(names, 1)}
    if wanted in by_number and wanted not in names:
        return by_number[wanted]
    return names[find_name("sheet", wanted, names)]


def _text(value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    text = number_label(value)
    # A fourth decimal keeps 1.234 from being taken for a thousand and more.
    return text + "0" if text[-4:-3] == "." else text
