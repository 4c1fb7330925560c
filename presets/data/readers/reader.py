"""Read a file into a table of typed columns."""

import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache, partial

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from ..loaded_data import Progress
from ..names import find_name, format_names
from ..table import Table, locate
from .cells import NumericCandidates
from .column_names import with_names
from .file_bytes import errors_naming_file, file_title, file_version
from .grid import Grid, GridColumn, with_plain_values
from .identifiers import IndexHint
from .keys import READING
from .recognition import read_grid
from .request import Request
from .times import read_times
from .totals import ends_in_sums, named_total
from .type_inference import (
    category_column,
    nested_column,
    numeric_column,
    read_numeric,
    shared_format,
    time_column,
)

FORMAT_KEYS = {"number": "decimal", "date": "dates"}
_ROW_READING_FRACTION = 0.5
"""The fraction of the loading time that goes on rows. Type inference takes the rest."""

_last_table: dict[object, Table] = {}


def read_table(path: str, section: Section, progress: Progress | None = None) -> Table:
    """Read a table. The last one is cached, since every change of a setting asks for it again."""
    keys = reading_keys(section)
    with errors_naming_file(path):
        identity = (path, file_version(path) or sys.stdin, *keys.values())
        table = _last_table.get(identity)
        if table is None:
            _last_table.clear()
            request = Request(keys, progress) if progress else Request(keys)
            table = _last_table[identity] = typed_table(path, request)
    return table


def reading_keys(section: Section) -> Section:
    return {parameter.name: section[parameter.name] for parameter in READING}


def typed_table(path: str, request: Request) -> Table:
    """Read a table, or its first chunk, and give its columns their names and types."""
    version, keys = file_version(path, is_limited=False), request.keys

    def report_rows(activity: str, fraction: float) -> None:
        request.progress(activity, fraction * _ROW_READING_FRACTION)

    @cache
    def read_again(index: int) -> list[str]:
        with errors_naming_file(path):
            if file_version(path, is_limited=False) != version:
                raise InputError("The file changed while it was being read. Try again.")
            again = Request(keys, max_cells=request.max_cells)
            return read_grid(path, again).columns[index].written()

    grid = read_grid(path, replace(request, progress=report_rows))
    own_names = [column.name for column in grid.columns]
    if keys["names"]:
        grid = with_names(grid, keys["names"])
    table = infer_types(file_title(path), grid, request, read_again)
    reading = dict(table.reading)
    if keys["names"]:
        reading["names"] = [column.name for column in table.columns]
        if grid.has_header:
            reading["replaced_names"] = own_names
    return replace(table, reading=reading)


def infer_types(
    title: str, grid: Grid, request: Request, read_again: Callable[[int], list[str]]
) -> Table:
    keys, names = request.keys, [column.name for column in grid.columns]
    forced = {names[find_name("column", name, names)] for name in keys["categories"]}
    candidates: dict[str, NumericCandidates] = {}
    typed, units, texts = {}, {}, {}
    hints = {column.name: _index_hint(column, names, grid) for column in grid.columns}
    lines, totals = grid.columns[0].lines, None
    for index, (cells, found) in enumerate(
        with_plain_values(grid.columns, keys["missing"], forced)
    ):
        name = cells.name
        texts[name] = cells.written if isinstance(cells.cells, str) else partial(read_again, index)
        if cells.is_nested:
            typed[name] = nested_column(name)
        elif found:
            candidates[name], units[name] = found, found.unit
        else:
            written = cells.as_text()
            column = written.without(keys["missing"])
            may_be_numeric = name not in forced and not cells.is_category
            if may_be_numeric and (found := read_times(column)):
                typed[name], units[name] = time_column(column, found), found.unit
            elif may_be_numeric and (found := read_numeric(column)):
                candidates[name], units[name] = found, found.unit
            else:
                typed[name] = category_column(column, is_category=name in forced)
                texts[name] = written.written
                if typed[name].exclusion:
                    totals = totals or named_total(column)
        n_left = len(names) - index - 1
        request.progress("Reading columns", 1 - (1 - _ROW_READING_FRACTION) * n_left / len(names))

    given = {kind: keys[key] for kind, key in FORMAT_KEYS.items() if keys[key] != "auto"}
    shared = {kind: shared_format(candidates.values(), kind) for kind in FORMAT_KEYS} | given
    formats, presumed = {}, []
    for name, found in candidates.items():
        chosen = found.only_format or shared[found.kind]
        if not chosen and (chosen := presumed_format(found, candidates, grid.separator)):
            presumed.append(name)
        typed[name] = numeric_column(name, found, chosen, hints[name])
        if chosen:
            formats[name] = chosen

    notes = list(grid.notes)
    if commas := [name for name, found in candidates.items() if found.only_format == "comma"]:
        note = f"Read with a decimal comma: {format_names(commas)}."
        if grid.separator == ",":  # a survey writes several choices in the same way
            note += " If 1,2 is a list, name the column in data.categories."
        notes.append(note)
    if presumed and grid.separator != ",":
        notes.append(
            f"1.234 is a little over 1 in {format_names(presumed)}; data.decimal changes that."
        )
    reading = {
        "missing": list(keys["missing"]),
        "separated_by": grid.separator,
        "spellings": formats,
        "units": {name: unit for name, unit in units.items() if unit},
    }
    if grid.format:
        reading["format"] = grid.format
    if keys["quote"] != "auto":
        reading["quote"] = keys["quote"]
    ordered = tuple(replace(typed[name], text=texts[name]) for name in names)
    warnings = list(grid.warnings)
    if place := totals or (ends_in_sums(ordered) and locate(lines, -1)):
        warnings.append(f"{place} looks like totals, and is read as data. If so, delete it.")
    return Table(title, ordered, None, tuple(notes), tuple(warnings), reading, lines)


def presumed_format(
    column: NumericCandidates, table: Mapping[str, NumericCandidates], separator: str
) -> str | None:
    """Take 1.234 as a decimal, unless semicolons or other columns suggest decimal commas."""
    if column.kind != "number" or separator == ";" or not column.error or not column.by_format:
        return None
    if any(other.only_format == "comma" for other in table.values()):
        return None
    has_commas = (abs(column.by_format["point"]) > abs(column.by_format["comma"])).any()
    return None if has_commas else "point"


def _index_hint(column: GridColumn, names: list[str], grid: Grid) -> IndexHint:
    if column.name not in grid.unnamed:
        return ""
    is_first = column.name == names[0]
    if grid.has_header and is_first and 2 * len(grid.unnamed) <= len(names):
        return "quoted index" if column.is_quoted else "index"
    if grid.has_header and len(grid.unnamed) == 1:
        return "possible"
    return "possible" if is_first and len(names) > 2 else ""
