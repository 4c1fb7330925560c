"""From a path to a table whose columns are understood."""

import sys
from collections.abc import Mapping

from fitscope.solvers.common.parameters import Section

from ..loaded_data import Progress
from ..names import find_name, format_names
from ..table import Table
from .cells import NumericCandidates
from .file_bytes import faults_of, file_version, read_bytes, title_of
from .grid import Grid, read_grid
from .keys import READING
from .totals import ends_in_sums, named_total
from .type_inference import amount_field, read_amounts, shared_spelling, word_field

SPELLING_KEYS = {"number": "decimal", "date": "dates"}
_SHARE_OF_ROWS = 0.5
"""Of the time that loading takes; understanding the columns takes the rest."""

_last: dict[object, Table] = {}


def read_table(path: str, section: Section, progress: Progress | None = None) -> Table:
    """The last table is kept, since every change of a setting asks for it again."""
    keys = {parameter.name: section[parameter.name] for parameter in READING}
    report = progress or (lambda doing, share: None)
    with faults_of(path):
        identity = (path, file_version(path) or sys.stdin, *keys.values())
        table = _last.get(identity)
        if table is None:
            _last.clear()
            grid = read_grid(
                read_bytes(path), keys, lambda doing, share: report(doing, share * _SHARE_OF_ROWS)
            )
            table = _last[identity] = _understood(title_of(path), grid, keys, report)
    return table


def _understood(title: str, grid: Grid, keys: Section, progress: Progress) -> Table:
    names = [column.name for column in grid.columns]
    forced = {find_name("column", name, names) for name in keys["categories"]}
    amounts: dict[str, NumericCandidates] = {}
    fields = {}
    lines, totals = grid.columns[0].lines, None
    for index, name in enumerate(names):
        column = grid.columns.pop(0).without(keys["missing"])  # its text is let go once read
        if index not in forced and (found := read_amounts(column)):
            amounts[name] = found
        else:
            fields[name] = word_field(column, is_category=index in forced)
            if fields[name].exclusion:
                totals = totals or named_total(column)
        progress("Reading columns", 1 - (1 - _SHARE_OF_ROWS) * len(grid.columns) / len(names))

    given = {kind: keys[key] for kind, key in SPELLING_KEYS.items() if keys[key] != "auto"}
    shared = {kind: shared_spelling(amounts.values(), kind) for kind in SPELLING_KEYS} | given
    spellings, guessed = {}, []
    for name, found in amounts.items():
        spelling = found.evident or shared[found.kind]
        if not spelling and (spelling := presumed(found, amounts, grid.separator)):
            guessed.append(name)
        fields[name] = amount_field(name, found, spelling, _role(name, names, grid))
        if spelling:
            spellings[name] = spelling

    notes = list(grid.notes)
    if commas := [name for name, found in amounts.items() if found.evident == "comma"]:
        notes.append(f"Read with a decimal comma: {format_names(commas)}.")
    if guessed and grid.separator != ",":
        notes.append(
            f"1.234 is a little over 1 in {format_names(guessed)}; data.decimal changes that."
        )
    reading = {
        "missing": list(keys["missing"]),
        "separated_by": grid.separator,
        "spellings": spellings,
        "units": {name: found.unit for name, found in amounts.items() if found.unit},
    }
    ordered = tuple(fields[name] for name in names)
    warnings = list(grid.warnings)
    if line := totals or (ends_in_sums(ordered) and lines[-1]):
        warnings.append(f"Line {line:,} looks like totals, and is read as data. If so, delete it.")
    return Table(title, ordered, None, tuple(notes), tuple(warnings), reading, lines)


def presumed(
    column: NumericCandidates, table: Mapping[str, NumericCandidates], separator: str
) -> str | None:
    """1.234 is a little over one, unless semicolons or other columns hint at decimal commas."""
    if column.kind != "number" or separator == ";" or not column.doubt or not column.readings:
        return None
    if any(other.evident == "comma" for other in table.values()):
        return None
    has_commas = (abs(column.readings["point"]) > abs(column.readings["comma"])).any()
    return None if has_commas else "point"


def _role(name: str, names: list[str], grid: Grid) -> str:
    if name not in grid.unnamed:
        return ""
    if grid.has_header and len(grid.unnamed) == 1:
        return "index" if name == names[0] else "suspect"
    return "suspect" if name == names[0] and len(names) > 2 else ""
