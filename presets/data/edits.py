"""Points added, removed or relabelled by hand, on top of the loaded rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Column, Data
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter, Section

from .loaded_data import LoadedData
from .table import as_number, position

EDITS = Parameter("edits", "tables", (), "Points added, removed or relabelled.", advanced=True)


def apply_edits(source: LoadedData, edits: Sequence[Section]) -> LoadedData:
    """A row number counts from 0 in the data as it stands after the earlier edits."""
    if not edits:
        return source
    data = source.data
    rows = list(range(len(data)))  # positions in the loaded rows followed by the added ones
    y = data.y.tolist()
    added = []
    for number, edit in enumerate(edits, 1):
        try:
            if edit.keys() == {"add", "target"}:
                added.append(_point(edit["add"], data.columns))
                rows.append(len(y))
                y.append(_value(edit["target"], data.target))
            elif edit.keys() == {"remove"}:
                del rows[_row(edit["remove"], len(rows))]
            elif edit.keys() == {"relabel", "target"}:
                y[rows[_row(edit["relabel"], len(rows))]] = _value(edit["target"], data.target)
            else:
                raise InputError(
                    "Write {add = {COLUMN = VALUE}, target = VALUE}, {remove = ROW} "
                    "or {relabel = ROW, target = VALUE}."
                )
        except InputError as error:
            raise InputError(f"Edit {number} of data.edits: {error}") from None
    if not rows:
        raise InputError("data.edits removes every row. Keep some.")

    kept = np.array(rows)
    edited = Data(np.vstack([data.X, *added]), np.array(y), data.columns, data.target).take(kept)
    return replace(
        source,
        data=edited,
        unedited=data,
        origins=np.where(kept < len(data), kept, -1),
        notes=(*source.notes, f"Changed by {count(len(edits), 'edit')}."),
    )


def _point(cells: Any, columns: Sequence[Column]) -> list[float]:
    if not isinstance(cells, Mapping):
        raise InputError(f"add takes a table of columns, such as {{{columns[0].name} = 1}}.")
    point = [math.nan] * len(columns)
    for name, value in cells.items():
        index = position("feature", name, [column.name for column in columns])
        point[index] = _value(value, columns[index])
    return point


def _value(value: Any, column: Column) -> float:
    if column.categories:
        return position(column.name, value, column.categories)
    amount = as_number(str(value))
    if amount is None:
        raise InputError(f"{column.name} must be a finite number, not {value!r:.60}.")
    return amount


def _row(row: Any, rows: int) -> int:
    if isinstance(row, bool) or not isinstance(row, int | np.integer) or not 0 <= row < rows:
        raise InputError(f"There is no row {row!r:.60}. The {rows:,} rows are numbered from 0.")
    return int(row)
