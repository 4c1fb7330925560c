"""One column's text, and the words that stand for no value."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Self

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError

from ..names import fold_case

MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "nan", "null", "<na>", "nat", "\\n"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
)
NO_AMOUNT = MISSING | {"none", "missing", "-", "--", "–", "—", ".", "..", "...", "…", "-nan"}
"""Among numbers or dates these mean nothing either. Among words they may be a category."""
DATES = "dates"
_ZERO_FRACTION = re.compile(r"(?<=\d)(\.0+|,(?!000$)0+)$")


def _as_code(cell: str) -> str:
    """-999, -999.0 and -999,00 are one code for a gap."""
    return _ZERO_FRACTION.sub("", fold_case(cell))


@dataclass(frozen=True, eq=False)
class TextColumn:
    name: str
    text: str
    """One cell on each line. A single string takes a fraction of the memory of a list."""
    lines: Sequence[int]
    """Where each cell is in the file."""

    def split(self) -> list[str]:
        return self.text.split("\n")

    def without(self, words: Collection[str]) -> Self:
        """With these words blanked."""
        if not words:
            return self
        cells, gone = self.split(), set(map(_as_code, words))
        kept = {cell: "" if _as_code(cell) in gone else cell for cell in set(cells)}
        return replace(self, text="\n".join(map(kept.__getitem__, cells)))

    def fault(self, row: int, problem: str) -> InputError:
        cell = self.split()[row].strip()
        return InputError(f"Line {self.lines[row]:,}, column {self.name}: {cell!r:.60} {problem}")


@dataclass(frozen=True, eq=False)
class NumericCandidates:
    """A column of numbers or dates, under each spelling that fits all of it."""

    kind: str
    readings: dict[str, Floats]
    """By the value of the data key that names the spelling."""
    doubt: InputError | None = None
    """Set when the readings differ, or when there is none."""
    unit: str = ""
    """Such as kg or %; DATES for dates."""

    def settled(self, preferred: str | None) -> Floats:
        if preferred in self.readings:
            return self.readings[preferred]
        if self.doubt and len(self.readings) != 1:
            raise self.doubt.with_traceback(None)
        return next(iter(self.readings.values()))

    @property
    def evident(self) -> str | None:
        """The spelling, if only one fits."""
        return next(iter(self.readings)) if len(self.readings) == 1 else None
