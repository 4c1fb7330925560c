"""The names of a table's columns, as data.names gives them."""

from collections.abc import Sequence
from dataclasses import replace

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count

from ..names import clean_text, format_names
from .grid import Grid


def with_names(grid: Grid, given: Sequence[str]) -> Grid:
    """Name the columns as data.names does. Any names that the file has are replaced."""
    names, own = [clean_text(name) for name in given], [column.name for column in grid.columns]
    if len(names) != len(own):
        raise InputError(
            f"data.names has {count(len(names), 'name')}, and the table has "
            f"{count(len(own), 'column')}. Name every column, the target too; "
            "or set data.separator if that was misread."
        )
    if "" in names or len(set(names)) < len(names):
        name = next(name for name in names if not name or names.count(name) > 1)
        problem = f"{name!r:.40} twice" if name else "an empty name"
        raise InputError(f"data.names has {problem}. Give every column a name of its own.")
    notes, warnings = grid.notes, grid.warnings
    if grid.has_header and own == names:
        notes += ("The file's own header has the names in data.names.",)
    elif grid.has_header:
        remedy = " If that line is data, set data.header = none." if grid.separator else ""
        warnings += (f"data.names replaces the file's own names: {format_names(own)}.{remedy}",)
    columns = [replace(c, name=name) for c, name in zip(grid.columns, names, strict=True)]
    return replace(grid, columns=columns, unnamed=set(), notes=notes, warnings=warnings)
