"""What a column is: numbers, dates, categories, or something that no model should learn from."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.errors import InputError

from ..names import category_key, clean_text, fold_case, format_names, sort_labels
from ..table import ColumnValues, TableColumn, column_from_values
from .cells import MISSING, NO_AMOUNT, NumericCandidates, TextColumn
from .dates import date_text, read_dates
from .numbers import is_number, read_numbers

MAX_CATEGORIES = 200
_FEW = 12

_NAMES_AN_IDENTIFIER = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|(sl|sr|s|serial|row|case|record|obs) ?(no|nr|num|number)"
    r"|#|no|nr|idx|index|row|rowid|row ?names?|obs|serial|unnamed \d+"
    r"|(passenger|customer|user|patient|student|order)id"
)
_NAMES_A_CODE = re.compile(r"(.* )?(code|ticket|zip|postcode|phone|number|no|sku|ref)")


def read_amounts(column: TextColumn, *, required: bool = False) -> NumericCandidates | None:
    """The column as numbers or dates, if that is what it is meant to hold."""
    if dates := read_dates(column):
        return dates
    found = read_numbers(column)
    if isinstance(found, NumericCandidates):
        return found
    if required:
        row = found[0] if found else _first_word(column)
        return NumericCandidates(
            "number", {}, column.fault(row, "is not a number. Mend it, or empty it.")
        )
    if not found or not _are_strays(column, found):
        return None
    other = "has another unit than" if is_number(column.split()[found[0]]) else "is a word among"
    problem = (
        f"{other} the column's numbers. Mend it, list it in data.missing, "
        "or list the column in data.categories."
    )
    return NumericCandidates("number", {}, column.fault(found[0], problem))


def shared_spelling(columns: Iterable[NumericCandidates | None], kind: str) -> str | None:
    """The spelling that the table's unambiguous columns agree on."""
    evident = {amounts.evident for amounts in columns if amounts and amounts.kind == kind} - {None}
    return evident.pop() if len(evident) == 1 else None


def amount_field(
    name: str, amounts: NumericCandidates, spelling: str | None, role: str
) -> TableColumn:
    """`role` tells of a column with no name: surely an "index", or a "suspect" that may be one."""
    try:
        cells = amounts.settled(spelling)
    except InputError:
        exclusion = "an identifier" if _names_an_identifier(name) else ""
        return TableColumn(
            name, amounts.kind, lambda: ColumnValues(amounts.settled(None)), exclusion=exclusion
        )

    present = cells[~np.isnan(cells)]
    field = column_from_values(name, ColumnValues(cells), amounts.kind)
    field = replace(field, is_date=amounts.kind == "date")
    if not len(present):
        return replace(field, kind="empty", exclusion="empty")
    if present.min() == present.max():
        return replace(field, kind="constant", exclusion="the same in every row")
    if amounts.kind == "date":
        span = f"{date_text(present.min())} to {date_text(present.max())}"
        order = f"{spelling} " if amounts.doubt or amounts.evident else ""
        return replace(field, detail=span, note=f"{name} is read as {order}dates, {span}, in days.")
    if kind := _counting_kind(name, present, role):
        return replace(
            field, kind=kind, exclusion="a row number" if " " in kind else "an identifier"
        )
    note = f"{name} is read without its unit, {amounts.unit}." if amounts.unit else ""
    return replace(field, note=note)


def word_field(column: TextColumn, *, is_category: bool = False) -> TableColumn:
    """A column that is known to be a category keeps its labels as written."""
    written = Counter(column.split())
    labels = _labels(written, as_written=is_category)
    tally: Counter[str] = Counter()
    for cell, times in written.items():
        tally[labels[cell]] += times
    missing = tally.pop("", 0)
    size, rows = len(tally), tally.total()
    read = cache(partial(_categories, column, as_written=is_category))
    field = TableColumn(column.name, "category", read, missing, f"{size:,} different values")
    if size <= MAX_CATEGORIES:
        field = replace(
            field, detail=format_names(sort_labels(tally)), note=_merged(column.name, labels)
        )
    if is_category:
        return field
    if size == 0:
        return replace(field, kind="empty", exclusion="empty")
    if size == 1:
        return replace(field, kind="constant", exclusion="the same in every row")

    sample = list(islice(tally, 100))
    words = sum(label.count(" ") + 1 for label in sample) / len(sample)
    unrepeated = size == rows and (size > 4 or not missing)
    if unrepeated or (2 * size > rows and (size > 20 or words > 6)):
        if words > 2.5:
            return replace(field, kind="free text", exclusion="free text")
        return replace(field, kind="identifier", exclusion="an identifier")
    if size > MAX_CATEGORIES:
        return replace(field, exclusion=f"over {MAX_CATEGORIES} categories")
    return field


def _labels(written: Counter[str], *, as_written: bool) -> dict[str, str]:
    """For each cell the commonest of its spellings, so that Yes and YES are one; "" if missing."""
    if as_written:
        return {cell: clean_text(cell) for cell in written}
    commonest = dict.fromkeys(map(category_key, MISSING), "")
    return {
        cell: commonest.setdefault(category_key(cell), clean_text(cell))
        for cell, _ in written.most_common()
    }


def _merged(name: str, labels: dict[str, str]) -> str:
    for cell, label in labels.items():
        if label and clean_text(cell) != label:
            return (
                f"In {name}, spellings such as {clean_text(cell)!r:.40} and {label!r:.40} are one "
                "category; data.categories keeps them apart."
            )
    return ""


def _categories(column: TextColumn, *, as_written: bool) -> ColumnValues:
    cells = column.split()
    labels = _labels(Counter(cells), as_written=as_written)
    categories = sort_labels(set(labels.values()) - {""})
    by_label = {label: float(code) for code, label in enumerate(categories)} | {"": np.nan}
    codes = {cell: by_label[label] for cell, label in labels.items()}
    return ColumnValues(np.fromiter(map(codes.__getitem__, cells), np.float64), categories)


def _first_word(column: TextColumn) -> int:
    words = (not is_number(cell) and fold_case(cell) not in NO_AMOUNT for cell in column.split())
    return next((row for row, is_word in enumerate(words) if is_word), 0)


def _are_strays(column: TextColumn, rows: list[int]) -> bool:
    """Whether the cells in these rows are slips among numbers, rather than labels among labels."""
    cells = column.split()
    words = Counter(cells[row] for row in rows)
    numbers = Counter(cells)
    for cell in [cell for cell in numbers if cell in words or fold_case(cell) in NO_AMOUNT]:
        del numbers[cell]
    if not numbers or _NAMES_A_CODE.fullmatch(_name_words(column.name)):
        return False
    if len(numbers) + len(words) <= _FEW:
        graded = all(times > 1 and re.search(r"\d", word) for word, times in words.items())
        return numbers.total() >= words.total() and not graded  # 0, 1, 2, 3+ are grades
    if len(words) <= 3:
        return len(numbers) > len(words)
    if all(map(is_number, words)):
        return 2 * numbers.total() >= words.total()
    return numbers.total() >= 9 * words.total()


def _name_words(name: str) -> str:
    """ "PassengerId" and "passenger_id" are both "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _names_an_identifier(name: str) -> bool:
    return bool(_NAMES_AN_IDENTIFIER.fullmatch(_name_words(name)))


def _counting_kind(name: str, values: Floats, role: str) -> str:
    """ "row number", "identifier" or "". Order alone proves nothing: x may well be 1, 2, 3."""
    named = role == "index" or _names_an_identifier(name)
    if not (named or role == "suspect") or (values != np.round(values)).any():
        return ""
    distinct = len(np.unique(values))
    counts = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    if named:
        is_id = "id" in _name_words(name).split()
        unique = distinct >= 0.9 * len(values) or (is_id and distinct > _FEW)
        return "row number" if counts else "identifier" if unique else ""
    if len(values) < 10:
        return ""
    serial = distinct >= 0.9 * len(values) and np.median(values) >= 1e5 and values.min() > 0
    rounded = np.mean(values % 10 == 0) > 0.5  # as prices are
    return "row number" if counts else "identifier" if serial and not rounded else ""
