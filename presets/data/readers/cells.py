"""One column as text, its possible numeric values, and the words that mean a missing value."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError

from ..names import fold_case

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "nat", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
MISSING_NUMBER = MISSING | {
    "none",
    "missing",
    "-",
    "--",
    "–",
    "—",
    ".",
    "..",
    "...",
    "…",
    "-nan",
}
"""These also mean a missing value among numbers or dates. Among words they may be a category."""
MAX_FEW_VALUES = 12
"""A column with no more distinct values than this may be a set of labels."""
DATES = "dates"
_PLAIN_NUMBER = re.compile(r"^-?[0-9]+(?:[.,][0-9]+)?$", re.M)
_ZERO_FRACTION = re.compile(r"(?<=\d)(\.0+|,(?!000$)0+)$")


def _as_code(cell: str) -> str:
    """Return a form under which -999, -999.0 and -999,00 are the same missing-value code."""
    return _ZERO_FRACTION.sub("", fold_case(cell))


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    text: str
    """One cell on each line. A single string takes a fraction of the memory of a list."""
    lines: Sequence[int]
    """The line of the file that each cell is on."""
    is_quoted: bool = False
    """Its numbers are quoted as text, in a file whose other numbers are bare."""

    def split(self) -> list[str]:
        return self.text.split("\n")

    def written(self) -> list[str]:
        return [cell.strip() for cell in self.split()]

    @cached_property
    def first_cells(self) -> list[str]:
        """The cells from which a kind is guessed."""
        return self.text.lstrip()[:20_000].split("\n", 200)[:200]

    @cached_property
    def starts_with_numbers(self) -> bool:
        """Whether most of those are plain numbers, which is quicker to see than a date."""
        return 2 * len(_PLAIN_NUMBER.findall("\n".join(self.first_cells))) > len(self.first_cells)

    def without(self, words: Collection[str]) -> Self:
        """Return a copy in which the cells that equal these words are empty."""
        if not words:
            return self
        cells, codes = self.split(), set(map(_as_code, words))
        kept = {cell: "" if _as_code(cell) in codes else cell for cell in set(cells)}
        return replace(self, text="\n".join(map(kept.__getitem__, cells)))

    def cell_error(self, row: int, problem: str) -> InputError:
        cell = self.split()[row].strip()
        return InputError(f"Line {self.lines[row]:,}, column {self.name}: {cell!r:.60} {problem}")


@dataclass(frozen=True, eq=False)
class NumericCandidates:
    """A column of numbers, dates or times, parsed in each format that fits all its cells."""

    kind: str
    by_format: dict[str, Floats]
    """The values in each format, which is named as data.decimal or data.dates names it."""
    error: InputError | None = None
    """Set if the formats give different values, or if no format fits."""
    unit: str = ""
    """Such as kg or %; DATES for dates, and one of TIME_UNITS for times."""

    def resolve(self, preferred: str | None) -> Floats:
        """Return the values in the preferred format, or in any if they are all the same."""
        if preferred in self.by_format:
            return self.by_format[preferred]
        if self.error and len(self.by_format) != 1:
            raise self.error.with_traceback(None)
        return next(iter(self.by_format.values()))

    @property
    def only_format(self) -> str | None:
        """The format, if only one fits."""
        return next(iter(self.by_format)) if len(self.by_format) == 1 else None
