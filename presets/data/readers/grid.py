"""A table's cells by column, as its format gave them, before their meaning is inferred."""

from collections import Counter
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fitscope.solvers.runtime.threads import in_parallel, thread_count

from ..names import format_names
from .cells import NumericCandidates, TextColumn

if TYPE_CHECKING:
    import polars as pl

_MIN_PARALLEL_ROWS = 20_000
_CELLS_AT_ONCE = 1_000_000
"""Roughly the cells that each thread parses between two reports of progress."""


@dataclass(frozen=True, eq=False)
class GridColumn:
    name: str
    cells: "str | pl.Series"
    """The cells of a small table's column are one string, with a cell on each line."""
    lines: Sequence[int]
    is_quoted: bool = False
    is_category: bool = False
    """The file declares it to be categories."""

    @property
    def is_nested(self) -> bool:
        """Whether its cells are lists or bytes, of which nothing was read."""
        return not isinstance(self.cells, str) and self.cells.dtype.is_nested()

    def is_blank(self) -> bool:
        if isinstance(self.cells, str):
            return not self.cells.strip()
        return not self.cells.str.strip_chars().str.len_bytes().max()

    def joined(self) -> str:
        """Return every cell, one on each line."""
        return self.cells if isinstance(self.cells, str) else "\n".join(self.as_text().cells())

    def written(self) -> list[str]:
        return self.as_text().written()

    def as_text(self) -> TextColumn:
        if isinstance(self.cells, str):
            return TextColumn.of(self.name, self.cells.split("\n"), self.lines, self.is_quoted)
        from .series import text_column

        return text_column(self.name, self.cells, self.lines, self.is_quoted)

    def as_plain(self, missing: Sequence[str]) -> NumericCandidates | None:
        """Return the numbers or dates, if polars can read them and they leave no doubt."""
        if isinstance(self.cells, str) or self.is_category:
            return None
        from .series import plain_values

        return plain_values(self.name, self.cells, missing)


@dataclass(frozen=True)
class Grid:
    columns: list[GridColumn]
    unnamed: set[str]
    """The names that were generated for columns without one."""
    has_header: bool
    separator: str
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    format: str = ""
    """Empty for delimited text and workbooks."""


def with_plain_values(
    columns: list[GridColumn], missing: Sequence[str], skipped: Container[str] = ()
) -> Iterator[tuple[GridColumn, NumericCandidates | None]]:
    """Yield each column with its `as_plain`. The list is emptied, which frees the cells in turn."""

    def plain(column: GridColumn) -> NumericCandidates | None:
        return None if column.name in skipped else column.as_plain(missing)

    while columns:
        if isinstance(columns[0].cells, str) or len(columns[0].lines) < _MIN_PARALLEL_ROWS:
            column = columns.pop(0)
            yield column, plain(column)
        else:
            size = thread_count() * max(_CELLS_AT_ONCE // len(columns[0].lines), 1)
            group = [columns.pop(0) for _ in columns[:size]]
            yield from zip(group, in_parallel(plain, group), strict=True)


def distinct_names(given: list[str]) -> tuple[list[str], list[str]]:
    """Return a name of its own for every column, and a warning if any had to be changed."""
    taken = set(given)
    seen: Counter[str] = Counter()
    names = []
    for index, original in enumerate(given, 1):
        name = base = original or f"column_{index}"
        while (name != original and name in taken) or (name == base and seen[base]):
            seen[base] += 1
            name = f"{base}_{max(seen[base], 2)}"
        seen[base] = seen[base] or 1
        taken.add(name)
        names.append(name)
    renamed = [name for name, old in zip(names, given, strict=True) if old not in ("", name)]
    warning = f"Columns that repeat a name are called {format_names(renamed)}."
    return names, [warning] if renamed else []
