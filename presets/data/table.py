"""A table whose columns have types, before any is chosen as the target or a feature."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats, Task
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import number
from fitscope.solvers.common.parameters import Section

from .names import format_names, parse_number

_MAX_COLUMN_ERRORS = 12

IDENTIFIER_KINDS = ("identifier", "row number", "free text")


class ColumnValues(NamedTuple):
    cells: Floats
    """Numbers, or indices into `categories`. NaN is a missing value."""
    categories: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class TableColumn:
    name: str
    kind: str
    read: Callable[[], ColumnValues]
    """Raises InputError if the column is ambiguous, so that only a column in use stops a run."""
    missing: int = 0
    detail: str = ""
    """Its range, or its categories."""
    exclusion: str = ""
    """Why it is not a feature by default, such as "an identifier"."""
    note: str = ""
    """A remark on how it was read, which is reported if it is used."""
    is_date: bool = False
    """Its numbers are days, whatever its `kind`."""
    warning: str = ""
    """A doubt about how it was read, which is reported if it is used."""
    read_labels: Callable[[], ColumnValues] | None = None
    """For times, the cells as categories."""
    text: Callable[[], list[str]] | None = None
    """For a file, the cells as written, without outer spaces. It may read the file again."""


@dataclass(frozen=True, eq=False)
class Table:
    title: str
    columns: tuple[TableColumn, ...]
    task: Task | None = None
    """The task of the last column, where it is known."""
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
    reading: Section = field(default_factory=dict)
    """The file's layout and formats."""
    lines: Sequence[int] = ()
    """For a file, the line on which each row starts. Without lines, a `range` or `RowNumbers`."""

    def locate(self, row: int) -> str:
        """Name a row in a message: by its line in the file, or else by its number from 1."""
        return locate(self.lines or range(1, row + 2), row)


class RowNumbers(tuple[int, ...]):
    """The numbers of some of the rows of a format that has no lines, such as Parquet."""


def locate(lines: Sequence[int], row: int) -> str:
    return f"{'Row' if isinstance(lines, range | RowNumbers) else 'Line'} {lines[row]:,}"


def column_from_values(name: str, values: ColumnValues, kind: str = "") -> TableColumn:
    """Describe a column whose values are already read."""
    cells, categories = values
    missing = int(np.isnan(cells).sum())
    if categories:
        detail = format_names(categories)
    elif missing < len(cells):
        detail = f"{number(np.nanmin(cells))} to {number(np.nanmax(cells))}"
    else:
        detail = ""
    kind = kind or ("category" if categories else "number")
    return TableColumn(name, kind, lambda: values, missing, detail)


def raise_column_errors(errors: Mapping[str, InputError]) -> None:
    """Raise one error for all these columns, so that one edit can fix them all."""
    if len(errors) == 1:
        raise next(iter(errors.values()))
    if not errors:
        return
    # A message ends in its remedy, which is given once for all the columns that share it.
    causes: dict[str, list[str]] = {}
    for error in list(errors.values())[:_MAX_COLUMN_ERRORS]:
        cause, _, remedy = str(error).rpartition(". ")
        causes.setdefault(remedy, []).append(cause)
    details = " ".join(". ".join([*shared, remedy]) for remedy, shared in causes.items())
    names = format_names(list(errors), 100)
    raise InputError(f"{len(errors):,} columns cannot be read: {names}. {details}")


def as_numbers(values: ColumnValues) -> Floats:
    """Return the cells as numbers. A category is its label's number, or NaN if that is a word."""
    if not values.categories:
        return values.cells
    numbers = np.array([*map(parse_number, values.categories), None], np.float64)
    return numbers[np.nan_to_num(values.cells, nan=-1).astype(np.int64)]
