"""Infer each column's type: number, date or category, or one that is not a useful feature."""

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
from .cells import MISSING, MISSING_NUMBER, NumericCandidates, TextColumn
from .dates import date_text, read_dates
from .numbers import is_number, read_numbers

MAX_CATEGORIES = 200
_MAX_FEW_VALUES = 12

_IDENTIFIER_NAME = re.compile(
    r"(.* )?(id|uuid|guid)|id .*|(sl|sr|s|serial|row|case|record|obs) ?(no|nr|num|number)"
    r"|#|no|nr|idx|index|row|rowid|row ?names?|obs|serial|unnamed \d+"
    r"|(passenger|customer|user|patient|student|order)id"
)
_CODE_NAME = re.compile(r"(.* )?(code|ticket|zip|postcode|phone|number|no|sku|ref)")


def read_numeric(column: TextColumn, *, required: bool = False) -> NumericCandidates | None:
    """Parse the column as numbers or dates. Return None for text, unless they are `required`."""
    if dates := read_dates(column):
        return dates
    found = read_numbers(column)
    if isinstance(found, NumericCandidates):
        return found
    if required:
        row = found[0] if found else _first_word(column)
        return NumericCandidates(
            "number", {}, column.cell_error(row, "is not a number. Fix it, or empty it.")
        )
    if not found or not _are_typos(column, found):
        return None
    other = "has another unit than" if is_number(column.split()[found[0]]) else "is a word among"
    problem = (
        f"{other} the column's numbers. Fix it, list it in data.missing, "
        "or list the column in data.categories."
    )
    return NumericCandidates("number", {}, column.cell_error(found[0], problem))


def shared_format(columns: Iterable[NumericCandidates | None], kind: str) -> str | None:
    """Return the format that the table's unambiguous columns of this kind agree on."""
    formats = {c.only_format for c in columns if c and c.kind == kind} - {None}
    return formats.pop() if len(formats) == 1 else None


def numeric_column(
    name: str, candidates: NumericCandidates, preferred_format: str | None, index_hint: str
) -> TableColumn:
    """Type a column of numbers or dates.

    For a column with no name, `index_hint` is "index" if it is one, or "possible" if it may be.
    """
    try:
        cells = candidates.resolve(preferred_format)
    except InputError:
        exclusion = "an identifier" if _is_identifier_name(name) else ""
        return TableColumn(
            name,
            candidates.kind,
            lambda: ColumnValues(candidates.resolve(None)),
            exclusion=exclusion,
        )

    present = cells[~np.isnan(cells)]
    result = column_from_values(name, ColumnValues(cells), candidates.kind)
    result = replace(result, is_date=candidates.kind == "date")
    if not len(present):
        return replace(result, kind="empty", exclusion="empty")
    if present.min() == present.max():
        return replace(result, kind="constant", exclusion="the same in every row")
    if candidates.kind == "date":
        span = f"{date_text(present.min())} to {date_text(present.max())}"
        order = f"{preferred_format} " if candidates.error or candidates.only_format else ""
        return replace(
            result, detail=span, note=f"{name} is read as {order}dates, {span}, in days."
        )
    if kind := _identifier_kind(name, present, index_hint):
        return replace(
            result, kind=kind, exclusion="a row number" if " " in kind else "an identifier"
        )
    note = f"{name} is read without its unit, {candidates.unit}." if candidates.unit else ""
    return replace(result, note=note)


def category_column(column: TextColumn, *, is_category: bool = False) -> TableColumn:
    """Type a column of text. One that is declared a category keeps its labels as written."""
    written = Counter(column.split())
    labels = _labels(written, as_written=is_category)
    counts: Counter[str] = Counter()
    for cell, n_times in written.items():
        counts[labels[cell]] += n_times
    missing = counts.pop("", 0)
    n_categories, n_samples = len(counts), counts.total()
    read = cache(partial(_categories, column, as_written=is_category))
    result = TableColumn(
        column.name, "category", read, missing, f"{n_categories:,} different values"
    )
    if n_categories <= MAX_CATEGORIES:
        result = replace(
            result, detail=format_names(sort_labels(counts)), note=_merge_note(column.name, labels)
        )
    if is_category:
        return result
    if n_categories == 0:
        return replace(result, kind="empty", exclusion="empty")
    if n_categories == 1:
        return replace(result, kind="constant", exclusion="the same in every row")

    sample = list(islice(counts, 100))
    words = sum(label.count(" ") + 1 for label in sample) / len(sample)
    unrepeated = n_categories == n_samples and (n_categories > 4 or not missing)
    if unrepeated or (2 * n_categories > n_samples and (n_categories > 20 or words > 6)):
        if words > 2.5:
            return replace(result, kind="free text", exclusion="free text")
        return replace(result, kind="identifier", exclusion="an identifier")
    if n_categories > MAX_CATEGORIES:
        return replace(result, exclusion=f"over {MAX_CATEGORIES} categories")
    return result


def _labels(written: Counter[str], *, as_written: bool) -> dict[str, str]:
    """Map each cell to its most frequent spelling (Yes and YES merge), or to "" if missing."""
    if as_written:
        return {cell: clean_text(cell) for cell in written}
    most_frequent = dict.fromkeys(map(category_key, MISSING), "")
    return {
        cell: most_frequent.setdefault(category_key(cell), clean_text(cell))
        for cell, _ in written.most_common()
    }


def _merge_note(name: str, labels: dict[str, str]) -> str:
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
    words = (
        not is_number(cell) and fold_case(cell) not in MISSING_NUMBER for cell in column.split()
    )
    return next((row for row, is_word in enumerate(words) if is_word), 0)


def _are_typos(column: TextColumn, rows: list[int]) -> bool:
    """Whether the words in these rows are errors in a numeric column, and not category labels."""
    cells = column.split()
    words = Counter(cells[row] for row in rows)
    numbers = Counter(cells)
    for cell in [cell for cell in numbers if cell in words or fold_case(cell) in MISSING_NUMBER]:
        del numbers[cell]
    if not numbers or _CODE_NAME.fullmatch(_name_words(column.name)):
        return False
    if len(numbers) + len(words) <= _MAX_FEW_VALUES:
        graded = all(n_times > 1 and re.search(r"\d", word) for word, n_times in words.items())
        return numbers.total() >= words.total() and not graded  # 0, 1, 2, 3+ are grades
    if len(words) <= 3:
        return len(numbers) > len(words)
    if all(map(is_number, words)):
        return 2 * numbers.total() >= words.total()
    return numbers.total() >= 9 * words.total()


def _name_words(name: str) -> str:
    """Split a name into words, so that PassengerId and passenger_id both give "passenger id"."""
    return " ".join(re.findall(r"[^\W_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name))).lower()


def _is_identifier_name(name: str) -> bool:
    return bool(_IDENTIFIER_NAME.fullmatch(_name_words(name)))


def _identifier_kind(name: str, values: Floats, index_hint: str) -> str:
    """Return "row number", "identifier" or "". Order alone is not enough: x may be 1, 2, 3."""
    named = index_hint == "index" or _is_identifier_name(name)
    if not (named or index_hint == "possible") or (values != np.round(values)).any():
        return ""
    distinct = len(np.unique(values))
    counts = values[0] in (0, 1) and bool((np.diff(values) == 1).all())
    if named:
        is_id = "id" in _name_words(name).split()
        unique = distinct >= 0.9 * len(values) or (is_id and distinct > _MAX_FEW_VALUES)
        return "row number" if counts else "identifier" if unique else ""
    if len(values) < 10:
        return ""
    serial = distinct >= 0.9 * len(values) and np.median(values) >= 1e5 and values.min() > 0
    rounded = np.mean(values % 10 == 0) > 0.5  # as prices are
    return "row number" if counts else "identifier" if serial and not rounded else ""
