"""Refuse a sheet that stray cells have stretched, since calamine allocates every cell between."""

import io
import posixpath
import re
from xml.etree import ElementTree
from zipfile import BadZipFile, ZipFile

from fitscope.solvers.common.errors import InputError

from ..names import format_names
from .limits import LIMITS, over_limit

STRAY_CELLS = "Delete any cells that lie far from the table."
_MAX_EMPTY_CELLS = 10_000_000
_MAX_CELLS_PER_BYTE = 10
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>]*><(?:v>[^<]|is>)')


def check_span(name: str, n_rows: int, n_columns: int, n_bytes: int) -> None:
    """Refuse a sheet that spans far more cells than a workbook of so many bytes can fill."""
    if n_rows * n_columns > LIMITS["cells"]:
        raise InputError(f"{over_limit('cells')} {STRAY_CELLS}")
    if n_rows * n_columns > max(_MAX_EMPTY_CELLS, _MAX_CELLS_PER_BYTE * n_bytes):
        raise InputError(
            f"The sheet {format_names([name])} spans {n_rows:,} rows and {n_columns:,} columns, "
            f"and is nearly empty. {STRAY_CELLS}"
        )


def check_before_loading(content: bytes, name: str, n_bytes: int) -> None:
    """Apply `check_span` to the addresses of the filled cells, if this is a small .xlsx file."""
    if _MAX_CELLS_PER_BYTE * n_bytes > LIMITS["cells"]:
        return
    if cells := _FILLED_CELL.findall(_sheet_xml(content, name)):
        rows = [int(row) for _, row in cells]
        columns = [_column_number(letters) for letters in {letters for letters, _ in cells}]
        check_span(name, max(rows) - min(rows) + 1, max(columns) - min(columns) + 1, n_bytes)


def _sheet_xml(content: bytes, name: str) -> bytes:
    """Return the XML of a sheet, or nothing if the workbook has another format than .xlsx."""
    try:
        archive = ZipFile(io.BytesIO(content))
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        sheet = {element.get("name"): element for element in book.iterfind(".//{*}sheet")}[name]
        link = {key.rpartition("}")[2]: value for key, value in sheet.items()}["id"]
        path = {element.get("Id"): element.get("Target", "") for element in links}[link]
        return archive.read(posixpath.join("/xl", path).lstrip("/"))
    except (BadZipFile, KeyError, ElementTree.ParseError):
        return b""


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(letters[::-1]))
