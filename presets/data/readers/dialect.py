"""Find how a text separates and quotes its cells: the dialects to try on the whole of it."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import dropwhile
from typing import TYPE_CHECKING

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import Section

from ..names import parse_number
from .numbers import is_number

if TYPE_CHECKING:
    from _csv import Reader

SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
ONE_COLUMN = "\x1f"  # Python's reader needs a separator even where there is none
_SAMPLE_SIZE = 30_000
_GAP = re.compile(r"[ \t]{2,}")


@dataclass(frozen=True)
class Dialect:
    separator: str
    """A space stands for any run of spaces and tabs."""
    quote: str
    """Empty if quotes are text."""
    escape: str = ""
    strict: bool = True
    """False lets text follow a closing quote."""
    rejected_quote: str = ""
    """The quote of a likelier dialect, which this one keeps as text."""
    aligned: bool = False
    """Any gap wider than one space counts as one tab, so that a cell may hold several words."""

    def reader(self, lines: Iterable[str]) -> "Reader":
        if self.aligned:
            lines = (_GAP.sub("\t", line.strip()) + "\n" for line in lines)
        elif self.separator == " ":
            lines = (line.replace("\t", " ") for line in lines)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote or None,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape or None,
            skipinitialspace=True,
            strict=self.strict,
        )


def given_separator(keys: Section) -> str:
    """Return the character that data.separator names, or "" for auto."""
    given: str = keys["separator"]
    names = {name[:-1]: separator for separator, name in SEPARATORS.items()}
    separator = (names | {"auto": "", "\\t": "\t"}).get(given.lower(), given)
    if len(separator) > 1 or separator in ('"', "'", "\\", "\n", "\r", "\0"):
        raise InputError(
            f"data.separator cannot be {given!r:.40}. Give one character, or {', '.join(names)}."
        )
    return separator


def given_quote(keys: Section) -> str | None:
    """Return the character that data.quote names: "" for none, and None for auto."""
    given = keys["quote"]
    names = {"auto": None, "": None, "none": "", "double": '"', "single": "'"}
    quote = names.get(given.lower(), given)
    if quote and not re.fullmatch(r"[^\w\s\\\x00-\x1f]", quote):
        raise InputError(
            f"data.quote cannot be {given!r:.40}. Give one mark, double, single or none."
        )
    return quote


def find_dialects(
    head: list[str], separator: str, quote: str | None, legacy: bool
) -> Iterator[Dialect]:
    """Return the dialects to try, the likeliest first. `head` holds the first lines."""
    lines = [line.rstrip("\r\n") for line in head if line.strip() and not line.startswith("# ")]
    if len(lines) > 1 and lines[0].startswith("|") and "|" not in lines[1]:
        del lines[0]  # a remark, as in the C4.5 files of the UCI repository
    sample = "\n".join(lines).replace("\0", "")[:_SAMPLE_SIZE]
    if only := _only_separator(lines, separator, quote):
        return _with_alternatives(Dialect(only, '"'), quote)
    from clevercsv import Detector  # slow to import

    if quote is not None:  # CleverCSV cannot be given the quote, so the other marks are hidden
        sample = sample.translate(
            dict.fromkeys(b"\"'~`", "x") | dict.fromkeys(map(ord, quote), '"')
        )
    found = Detector().detect(sample, delimiters=separator or SEPARATORS)
    # CleverCSV may take any mark for an escape, such as the ? that ends a quoted question.
    escape = found.escapechar if found and (legacy or found.escapechar == "\\") else ""
    likely_quote = (found and found.quotechar) or '"'  # rows below the sample may be quoted
    first = Dialect(
        separator or (found and found.delimiter) or ONE_COLUMN,
        likely_quote if quote is None else quote,
        escape or "",
    )
    may_mix = not (separator or legacy) and first.separator in ("\t", ONE_COLUMN)
    if may_mix and _mixes_blanks(lines, first):
        first = replace(first, separator=" ")
    elif not (separator or legacy) and _is_aligned(lines, first):
        first = replace(first, separator="\t", aligned=True)
    elif found is None and not separator:
        raise InputError("It is not clear what separates the cells. Set data.separator.")
    if first.quote == first.separator:
        raise InputError(f"{first.quote!r} separates the cells, so it cannot be data.quote too.")
    return _with_alternatives(first, quote)


def _only_separator(lines: list[str], separator: str, quote: str | None) -> str:
    """Return the separator if the lines have just one mark, all equally often, as numbers do."""
    text = "".join(lines)
    marks = [mark for mark in (*SEPARATORS, *"\"'~`\\") if mark in text]
    if separator or quote is not None or marks not in ([","], [";"]):
        return ""
    return marks[0] if len({line.count(marks[0]) for line in lines}) == 1 else ""


def _with_alternatives(first: Dialect, quote: str | None) -> Iterator[Dialect]:
    yield first
    if first.quote:
        yield replace(first, escape="" if first.escape else "\\")
    if quote is None:
        if first.quote != '"':
            yield replace(first, quote='"', rejected_quote=first.quote)
        yield Dialect(first.separator, "", rejected_quote='"')
    if first.quote:
        yield replace(first, strict=False)


def _mixes_blanks(lines: list[str], dialect: Dialect) -> bool:
    """Whether tabs and spaces both separate cells, as in a table that was aligned by hand."""
    try:
        by_tabs = list(replace(dialect, separator="\t").reader(lines))
        by_blanks = list(replace(dialect, separator=" ").reader(map(str.strip, lines)))
    except csv.Error:
        return False
    if not by_blanks or len(by_tabs) != len(by_blanks):
        return False
    width = len(by_blanks[-1])
    pairs = zip(by_tabs, by_blanks, strict=True)
    rows = list(dropwhile(lambda pair: len(pair[0]) == 1 and len(pair[1]) != width, pairs))
    widths = {len(cells) for cells, _ in rows}
    if any(len(cells) != width for _, cells in rows) or max(widths) == 1:
        return False
    if len(widths) > 1:
        return True
    return min(widths) < width and all(any(map(_holds_numbers, cells)) for cells, _ in rows)


def _is_aligned(lines: list[str], dialect: Dialect) -> bool:
    """Whether the rows split evenly at their wide gaps, and not at every space or tab."""
    if dialect.separator not in (" ", "\t", ONE_COLUMN) or len(lines) < 3:
        return False
    by_blanks = replace(dialect, separator="\t" if dialect.separator == "\t" else " ")
    by_gaps = replace(dialect, separator="\t", aligned=True)

    def is_even(candidate: Dialect) -> bool:
        n_names, *widths = map(len, candidate.reader(map(str.strip, lines)))
        # Row names have no name above them.
        return len(set(widths)) == 1 and widths[0] > 1 and widths[0] - n_names in (0, 1)

    try:
        return is_even(by_gaps) and not is_even(by_blanks)
    except csv.Error:
        return False


def _holds_numbers(cell: str) -> bool:
    return sum(parse_number(word) is not None for word in cell.split()) > 1 and not is_number(cell)
