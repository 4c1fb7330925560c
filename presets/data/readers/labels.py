"""Tell labels that hold digits, such as 2Story, 3+ or 207a, from numbers with mistakes."""

import re
from collections import Counter
from decimal import Decimal

import numpy as np

from ..names import category_key, fold_case
from .cells import MAX_FEW_VALUES, MISSING_NUMBER, NumericCandidates, TextColumn
from .identifiers import name_words
from .numbers import is_number, suffix_of

MAX_CATEGORIES = 200
LARGEST_EXACT = 2.0**53

_UNIT = re.compile(
    r"[gmshlkKMLVW]|°.?|.+/.+|(?i:[kcdmµμn][gmlsw]|[kcm]?m9|[kmg]?(hz|wh|pa)|[kmgt]b|k?cal|lbs?|oz|ft"
    r"|in|mi|yd|mph|kph|mpg|bpm|rpm|ppm|psi|hp|cc|px|sqft|sqm|bn|(sec|min|hr|hour|day|week|month"
    r"|yr|year)s?)"
)
_CODE_WORDS = "code|ticket|zip|zipcode|postcode|fips|phone|sku|ref"
_CODE_NAME = re.compile(rf"(.* )?({_CODE_WORDS}|number|no)")
_PADDED_CODE_NAME = re.compile(rf"(.* )?({_CODE_WORDS})")
"""A day number such as 001 is still an amount."""
_ZERO_PADDED = re.compile(r"^ *0[0-9]{2,} *$", re.M)
_WHOLE = re.compile(r"[-+]?[0-9]+(\.0*)?")
_EXPONENT = re.compile(r"[-+]?[0-9]+(\.[0-9]*)?e\+?[0-9]{1,3}")
_GROUPED = re.compile(r"[-+]?[0-9]{1,3}([,.' ][0-9]{3}){2,}")
_GRADE = re.compile(r"[<>≤≥]=? ?\d+.*|\d+ ?(\+|or ).*|\d+ ?(-|–|to) ?\d+.*")
_CODE = re.compile(r"[a-z]{1,2}-?\d+|\d+-?[a-z]{1,2}", re.I)
_MISTYPED_DIGIT = re.compile(r"[\doOlI]+")


def numbers_are_labels(column: TextColumn, found: NumericCandidates) -> bool:
    """Whether a column is labels, although every cell reads as a number."""
    if found.kind != "number" or not found.by_format:
        return False
    values = next(iter(found.by_format.values()))
    # In `found.unit`, 9 stands for any digit. It is constant in m2, but varies in 2020Q1 or 2x4.
    if found.unit.endswith("9") and len({category_key(cell)[-1:] for cell in _filled(column)}) > 1:
        return True
    # An amount has a space before its unit, or a fraction: 2 rooms, 1.6T.
    as_amount = rf"(\s|[.,]\d+){re.escape(found.unit)}"
    if _is_label_suffix(found.unit) and not re.search(as_amount, column.text):
        return _are_few(len(np.unique(values)), int(np.sum(~np.isnan(values))))
    if has_code_name(column.name) and _ZERO_PADDED.search(column.text):
        return True
    return bool((np.abs(values) >= LARGEST_EXACT).any()) and _are_long_labels(_filled(column))


def has_code_name(name: str) -> bool:
    """Whether leading zeros would make labels of a column with this name."""
    return bool(_PADDED_CODE_NAME.fullmatch(name_words(name)))


def _filled(column: TextColumn) -> list[str]:
    return [cell.strip() for cell in column.cells() if fold_case(cell) not in MISSING_NUMBER]


def _are_long_labels(cells: list[str]) -> bool:
    """Whether these are whole numbers that a float would round, and whose last digits matter."""
    written = {category_key(cell) for cell in set(cells)}
    written = {re.sub("[,.' ]", "", c) if _GROUPED.fullmatch(c) else c for c in written}
    if not all(_WHOLE.fullmatch(cell) or _EXPONENT.fullmatch(cell) for cell in written):
        return False
    distinct = set(map(Decimal, written))
    if len(distinct) > 1.01 * len(set(map(float, distinct))):
        return True
    # Amounts and timestamps this long have an exponent, are round, or hardly repeat.
    repeat = 2 * len(distinct) <= len(cells) and len(distinct) <= MAX_CATEGORIES
    in_full = all(map(_WHOLE.fullmatch, written))
    return repeat and in_full and any(int(value) % 1000 for value in distinct)


def words_are_labels(column: TextColumn, entries: list[int]) -> bool:
    """Whether these entries, which are not numbers as the others are, are labels."""
    cells = column.entries()
    if len(entries) == len(cells):
        return True
    numbers = column.counts()
    words = Counter({cells[entry]: numbers[cells[entry]] for entry in entries})
    for cell in [cell for cell in numbers if cell in words or fold_case(cell) in MISSING_NUMBER]:
        del numbers[cell]
    if not numbers or _CODE_NAME.fullmatch(name_words(column.name)):
        return True

    suffixed = _is_label_suffix(suffix_of(next(iter(numbers))))
    if len(numbers) + len(words) <= MAX_FEW_VALUES:
        if suffixed or column.is_quoted or numbers.total() < words.total():
            return True
        if all(_GRADE.fullmatch(word.strip()) for word in words):
            return _are_few(len(numbers), numbers.total()) or min(words.values()) > 1
        return _are_few(len(numbers), numbers.total()) and (
            min(words.values()) > 1 or len(words) > 2
        )
    if suffixed and not any(re.search("[.,]", cell) for cell in numbers):
        return len(numbers) <= MAX_FEW_VALUES or numbers.total() < 9 * words.total()
    if all(cell.strip().isdigit() for cell in numbers) and _are_codes(words, column.is_quoted):
        return True
    if len(words) <= 3:
        return len(numbers) <= len(words)
    if all(map(is_number, words)):
        return 2 * numbers.total() < words.total()
    return numbers.total() < 9 * words.total()


def _are_few(n_distinct: int, n_cells: int) -> bool:
    return n_distinct <= MAX_FEW_VALUES and 2 * n_distinct <= n_cells


def _is_label_suffix(suffix: str) -> bool:
    """Whether the letters after a number are no known unit, as in 2Story, 4WD or 5th."""
    return bool(suffix) and suffix_of(f"1{suffix}").isalpha() and not _UNIT.fullmatch(suffix)


def _are_codes(words: Counter[str], is_quoted: bool) -> bool:
    """Whether words among whole numbers are codes of the same series, such as 207a or c168."""

    def is_code(word: str) -> bool:
        if _MISTYPED_DIGIT.fullmatch(word) or _UNIT.fullmatch(suffix_of(word)):
            return False
        return bool(_CODE.fullmatch(word) or (is_quoted and re.fullmatch("[A-Z]", word)))

    return (is_quoted or words.total() > 2) and all(is_code(word.strip()) for word in words)
