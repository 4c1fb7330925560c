"""The first pass over a streamed file: count its rows, and type its columns from a sample.

Long files are often sorted, so their first rows say little about the classes and categories.
"""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.common.parameters import Section

from ..loaded_data import Progress
from ..names import fold_case, parse_number
from ..readers.cells import MAX_FEW_VALUES, join_cells
from ..readers.chunks import read_first_rows
from ..readers.column_names import with_names
from ..readers.file_bytes import errors_naming_file
from ..readers.grid import Grid, GridColumn
from ..readers.reader import infer_types, reading_keys
from ..readers.recognition import read_grids
from ..readers.request import Request
from ..readers.series import as_strings
from ..table import RowNumbers, Table

if TYPE_CHECKING:
    import polars as pl

READ_CELLS, MAX_READ_CELLS, READ_ROWS = 250_000, 2_000_000, 2000
SAMPLE_CELLS = 400_000
MIN_SAMPLE_ROWS, MAX_SAMPLE_ROWS = 500, 20_000
MAX_LABELS = 1000
"""How many different cells of a column are looked for. A column of numbers is given up sooner."""

Row = tuple[int, tuple[str, ...]]
"""A row's line in the file, and its cells as written."""


@dataclass(frozen=True, eq=False)
class Survey:
    table: Table
    """A uniform sample, and the first row with each label, in the file's order."""
    positions: Ints
    """The number in the file, from 0, of each of those rows."""
    n_rows: int


def read_cells(width: int) -> int:
    """The cells to read at a time. Each column has a fixed cost, so wide rows get more."""
    return max(READ_CELLS, min(READ_ROWS * width, MAX_READ_CELLS))


def survey(path: str, section: Section, seed: int, progress: Progress) -> Survey:
    first = read_first_rows(path, section, READ_CELLS)
    names = [column.name for column in first.columns]
    size = min(max(SAMPLE_CELLS // len(names), MIN_SAMPLE_ROWS), MAX_SAMPLE_ROWS)
    named = set(map(fold_case, [section["target"] or names[-1], *section["categories"]]))
    sample = _Reservoir(size, np.random.default_rng([seed, 3]))
    labels = _FirstOfEachLabel([fold_case(name) in named for name in names], size)
    keys, n_rows, fraction = reading_keys(section), 0, 0.0

    def report(_: str, done: float) -> None:
        nonlocal fraction
        progress(f"Counting {n_rows:,} rows", fraction := done)

    with errors_naming_file(path):
        for grid in read_grids(path, Request(keys, report, max_cells=read_cells(len(names)))):
            sample.add(grid, n_rows)
            labels.add(grid, n_rows)
            n_rows += len(grid.columns[0].lines)
            report("", fraction)
        positions, rows = zip(*sorted((sample.rows | labels.rows).items()), strict=True)
        table = _typed(first, grid, rows, keys)
    return Survey(table, np.array(positions), n_rows)


class _Reservoir:
    """A uniform sample of the rows so far: those with the lowest random keys."""

    def __init__(self, size: int, random: np.random.Generator) -> None:
        self._size, self._random = size, random
        self._keys: Floats = np.zeros(0)
        self._positions: Ints = np.zeros(0, np.int64)
        self.rows: dict[int, Row] = {}

    def add(self, grid: Grid, start: int) -> None:
        n_new = len(grid.columns[0].lines)
        keys = np.append(self._keys, self._random.random(n_new))
        positions = np.append(self._positions, start + np.arange(n_new))
        lowest = np.argpartition(keys, min(self._size, len(keys) - 1))[: self._size]
        self._keys, self._positions = keys[lowest], positions[lowest]
        kept = self.rows | _take(grid, self._positions[self._positions >= start] - start, start)
        self.rows = {position: kept[position] for position in self._positions.tolist()}


class _FirstOfEachLabel:
    """The first row with each of a column's labels, of which a sample would miss the rare ones."""

    def __init__(self, is_named: list[bool], max_rows: int) -> None:
        """A column that `is_named` may have numbers for labels, and is exempt from `max_rows`."""
        self._is_named, self._max_rows = is_named, max_rows
        self._seen: dict[int, set[str]] = {index: set() for index in range(len(is_named))}
        self.rows: dict[int, Row] = {}

    def add(self, grid: Grid, start: int) -> None:
        found: set[int] = set()
        for index, seen in list(self._seen.items()):
            text, is_named = grid.columns[index].as_text(), self._is_named[index]
            entries = text.entries()
            new = {cell: code for code, cell in enumerate(entries) if cell not in seen}
            if not new:
                continue
            some = [*seen, *new][:MAX_LABELS]
            are_numbers = 2 * sum(parse_number(cell) is not None for cell in some) > len(some)
            limit = MAX_FEW_VALUES if are_numbers and not is_named else MAX_LABELS
            is_full = len(self.rows) + len(found) >= self._max_rows and not is_named
            codes = [] if is_full else list(new.values())[: limit - len(seen)]
            found.update(map(text.first_row, codes))
            seen.update(new)
            if is_full or len(seen) >= limit:
                del self._seen[index]
        self.rows |= _take(grid, np.array(sorted(found), np.int64), start)


def _take(grid: Grid, rows: Ints, start: int) -> dict[int, Row]:
    """Copy some rows out of a chunk that begins at `start`, by their number in the file."""
    if not len(rows):
        return {}
    lines = [grid.columns[0].lines[row] for row in rows.tolist()]
    cells = zip(*(_written(column, rows) for column in grid.columns), strict=True)
    return dict(zip((start + rows).tolist(), zip(lines, cells, strict=True), strict=True))


def _written(column: GridColumn, rows: Ints) -> list[str]:
    if isinstance(column.cells, str):
        return list(map(column.written().__getitem__, rows.tolist()))
    return [(cell or "").strip() for cell in as_strings(column.cells[rows]).to_list()]


def _as_cells(column: GridColumn, written: tuple[str, ...]) -> "str | pl.Series":
    if column.is_nested and not isinstance(column.cells, str):
        return column.cells.clear(len(written))
    return join_cells(written)


def _typed(first: Table, chunk: Grid, rows: tuple[Row, ...], keys: Section) -> Table:
    """Type the sampled rows as if they were the file, of which `chunk` is the last part."""
    lines, cells = zip(*rows, strict=True)
    if isinstance(chunk.columns[0].lines, range):
        lines = RowNumbers(lines)
    columns = [
        replace(column, cells=_as_cells(column, written), lines=lines)
        for column, written in zip(chunk.columns, zip(*cells, strict=True), strict=True)
    ]
    grid = replace(chunk, columns=columns)
    grid = with_names(grid, keys["names"]) if keys["names"] else grid
    table = infer_types(first.title, grid, Request(keys), lambda _: [""] * len(lines))
    typed = tuple(  # only consecutive rows show that a column counts them
        replace(column, kind=start.kind, exclusion=start.exclusion)
        if start.kind == "row number"
        else column
        for column, start in zip(table.columns, first.columns, strict=True)
    )
    return replace(table, columns=typed, reading={**first.reading, **table.reading})
