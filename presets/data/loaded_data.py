"""Loaded data, with a description of where it came from and how it was read."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from fitscope.solvers.common.data import Data, Floats, Ints
from fitscope.solvers.common.parameters import Section

if TYPE_CHECKING:
    from fitscope.solvers.optimizers.streaming.rows import RowStream

Progress = Callable[[str, float], None]
"""A callback that takes the name of the current activity and the fraction that is finished."""
Role = Literal["target", "feature", "text", "weights", "ignored"]


@dataclass(frozen=True)
class ColumnReport:
    name: str
    kind: str
    """Such as "number", "category", "date", "time", "identifier" or "free text"."""
    role: Role
    missing: int = 0
    detail: str = ""
    """Its range, or its categories."""


@dataclass(frozen=True, eq=False)
class Streamed:
    """A streamed file's training rows, and which of the rows in memory are in each set."""

    train: "RowStream"
    sample: Ints
    """The training rows that stand for all of them."""
    validation: Ints
    test: Ints
    numbers: Ints
    """For each row in memory, its number from 0 among all the rows that are used."""


@dataclass(frozen=True, eq=False)
class LoadedData:
    title: str
    data: Data
    columns: tuple[ColumnReport, ...] = ()
    """Every column of the table, used or not."""
    ignored: Mapping[str, str] = field(default_factory=dict)
    """Each column left out, and why."""
    dropped_rows: int = 0
    notes: tuple[str, ...] = ()
    """How the table was read, and the credit for it."""
    warnings: tuple[str, ...] = ()
    draw: Callable[[int], Data] | None = None
    """For generated data, a picklable function from a seed to a fresh sample."""
    truth: Callable[[Floats], Floats] | None = None
    """For generated regression data, a picklable function that gives the noiseless target."""
    noise_variance: float | None = None
    reading: Section = field(default_factory=dict)
    """The table's layout and formats, as JSON types. A saved model keeps it to read new rows."""
    unedited: Data | None = None
    """The rows as loaded, if data.edits changed them."""
    origins: Ints | None = None
    """If edited: for each row of `data`, its row in `unedited`, or −1 for an added point."""
    limits: tuple[float, float] | None = None
    """For a canvas to paint on, the range that every axis keeps whatever is painted."""
    image: tuple[int, int] | None = None
    """The height and the width, if the features are the pixels of an image, row after row."""
    source_rows: Ints | None = None
    """For each row of `data`, its row in its table from 0, or −1 for an added point."""
    ids: Mapping[str, Callable[[], list[str]]] = field(default_factory=dict)
    """For each column of data.id, a function that gives its cell in each row of `data`."""
    n_test_rows: int = 0
    """How many rows at the end of `data` come from data.test_file."""
    streamed: Streamed | None = None
    """Under data.stream, `data` holds only the held-out rows and a sample of the others."""

    @property
    def n_rows(self) -> int:
        """How many rows are used, whether or not they are in memory."""
        streamed = self.streamed
        return len(self.data) + (len(streamed.train) - len(streamed.sample) if streamed else 0)

    @property
    def word_columns(self) -> tuple[ColumnReport, ...]:
        """The features that count the words of a column of text."""
        words = (column for column in self.data.columns if column.counted_word)
        return tuple(ColumnReport(column.name, "word", "feature") for column in words)

    @property
    def weights_name(self) -> str | None:
        """The column that holds the sample weights, if there is one."""
        return next((column.name for column in self.columns if column.role == "weights"), None)
