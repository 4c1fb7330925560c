"""Find the rows of a table that is one JSON object, as in pandas' orients."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from fitscope.solvers.common.errors import InputError

from ...names import format_names
from ..grid import distinct_names
from ..limits import check_size
from .frames import INDEX

_MILLISECONDS = re.compile(r"0|-?[1-9][0-9]{7,12}")


def is_record(value: dict[str, Any]) -> bool:
    """Whether an object is one row, and not a whole table."""
    cells = value.values()
    is_wrapper = any(map(_is_list_of_rows, cells))
    return not is_wrapper and not all(isinstance(cell, dict | list) for cell in cells)


def _is_list_of_rows(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict | list)


def table_rows(table: dict[str, Any]) -> Iterable[Any]:
    """Return the rows of a table that is one object."""
    values = list(table.values())
    if isinstance(names := table.get("columns"), list) and _is_list_of_rows(table.get("data")):
        names = distinct_names([str(name) for name in names])[0]
        rows = [as_record(names, row, "Row", n) for n, row in enumerate(table["data"], 1)]
        index = table.get("index")
        return (
            _with_index(rows, index)
            if isinstance(index, list) and len(index) == len(rows)
            else rows
        )
    lists = [name for name, value in table.items() if _is_list_of_rows(value)]
    if all(isinstance(value, list) for value in values) and len(lists) < len(values):
        if len(set(map(len, values))) == 1:
            return (dict(zip(table, row, strict=True)) for row in zip(*values, strict=True))
        if not lists:
            raise InputError("The JSON's columns have different lengths. Make them the same.")
    if "data" in lists or len(lists) == 1:
        return list(table["data" if "data" in lists else lists[0]])
    if lists:
        raise InputError(
            f"The JSON holds several tables: {format_names(lists)}. Save one of them alone."
        )
    if not all(isinstance(value, dict) for value in values) or not values:
        return [table]
    inner = list(dict.fromkeys(chain(*values)))
    check_size(cells=len(inner) * len(values))
    if _is_by_row(list(table), inner, values):
        return _with_index(values, list(table))
    return _with_index(
        ({n: column.get(key) for n, column in table.items()} for key in inner), inner
    )


def _is_by_row(outer: list[str], inner: list[str], values: list[dict[str, Any]]) -> bool:
    """Whether an object of objects has one for each row, and not one for each column."""
    are_numbered = [all(map(str.isdigit, keys)) for keys in (outer, inner)]
    if are_numbered[0] != are_numbered[1]:
        return are_numbered[0]

    def is_mixed(cells: Iterable[Any]) -> bool:
        return len({isinstance(cell, str) for cell in cells if cell is not None}) > 1

    across = is_mixed(values[0].values())
    down = is_mixed(value.get(inner[0]) for value in values) if inner else False
    return across if across != down else len(outer) > len(inner)


def _with_index(rows: Iterable[dict[str, Any]], index: Sequence[Any]) -> Iterable[dict[str, Any]]:
    """Put the row names first, unless they only count the rows."""
    if all(str(name) == str(number) for number, name in enumerate(index)):
        return rows
    if all(isinstance(name, str) and _MILLISECONDS.fullmatch(name) for name in index):
        index = list(map(int, index))  # a key is a string, even if it is a date
    return ({INDEX: name, **row} for name, row in zip(index, rows, strict=True))


def as_record(names: Sequence[str], row: Any, place: str, number: int) -> dict[str, Any]:
    if not isinstance(row, list) or len(row) != len(names):
        raise InputError(
            f"{place} {number:,} is not a list of {len(names):,} cells, as the table's rows are. "
            "Give every column a cell, even a null."
        )
    return dict(zip(names, row, strict=True))
