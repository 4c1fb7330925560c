"""Infer each column's type: number, date, time or category, or one that is not a useful feature."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import islice

import numpy as np

from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.formatting import number

from ..names import clean_text, fold_case, format_names, label_key, parse_number, sort_labels
from ..table import ColumnValues, TableColumn, column_from_values
from .cells import MANY_ENTRIES, MISSING, MISSING_NUMBER, NumericCandidates, TextColumn
from .dates import date_text, read_dates
from .identifiers import IndexHint, identifier_kind, is_identifier_name
from .labels import MAX_CATEGORIES, numbers_are_labels, words_are_labels
from .numbers import is_number, read_numbers


def read_numeric(column: TextColumn, *, required: bool = False) -> NumericCandidates | None:
    """Parse the column as numbers or dates. Return None for text, unless they are `required`."""
    if dates := read_dates(column):
        return dates
    found = read_numbers(column)
    if isinstance(found, NumericCandidates):
        return found if required or not numbers_are_labels(column, found) else None
    if required:
        entry = found[0] if found else _first_word(column)
        return NumericCandidates(
            "number", {}, column.cell_error(entry, "is not a number. Fix it, or empty it.")
        )
    if not found or words_are_labels(column, found):
        return None
    other = "has another unit than" if is_number(column.entries()[found[0]]) else "is a word among"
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
    name: str, candidates: NumericCandidates, preferred_format: str | None, index_hint: IndexHint
) -> TableColumn:
    """Type a column of numbers, dates or times."""
    try:
        cells = candidates.resolve(preferred_format)
    except InputError:
        exclusion = "an identifier" if is_identifier_name(name) else ""
        return TableColumn(
            name,
            candidates.kind,
            lambda: ColumnValues(candidates.resolve(None)),
            exclusion=exclusion,
        )

    result = column_from_values(name, ColumnValues(cells), candidates.kind)
    present = cells[~np.isnan(cells)] if result.missing else cells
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
    if candidates.kind == "time":
        return result
    if kind := identifier_kind(name, present, index_hint):
        return replace(
            result, kind=kind, exclusion="a row number" if " " in kind else "an identifier"
        )
    note = f"{name} is read without its unit, {candidates.unit}." if candidates.unit else ""
    return replace(result, note=note)


def time_column(column: TextColumn, candidates: NumericCandidates) -> TableColumn:
    """Type a column of times. As a target it may still be classes, so it keeps its text."""
    result = numeric_column(column.name, candidates, None, "")
    result = replace(result, read_labels=partial(_categories, column, as_written=False))
    if candidates.error or result.exclusion:
        return result
    cells, minutes = column.cells(), result.read().cells
    least, most = (clean_text(cells[find(minutes)]) for find in (np.nanargmin, np.nanargmax))
    span = f"{least} to {most}"
    amounts = f"{number(np.nanmin(minutes))} to {number(np.nanmax(minutes))} minutes"
    return replace(
        result, detail=span, note=f"{column.name} holds {candidates.unit}: {span} is {amounts}."
    )


def nested_column(name: str) -> TableColumn:
    def refuse() -> ColumnValues:
        raise nested_error(name)

    return TableColumn(name, "nested", refuse, exclusion="lists or bytes")


def nested_error(name: str) -> InputError:
    return InputError(
        f"The cells of {name} are lists or bytes, and a model needs one value in each. "
        "Split the column, or leave it out."
    )


def category_column(column: TextColumn, *, is_category: bool = False) -> TableColumn:
    """Type a column of text. One that is declared a category keeps its labels as written."""
    written = column.counts()
    counts: Counter[str] = Counter()
    if len(written) > MANY_ENTRIES and not is_category:
        labels, counts = {}, written
        for cell in [c for c in counts if len(c) < 12 and c.strip().casefold() in MISSING and c]:
            counts[""] += counts.pop(cell)
    else:
        labels = _labels(written, as_written=is_category)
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
    result = replace(result, warning=_word_warning(column.name, counts))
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
    most_frequent = dict.fromkeys(map(label_key, MISSING), "")
    return {
        cell: most_frequent.setdefault(label_key(cell), clean_text(cell))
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


def _word_warning(name: str, counts: Counter[str]) -> str:
    """Point out a word that makes categories of a column that is mostly numbers."""
    if len(counts) > MAX_CATEGORIES:
        return ""
    n_numbers = sum(n for label, n in counts.items() if parse_number(label) is not None)
    word = next((label for label in counts if not any(map(str.isdigit, label))), None)
    if not word or 2 * n_numbers < counts.total():
        return ""
    return (
        f"{name} is read as categories, since {word!r:.40} is among its numbers. If that means a "
        "missing value, list it in data.missing; if not, list the column in data.categories."
    )


def _categories(column: TextColumn, *, as_written: bool) -> ColumnValues:
    labels = _labels(column.counts(), as_written=as_written)
    categories = sort_labels(set(labels.values()) - {""})
    by_label = {label: float(code) for code, label in enumerate(categories)} | {"": np.nan}
    codes = [by_label[labels[entry]] for entry in column.entries()]
    return ColumnValues(column.by_row(codes), categories)


def _first_word(column: TextColumn) -> int:
    words = (
        not is_number(cell) and fold_case(cell) not in MISSING_NUMBER for cell in column.entries()
    )
    return next((entry for entry, is_word in enumerate(words) if is_word), 0)
