"""What every reader of a file format hands on: rows of text, with the lines that they start on."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field

Record = tuple[int, list[str]]
"""The line that a row starts on, and its cells."""


@dataclass(frozen=True)
class Records:
    rows: Iterator[Record]
    """Blank rows are left out."""
    fraction_read: Callable[[], float]
    note: str
    separator: str = ""
    quoted: Mapping[int, set[int]] = field(default_factory=dict)
    """For the first lines, the columns in which a number is quoted although others are bare."""
    literal_quote: str = ""
    """A quote that is kept as text because the file could not be read otherwise."""
