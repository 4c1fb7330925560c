"""One column as text, its possible numeric values, and the words that mean a missing value."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.common.errors import InputError

from ..names import fold_case
from ..table import locate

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
MANY_ENTRIES = 100_000
"""A column of more distinct words than this is no feature, so they are not examined one by one."""
DATES = "dates"
_SLICE = 1_000_000
_PLAIN_NUMBER = re.compile(r"^-?[0-9]+(?:[.,][0-9]+)?$", re.M)
_ZERO_FRACTION = re.compile(r"(?<=\d)(\.0+|,(?!000$)0+)$")


def as_code(cell: str) -> str:
    """Return a form under which -999, -999.0 and -999,00 are the same missing-value code."""
    return _ZERO_FRACTION.sub("", fold_case(cell))


def join_cells(cells: Sequence[str]) -> str:
    """Join cells with line feeds. A line break inside a cell becomes a space."""
    text = "\n".join(cells)
    if text.count("\n") >= len(cells):
        text = "\n".join(cell.replace("\n", " ") for cell in cells)
    return text.replace("\r", " ")


@dataclass(frozen=True, eq=False)
class TextColumn:
    """A column as a list of entries, so that a cell that repeats is examined only once."""

    name: str
    text: str
    """One entry on each line, in the order in which they first appear. A few may be equal."""
    codes: Ints
    """The entry of each row."""
    lines: Sequence[int]
    """The line of the file that each row is on."""
    is_quoted: bool = False
    """Its numbers are quoted as text, in a file whose other numbers are bare."""

    @classmethod
    def of(cls, name: str, cells: list[str], lines: Sequence[int], is_quoted: bool) -> Self:
        entries = dict(zip(dict.fromkeys(cells), itertools.count()))
        codes = np.fromiter(map(entries.__getitem__, cells), np.int64, len(cells))
        return cls(name, "\n".join(entries), codes, lines, is_quoted)

    def entries(self) -> list[str]:
        entries, start = list[str](), 0
        while (end := self.text.find("\n", start + _SLICE)) >= 0:  # in between, Ctrl-C can act
            entries += self.text[start:end].split("\n")
            start = end + 1
        entries += self.text[start:].split("\n")
        return entries

    def cells(self) -> list[str]:
        return list(map(self.entries().__getitem__, self.codes.tolist()))

    def written(self) -> list[str]:
        return [cell.strip() for cell in self.cells()]

    def counts(self, keys: Sequence[str] | None = None) -> Counter[str]:
        """Count the rows by their entry, or by the key that is given for each entry."""
        keys = keys or self.entries()
        counts: Counter[str] = Counter()
        for key, n_rows in zip(keys, np.bincount(self.codes).tolist(), strict=True):
            counts[key] = counts.get(key, 0) + n_rows
        return counts

    def by_row(self, by_entry: Sequence[float] | Floats) -> Floats:
        return np.asarray(by_entry, np.float64)[self.codes]

    def first_row(self, entry: int) -> int:
        return int(np.argmax(self.codes == entry))

    def locate(self, entry: int) -> str:
        """Name the line on which an entry first appears."""
        return locate(self.lines, self.first_row(entry))

    @cached_property
    def first_cells(self) -> list[str]:
        """The cells from which a kind is guessed. Empty ones at the top do not count."""
        filled = re.search(r"\S", self.text)
        if not filled:
            return [""]
        top = self.first_row(self.text.count("\n", 0, filled.start()))
        codes = self.codes[top : top + 200].tolist()
        entries = self.text.split("\n", max(codes) + 1)
        return "\n".join(entries[code] for code in codes).lstrip()[:20_000].split("\n")

    @cached_property
    def starts_with_numbers(self) -> bool:
        """Whether most of those are plain numbers, which is quicker to see than a date."""
        return 2 * len(_PLAIN_NUMBER.findall("\n".join(self.first_cells))) > len(self.first_cells)

    def without(self, words: Collection[str]) -> Self:
        """Return a copy in which the cells that equal these words are empty."""
        if not words:
            return self
        codes = set(map(as_code, words))
        kept = ("" if as_code(entry) in codes else entry for entry in self.entries())
        return replace(self, text="\n".join(kept))

    def cell_error(self, entry: int, problem: str) -> InputError:
        cell = self.entries()[entry].strip()
        return InputError(f"{self.locate(entry)}, column {self.name}: {cell!r:.60} {problem}")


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
