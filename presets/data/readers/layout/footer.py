"""Recognise the footnotes and totals below a table, and the comments inside it."""

import re
from collections.abc import Sequence

from ...names import fold_case
from ..cells import MISSING_NUMBER
from ..records import Record
from .detection import Layout
from .rows import FOOTNOTE, Row, as_rows

_TOTAL = re.compile(r"((grand|sub) ?)?(totals?|totale|sum|summe|gesamt|average|mean)( \w+)?:?")
_END_OF_QUERY = re.compile(r"\(\d+ rows?\)|\\\.")
"""What PostgreSQL writes below a result, and below a dumped table."""


def find_footer(tail: Sequence[Record], layout: Layout) -> int:
    """Count the last records that are footnotes or totals."""
    rows = as_rows(tail, {})
    end = len(rows)
    while end > 1 and _is_footer(rows[end - 1], rows[: end - 1], layout):
        end -= 1
    return len(rows) - end


def is_comment(cells: list[str], layout: Layout) -> bool:
    """Whether a record inside the table is a # comment and not a row."""
    first = cells[0]
    if not first.startswith("#") or fold_case(first) in MISSING_NUMBER:
        return False
    return len(cells) < layout.width or (0 in layout.numeric and first.startswith("# "))


def _is_footer(row: Row, above: list[Row], layout: Layout) -> bool:
    if len(row.cells) < layout.width and _END_OF_QUERY.fullmatch(row.first):
        return True
    if not row.words:
        return False
    column = min(row.words)
    if any(other.texts.get(column) == row.texts[column] for other in above):
        return False
    words = {row.texts[i] for i in row.words}  # a merged cell repeats its word
    if _TOTAL.fullmatch(row.texts[column]) and (len(words) == 1 or row.after_gap):
        # As a class or a category, "average" stands among others that repeat.
        others = [other.texts.get(column) for other in above]
        return column == min(row.texts) and (
            "total" in row.first or column in layout.numeric or len(set(others)) == len(others)
        )
    if column != min(row.texts):
        return False
    if FOOTNOTE.match(row.first) and (len(row.texts) < layout.width or column in layout.numeric):
        return True
    set_apart = row.after_gap or any(other.after_gap and not other.numbers for other in above[-5:])
    if len(row.texts) == 1:
        sentence = " " in row.first and layout.width > 1
        short = len(row.cells) < layout.width
        out_of_place = sentence and (short or column in layout.numeric)
        return out_of_place or (set_apart and layout.width > 1)
    misplaced = bool(row.words & layout.numeric)
    prose = bool(layout.numeric) and not row.numbers and row.first.count(" ") > 1
    if set_apart:
        return misplaced or prose or len(row.cells) < layout.width
    return misplaced and prose
