"""How a table is to be read, whatever its format."""

from collections.abc import Sequence
from dataclasses import dataclass

from fitscope.solvers.common.data import Column
from fitscope.solvers.common.parameters import Section

from ..loaded_data import Progress
from .limits import check_size


@dataclass(frozen=True)
class Request:
    keys: Section
    """The values of the keys in READING."""
    progress: Progress = lambda activity, fraction: None
    expected: Sequence[Column] = ()
    """The columns that the table should have, if they are known."""
    legacy: bool = False
    """Apply the rules of models saved in format 1: a hidden sheet counts, a merged cell fills one
    cell, an escape is always dropped, and a header is recognised by its types alone."""
    max_cells: int | None = None
    """If set, the table is streamed in chunks of at most so many cells, and may have any length."""
    message_column: str = ""
    """The name of a model's column of text, if it needs no other kind of column."""

    @property
    def is_streamed(self) -> bool:
        return self.max_cells is not None

    def check_size(self, n_rows: int, n_columns: int) -> None:
        check_size(columns=n_columns)
        if not self.is_streamed:
            check_size(rows=n_rows, cells=n_rows * n_columns)
