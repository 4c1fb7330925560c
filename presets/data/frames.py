"""Rows that are given to a saved model in Python, as a table for the readers of files."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import numpy as np

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.preprocessing.alignment import are_chosen
from fitscope.solvers.preprocessing.cells import ColumnCells, decoded, is_missing
from fitscope.solvers.preprocessing.containers import RawTable, read_table

from .names import find_name, format_names, in_table_order, names_by_position
from .new_rows import Schema

if TYPE_CHECKING:
    import polars as pl


def as_table(X: Any, schema: Schema) -> "pl.DataFrame | None":
    """Return the columns that the model needs, or None if X can be used as it is."""
    if schema.reading.get("version", 1) == 1:  # format 1 keeps its own rules
        return None
    converted = _as_in_a_file(X)
    given, is_unchanged = read_table(converted), converted is X
    needed = [*(column.name for column in schema.sources), *schema.text_names]
    names = given.names if are_chosen(given.names) else ()
    if schema.text_names or schema.derivation.expressions:
        return _frame(given, names or _name_plain_rows(given.shape[1], needed, schema), needed)
    positions = _positions(needed, names)
    if len(positions) < len(needed):
        return None
    is_plain = (
        is_unchanged
        and not schema.reading.get("missing")
        and all(
            names[at] == name and not _has_text(given.columns[at]) for name, at in positions.items()
        )
    )
    return None if is_plain else _frame(given, names, needed)


def _as_in_a_file(X: Any) -> Any:
    """Give the fields of a struct their own columns, and Arrow's extension types their text."""
    import narwhals as nw

    is_arrow = nw.dependencies.is_pyarrow_table(X)
    if not (is_arrow or nw.dependencies.is_polars_dataframe(X)):
        return X
    from .readers.formats.frames import flattened

    if not is_arrow:
        return flattened(X) if any(dtype.is_nested() for dtype in X.dtypes) else X
    from .readers.formats.arrow import as_frame

    return flattened(as_frame(X))


def _positions(needed: Sequence[str], names: Sequence[str]) -> dict[str, int]:
    found = {}
    for name in needed if names else ():
        with suppress(InputError):
            found[name] = find_name("column", name, names)
    return found


def _name_plain_rows(width: int, needed: Sequence[str], schema: Schema) -> list[str]:
    if names := names_by_position(width, needed, schema.training):
        return names
    used = in_table_order(needed, schema.training)
    raise InputError(
        f"X has {count(width, 'column')} and no names, and the model needs {len(used)}: "
        f"{format_names(used, 12)}. Give those columns of the table, in that order."
    )


def _frame(given: RawTable, names: Sequence[str], needed: Sequence[str]) -> "pl.DataFrame":
    from .readers.polars_import import pl

    positions = _positions(needed, names)
    if absent := [name for name in needed if name not in positions]:
        raise InputError(
            f"X lacks {format_names(absent, 12)}: it has {format_names(names, 12)}. "
            "Add or rename what is missing."
        )
    return pl.DataFrame({name: _cells(given.columns[at]) for name, at in positions.items()})


def _has_text(cells: ColumnCells) -> bool:
    return not isinstance(cells, np.ndarray) or cells.dtype == object


def _cells(column: ColumnCells) -> Any:
    cells = decoded(column)
    if cells.dtype.kind in "mM":
        return cells.astype(f"{cells.dtype.kind}8[us]")
    if cells.dtype == object:
        return [None if is_missing(cell) else str(cell) for cell in cells]
    return cells
