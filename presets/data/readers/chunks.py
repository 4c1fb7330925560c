"""Read a file of any length a chunk at a time, in memory that does not grow with it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.parameters import Section

from ..table import Table
from .file_bytes import errors_naming_file
from .reader import reading_keys, typed_table
from .recognition import read_grids
from .request import Request
from .schema_matching import MatchedRows, Matcher

CHUNK_CELLS = 1_000_000


def read_first_rows(path: str, section: Section, max_cells: int) -> Table:
    """Read the start of a file as `read_table` reads a whole one, up to so many cells."""
    with errors_naming_file(path):
        return typed_table(path, Request(reading_keys(section), max_cells=max_cells))


def matching_chunks(
    path: str,
    columns: Sequence[Column],
    reading: Section,
    text_names: Sequence[str] = (),
    max_cells: int = CHUNK_CELLS,
    warn: Callable[[str], None] = lambda warning: None,
) -> Iterator[MatchedRows]:
    """Yield every row of a file in order, with the values that `read_matching_rows` gives.

    A chunk covers at most `max_cells` cells of the file. Each warning is given once, at the end.
    """
    matcher = Matcher(columns, reading, text_names)
    with errors_naming_file(path):
        yield from map(
            matcher.match, read_grids(path, replace(matcher.request, max_cells=max_cells))
        )
    for warning in matcher.warnings:
        warn(warning)
