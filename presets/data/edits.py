"""Points added, removed or relabelled by hand, on top of the loaded rows."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from fitscope.solvers.common.data import Column, Ints
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import count
from fitscope.solvers.common.parameters import Parameter, Section
from fitscope.solvers.preprocessing.input_arrays import MAX_WEIGHT

from .loaded_data import LoadedData
from .names import find_name, parse_number

EDITS = Parameter("edits", "tables", (), "Points added, removed or relabelled.", advanced=True)


def apply_edits(source: LoadedData, edits: Sequence[Section]) -> LoadedData:
    """Apply the edits in order. A row number counts from 0 in the result of the earlier edits."""
    if not edits:
        return source
    data = source.data
    rows = list(range(len(data)))  # indices into the loaded rows followed by the added ones
    y = data.y.tolist()
    added_points, added_weights = [], []
    for number, edit in enumerate(edits, 1):
        try:
            if edit.keys() == {"add", "target"}:
                point, weight = _new_point(edit["add"], data.columns, source.weights_name)
                added_points.append(point)
                added_weights.append(weight)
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
    weights = None if data.sample_weight is None else np.append(data.sample_weight, added_weights)
    X = np.vstack([data.X, *added_points])
    origins = np.where(kept < len(data), kept, -1)
    in_table = np.arange(len(data)) if source.source_rows is None else source.source_rows
    return replace(
        source,
        data=replace(data, X=X, y=np.array(y), sample_weight=weights).take(kept),
        unedited=data,
        origins=origins,
        source_rows=np.append(in_table, -1)[origins],
        ids={name: partial(_edited_ids, read, origins) for name, read in source.ids.items()},
        notes=(*source.notes, f"Changed by {count(len(edits), 'edit')}."),
    )


def _edited_ids(read: Callable[[], list[str]], origins: Ints) -> list[str]:
    ids = [*read(), ""]
    return [ids[row] for row in origins.tolist()]


def _new_point(
    cells: Any, features: Sequence[Column], weights_name: str | None
) -> tuple[list[float], float]:
    """Return an added point's features and its weight, which is 1 unless the cells give one."""
    if not isinstance(cells, Mapping):
        raise InputError(f"add takes a table of columns, such as {{{features[0].name} = 1}}.")
    columns = [*features, Column(weights_name)] if weights_name else features
    row = [0.0 if column.counted_word else math.nan for column in features] + [1.0]
    for name, value in cells.items():
        index = find_name("feature", name, [column.name for column in columns])
        row[index] = _value(value, columns[index])
    *point, weight = row
    if not 0 < weight <= MAX_WEIGHT:
        raise InputError(f"The weight {weights_name} must be above 0 and up to {MAX_WEIGHT:g}.")
    return point, weight


def _value(value: Any, column: Column) -> float:
    if column.categories:
        return find_name(column.name, value, column.categories)
    number = parse_number(str(value))
    if number is None:
        raise InputError(f"{column.name} must be a finite number, not {value!r:.60}.")
    if column.fit_log and number <= 0:
        raise InputError(f"{column.name} must be above 0, since its logarithm is fitted.")
    return number


def _row(row: Any, n_rows: int) -> int:
    if isinstance(row, bool) or not isinstance(row, int | np.integer) or not 0 <= row < n_rows:
        raise InputError(f"There is no row {row!r:.60}. The {n_rows:,} rows are numbered from 0.")
    return int(row)
