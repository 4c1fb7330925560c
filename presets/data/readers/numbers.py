"""Parse numbers as people write them: 1,234.5 and 1.234,5, $12, 7 %, (3) and 4 kg."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from operator import getitem
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats

from ..names import fold_case, number_label
from .cells import MANY_ENTRIES, MISSING_NUMBER, NumericCandidates, TextColumn

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|INR|Rs\.?)"
_NUMBER = re.compile(
    rf"\s*(?P<open>\()?(?P<sign>[-+])?(?:(?P<currency>{_CURRENCY}) ?(?P<inner>[-+(])?)?"
    r"(?P<digits>(?:9(?:[9.,' ]*9)?[.]?|[.,]9+)(?:[eE][-+]?9+)?)(?P<after>-)?"
    rf"(?: ?(?P<unit>%|{_CURRENCY}|°[CF]?|[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,3}})?9?))?"
    r"(?P<close>\))?\s*"
)
# The second way of grouping is the Indian one: 12,34,567.
_DIGITS = r"(?:9*|9{1,3}(?:[G' ]999)+|9{1,2}(?:[G]99)+[G]999)(?:[D]9*)?(?:[eE][-+]?9+)?"
_DIGITS_BY_MARK = {
    "point": re.compile(_DIGITS.replace("G", ",").replace("D", ".")),
    "comma": re.compile(_DIGITS.replace("G", ".").replace("D", ",")),
}
_GROUP_MARK = {"point": ",", "comma": "."}
_PLAIN = {
    "point": str.maketrans("", "", ",' "),
    "comma": str.maketrans(",", ".", ".' "),
}
_SHAPE = str.maketrans("012345678", "9" * 9)
_UNAMBIGUOUS_POINT = re.compile(
    r"\.(?:(?!\d{3}(?![\de]))|(?<=\d{4}\.)|(?<!\d\.)|(?<=0\.)(?<!\d0\.))"
)
_MAX_DISTINCT_WORDS = 100


class _Form(NamedTuple):
    """How to parse every cell of one shape. A shape is a cell with 9 for every digit."""

    digits: slice
    sign: float
    unit: str = ""
    marks: tuple[str, ...] = ("point", "comma")


_ABSENT = _Form(slice(0, 0), np.nan)


def is_number(cell: str) -> bool:
    return _form(_normalise(cell).translate(_SHAPE)) not in (None, _ABSENT)


def suffix_of(cell: str) -> str:
    """Return the unit or the letters that follow a number, or "" if it has none but a currency."""
    form = _form(_normalise(cell).translate(_SHAPE))
    if not form or re.fullmatch(_CURRENCY, form.unit, re.I):
        return ""
    return form.unit


def singular(unit: str) -> str:
    """Return a form under which year and years are the same unit, but not m and ms."""
    return unit.removesuffix("s") if len(unit) > 2 else unit


def read_numbers(column: TextColumn) -> NumericCandidates | list[int] | None:
    """Return the numbers, or else the entries that are not, or None for a column of text."""
    if column.codes.max() > MANY_ENTRIES and _are_words(column.first_cells):
        return None
    if plain := _read_plain(column):
        return plain
    text = _normalise(column.text)
    shapes = text.translate(_SHAPE).split("\n")
    if (
        sum(_form(shape) is None for shape in set(shapes[: column.codes[:1000].max() + 1]))
        > _MAX_DISTINCT_WORDS
    ):
        return None
    counts = column.counts(shapes)
    forms = {shape: form for shape in counts if (form := _form(shape))}
    unit = _usual_unit(forms, counts)
    # A bare 0 or 5 among prices is a price. Among percentages or kilograms it could be anything.
    units = ("", singular(unit)) if re.fullmatch(_CURRENCY, unit) else (singular(unit),)
    forms = {
        s: form for s, form in forms.items() if singular(form.unit) in units or form is _ABSENT
    }
    if len(forms) < len(counts):
        return [entry for entry, shape in enumerate(shapes) if shape not in forms]

    signs = np.array([forms[shape].sign for shape in shapes], np.float64)
    digits = "\n".join(map(getitem, text.split("\n"), (forms[shape].digits for shape in shapes)))
    by_format, mismatches = {}, {}
    for mark, group in _GROUP_MARK.items():
        mismatched = [shape for shape, form in forms.items() if mark not in form.marks]
        entries = [shapes.index(mismatched[0])] if mismatched else []
        # No one groups thousands after a zero, so 0,123 has a decimal comma.
        if not entries and group in digits and (zero := re.search(f"(?m)^-?0[{group}]", digits)):
            entries = [digits.count("\n", 0, zero.start())]
        if entries:
            mismatches[mark] = entries[0]
        else:
            by_format[mark] = signs * _floats(digits.translate(_PLAIN[mark]))
    if not by_format:
        first, second = sorted(mismatches.values())
        error = column.cell_error(
            second,
            f"and {column.entries()[first].strip()!r:.40} on {column.locate(first).lower()} do "
            "not share a decimal mark. Write the column's numbers in one format.",
        )
        return NumericCandidates("number", {}, error)
    return _checked(column, by_format, unit)


def _are_words(cells: list[str]) -> bool:
    return not any(map(is_number, cells)) and not set(map(fold_case, cells)) <= MISSING_NUMBER


def _floats(text: str) -> Floats:
    """Parse a number from each line, or NaN from an empty one. Raise ValueError on any other."""
    return np.array([cell or "nan" for cell in text.split("\n")], np.float64)


def _read_plain(column: TextColumn) -> NumericCandidates | None:
    """Parse the usual column, which has only Python's syntax."""
    text = column.text
    has_point = "." in text
    if "_" in text or "," in text or not text.isascii():
        return None
    if has_point and not _UNAMBIGUOUS_POINT.search(text):
        return None
    try:
        values = _floats(text)
    except ValueError:
        return None
    return _checked(column, dict.fromkeys(["point"] if has_point else _DIGITS_BY_MARK, values))


def _checked(column: TextColumn, by_format: dict[str, Floats], unit: str = "") -> NumericCandidates:
    first, *others = by_format.values()
    if np.isinf(first).any():
        problem = "is not a finite number. Fix it, or list it in data.missing."
        return NumericCandidates(
            "number", {}, column.cell_error(int(np.isinf(first).argmax()), problem)
        )
    by_row = {mark: column.by_row(values) for mark, values in by_format.items()}
    if others and (differ := (first != others[0]) & ~np.isnan(first)).any():
        entry = int(differ.argmax())
        point, comma = (number_label(values[entry]) for values in by_format.values())
        problem = f"is {point} if data.decimal = point, and {comma} if it is comma. Set that key."
        return NumericCandidates("number", by_row, column.cell_error(entry, problem), unit)
    return NumericCandidates("number", by_row, unit=unit)


def _normalise(text: str) -> str:
    """Replace full-width digits, special spaces and typographic signs with ASCII."""
    text = text.replace("\0", "").replace("\x1a", "")  # DOS ends a file with \x1a
    if text.isascii():
        return text
    # A raised digit is a power or a footnote, and must not join the number before it.
    text = re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹¼-¾⅐-⅞])", "^", text)
    text = unicodedata.normalize("NFKC", text)
    for typographic, plain in zip("−–’\u200b\ufeff", ("-", "-", "'", "", ""), strict=True):
        text = text.replace(typographic, plain)
    return text


@lru_cache(maxsize=4096)
def _form(shape: str) -> _Form | None:
    if fold_case(shape) in MISSING_NUMBER or shape.strip() == "#DIV/9!":
        return _ABSENT
    match = _NUMBER.fullmatch(shape) if len(shape) < 400 else None
    if not match:
        return None
    signs = [match[part] for part in ("open", "sign", "inner", "after") if match[part]]
    marks = tuple(
        mark for mark, pattern in _DIGITS_BY_MARK.items() if pattern.fullmatch(match["digits"])
    )
    if not marks or len(signs) > 1 or (signs == ["("]) != bool(match["close"]):
        return None
    unit = (match["currency"] or "") + (match["unit"] or "")
    return _Form(slice(*match.span("digits")), 1 if signs in ([], ["+"]) else -1, unit, marks)


def _usual_unit(forms: dict[str, _Form], counts: Counter[str]) -> str:
    units: Counter[str] = Counter()
    for shape, form in forms.items():
        if form is not _ABSENT:
            units[form.unit] += counts[shape]
    ranked = [unit for unit, _ in units.most_common()]
    currencies = [unit for unit in ranked if re.fullmatch(_CURRENCY, unit)]
    return (currencies or ranked or [""])[0]
