"""A new table's rows, in the columns that a model was trained on."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fitscope.solvers.data import Column, Floats
from fitscope.solvers.errors import InputError
from fitscope.solvers.parameters import Parameter, Section, read_section
from fitscope.solvers.phrases import count

from ..fields import as_number, folded, listing, position
from .cells import MISSING, Cells
from .content import content_of, faults_of
from .grid import Grid, read_grid
from .keys import READING
from .meaning import read_amounts, shared_spelling
from .reader import SPELLING_KEYS, presumed

_REMEMBERED = (
    *(parameter for parameter in READING if parameter.name in ("decimal", "dates", "missing")),
    Parameter("columns", "texts", (), "Every column of the training table, in order."),
    Parameter("target", "text", "", "The one that was predicted."),
    Parameter("spellings", "table", {}, "By column: its decimal mark, or its order of dates."),
)


def matched_rows(path: str, columns: Sequence[Column], reading: Section) -> Floats:
    known = {p.name: reading[p.name] for p in _REMEMBERED if p.name in reading}
    training = read_section("reading", _REMEMBERED, known)
    with faults_of(path):
        grid = _grid(content_of(path), columns)
        cells = [column.without(training["missing"]) for column in _find(grid, columns, training)]
        amounts = {
            column.name: found
            for column, text in zip(columns, cells, strict=True)
            if not column.categories and (found := read_amounts(text, required=True))
        }
        shared = {kind: shared_spelling(amounts.values(), kind) for kind in SPELLING_KEYS}
        X = np.empty((len(cells[0].lines), len(columns)))
        for index, (column, text) in enumerate(zip(columns, cells, strict=True)):
            if column.categories:
                X[:, index] = _codes(text, column.categories)
                continue
            found = amounts[column.name]
            # What this file shows comes first, as it may have been saved in another locale.
            choices = (
                shared[found.kind],
                str(training["spellings"].get(column.name)),
                training[SPELLING_KEYS[found.kind]],
                presumed(found, amounts, grid.separator),
            )
            X[:, index] = found.settled(next((c for c in choices if c in found.readings), None))
    return X


def _grid(content: bytes, columns: Sequence[Column]) -> Grid:
    keys = read_section("data", READING, {})
    return read_grid(content, keys, lambda doing, share: None, columns)


def _find(grid: Grid, columns: Sequence[Column], training: Section) -> list[Cells]:
    wanted = [column.name for column in columns]
    names = [column.name for column in grid.columns]
    if not grid.has_header:
        names = _names_by_position(len(names), wanted, training)
    found = {}
    for name in wanted:
        with suppress(InputError):
            found[name] = grid.columns[position("column", name, names)]
    if absent := [name for name in wanted if name not in found]:
        raise InputError(
            f"The model needs the column{'s' * (len(absent) > 1)} {listing(absent, 12)}, and the "
            f"table has {listing(names, 12)}. Add or rename what is missing."
        )
    return [found[name] for name in wanted]


def _names_by_position(width: int, wanted: list[str], training: Section) -> list[str]:
    """The training table's columns, with or without its target, or the features alone."""
    whole = list(training["columns"])
    features = [name for name in whole if name in wanted] or wanted
    for names in (whole, [name for name in whole if name != training["target"]], features):
        if len(names) == width and set(wanted) <= set(names):
            return names
    if not whole and all(re.fullmatch(r"column_\d+", name) for name in wanted):
        return [f"column_{number}" for number in range(1, width + 1)]
    raise InputError(
        f"The table has no header and {count(width, 'column')}, and the model needs "
        f"{len(wanted)}: {listing(features, 12)}. Add a line of column names."
    )


def _codes(column: Cells, categories: Sequence[str]) -> list[float]:
    by_name = dict.fromkeys(MISSING, np.nan) | {folded(c): i for i, c in enumerate(categories)}
    by_value = {as_number(c): i for i, c in enumerate(categories)} | {None: -1}
    cells = column.split()
    codes = {
        cell: by_name.get(folded(cell), by_value.get(as_number(cell), -1))
        for cell in set(cells)
    }
    return [codes[cell] for cell in cells]
