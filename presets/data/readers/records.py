"""What the reader of a format hands on: batches of rows, with the lines that they start on."""

import sys
from array import array
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np

if TYPE_CHECKING:
    import polars as pl

Item = TypeVar("Item")
Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""


class Batch(NamedTuple):
    lines: Sequence[int]
    rows: "list[list[str]] | pl.DataFrame"

    @classmethod
    def of(cls, records: Sequence[Record]) -> "Batch":
        return cls([line for line, _ in records], [cells for _, cells in records])

    @property
    def width(self) -> int:
        return (
            len(self.rows[0] if self.rows else ())
            if isinstance(self.rows, list)
            else self.rows.width
        )

    def part(self, start: int, stop: int | None = None) -> "Batch":
        return Batch(self.lines[start:stop], self.rows[start:stop])

    def records(self) -> list[Record]:
        rows = self.rows
        if not isinstance(rows, list):
            rows = [[(cell or "").lstrip(" ") for cell in row] for row in rows.iter_rows()]
        return list(zip(self.lines, rows, strict=True))


class RowShape(NamedTuple):
    """What the first rows show about the rest."""

    n_cells: int
    width: int
    """How many of the cells belong to the table. Any others are empty."""
    header: list[str] | None


@dataclass(frozen=True)
class Records:
    """Rows of text, among which the header and the footer have yet to be found."""

    rows: Iterator[Record]
    """Blank rows are left out."""
    fraction_read: Callable[[], float]
    note: str
    separator: str = ""
    quoted: Mapping[int, set[int]] = field(default_factory=dict)
    """For the first lines, the columns in which a number is quoted although others are bare."""
    literal_quote: str = ""
    """A quote that is kept as text because the file could not be read otherwise."""
    remainder: Callable[[RowShape], Iterator[Batch]] | None = None
    """Yields the rows that were not taken from `rows`, much faster than it would."""


@dataclass(frozen=True)
class Frames:
    """The rows of a format that names its columns and gives them types."""

    format: str
    batches: Iterable[Batch]
    """Data frames. A column may be absent from some of them, or change its type."""
    fraction_read: Callable[[], float]
    has_lines: bool = True
    """False if rows are only numbered."""
    has_header: bool = True
    categories: Container[str] = ()
    """The columns that are declared to be categories."""
    notes: Sequence[str] = ()
    """These and `categories` may grow as the batches are read."""
    finish: "Callable[[pl.Series], pl.Series]" = lambda column: column
    """What is done to each whole column."""


def in_lists(items: Iterable[Item], size: int) -> Iterator[list[Item]]:
    pending = iter(items)
    while batch := list(islice(pending, size)):
        yield batch


def in_chunks(batches: Iterable[Batch], max_cells: int | None) -> Iterator[Iterator[Batch]]:
    """Regroup batches into chunks of at most so many cells, or else into one chunk."""

    def numbered() -> Iterator[tuple[int, Batch]]:
        chunk = n_rows = 0
        for batch in batches:
            max_rows = max((max_cells or sys.maxsize) // max(batch.width, 1), 1)
            while len(batch.lines):
                if n_rows >= max_rows:
                    chunk, n_rows = chunk + 1, 0
                n_taken = min(max_rows - n_rows, len(batch.lines))
                yield chunk, batch.part(0, n_taken)
                batch, n_rows = batch.part(n_taken), n_rows + n_taken

    return ((batch for _, batch in chunk) for _, chunk in groupby(numbered(), itemgetter(0)))


def extend_lines(lines: "array[int]", more: Sequence[int]) -> None:
    if isinstance(more, range):
        lines.frombytes(np.arange(more.start, more.stop, dtype=np.int64).tobytes())
    else:
        lines.extend(more)
