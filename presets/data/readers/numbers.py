"""Numbers as people spell them: 1,234.5 and 1.234,5, $12, 7 %, (3) and 4 kg."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from operator import getitem
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats

from ..names import fold_case, number_label
from .cells import NO_AMOUNT, NumericCandidates, TextColumn
from .decimals import floats, with_cells_replaced

_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪¢]|USD|EUR|GBP|CHF|JPY|INR|Rs\.?)"
_SPELLED = re.compile(
    rf"\s*(?P<open>\()?(?P<sign>[-+])?(?:(?P<currency>{_CURRENCY}) ?(?P<inner>[-+(])?)?"
    r"(?P<digits>(?:9(?:[9.,' ]*9)?[.]?|[.,]9+)(?:[eE][-+]?9+)?)(?P<after>-)?"
    rf"(?: ?(?P<unit>%|{_CURRENCY}|°[CF]?|[^\W\d_]{{1,8}}(?:/[^\W\d_]{{1,3}})?9?))?"
    r"(?P<close>\))?\s*"
)
# The second way of grouping is the Indian one: 12,34,567.
_DIGITS = r"(?:9*|9{1,3}(?:[G' ]999)+|9{1,2}(?:[G]99)+[G]999)(?:[D]9*)?(?:[eE][-+]?9+)?"
_FITS = {
    "point": re.compile(_DIGITS.replace("G", ",").replace("D", ".")),
    "comma": re.compile(_DIGITS.replace("G", ".").replace("D", ",")),
}
_GROUP_MARK = {"point": ",", "comma": "."}
_PLAIN = {
    "point": str.maketrans("", "", ",' "),
    "comma": str.maketrans(",", ".", ".' "),
}
_SHAPE = str.maketrans("012345678", "9" * 9)
_SURELY_A_POINT = re.compile(r"\.(?:(?!\d{3}(?![\de]))|(?<=\d{4}\.)|(?<!\d\.)|(?<=0\.)(?<!\d0\.))")
_DISTINCT_WORDS_OF_TEXT = 100


class _Form(NamedTuple):
    """What all cells of one shape share. A shape is a cell with 9 for every digit."""

    digits: slice
    sign: float
    unit: str = ""
    marks: tuple[str, ...] = ("point", "comma")


_ABSENT = _Form(slice(0, 0), np.nan)


def is_number(cell: str) -> bool:
    return _form(_standard(cell).translate(_SHAPE)) not in (None, _ABSENT)


def read_numbers(column: TextColumn) -> NumericCandidates | list[int] | None:
    """The numbers; or the rows that hold something else; or None for what is plainly text."""
    if plain := _plain(column):
        return plain
    text = _standard(column.text)
    shapes = text.translate(_SHAPE).split("\n")
    if sum(_form(shape) is None for shape in set(shapes[:1000])) > _DISTINCT_WORDS_OF_TEXT:
        return None
    tally = Counter(shapes)
    forms = {shape: form for shape in tally if (form := _form(shape))}
    unit = _usual_unit(forms, tally)
    # A bare 0 or 5 among prices is a price. Among percentages or kilograms it could be anything.
    units = ("", unit) if re.fullmatch(_CURRENCY, unit) else (unit,)
    forms = {shape: form for shape, form in forms.items() if form.unit in units or form is _ABSENT}
    if len(forms) < len(tally):
        return [row for row, shape in enumerate(shapes) if shape not in forms]

    signs, digits = _signs_and_digits(text, shapes, forms)
    readings, misfits = {}, {}
    for mark, group in _GROUP_MARK.items():
        strange = [shape for shape, form in forms.items() if mark not in form.marks]
        rows = [shapes.index(strange[0])] if strange else []
        # No one groups thousands after a zero, so 0,123 has a decimal comma.
        if not rows and group in digits and (zero := re.search(f"(?m)^-?0[{group}]", digits)):
            rows = [digits.count("\n", 0, zero.start())]
        if rows:
            misfits[mark] = rows[0]
        else:
            readings[mark] = signs * floats(digits.translate(_PLAIN[mark]))
    if not readings:
        first, second = sorted(misfits.values())
        doubt = column.fault(
            second,
            f"and {column.split()[first].strip()!r:.40} on line {column.lines[first]:,} do not "
            "share a decimal mark. Spell the column's numbers in one way.",
        )
        return NumericCandidates("number", {}, doubt)
    return _checked(column, readings, unit)


def _signs_and_digits(
    text: str, shapes: list[str], forms: dict[str, _Form]
) -> tuple[Floats | float, str]:
    """The cells without their units and their words for a gap. A bare minus sign may stay."""
    gaps = [shape for shape, form in forms.items() if form is _ABSENT and "9" not in shape]
    if all(s in gaps or s[form.digits] == s.removeprefix("-") for s, form in forms.items()):
        for gap in gaps:
            text = with_cells_replaced(text, gap, "")
        return 1.0, text
    signs = np.fromiter(map({s: f.sign for s, f in forms.items()}.__getitem__, shapes), np.float64)
    spans = map({shape: form.digits for shape, form in forms.items()}.__getitem__, shapes)
    return signs, "\n".join(map(getitem, text.split("\n"), spans))


def _plain(column: TextColumn) -> NumericCandidates | None:
    """The quick way for the usual column, which holds nothing but Python's own spelling."""
    text = column.text
    has_point = "." in text
    if "_" in text or "," in text or not text.isascii():
        return None
    if has_point and not _SURELY_A_POINT.search(text):
        return None
    try:
        values = floats(text)
    except ValueError:
        return None
    return _checked(column, dict.fromkeys(["point"] if has_point else _FITS, values))


def _checked(column: TextColumn, readings: dict[str, Floats], unit: str = "") -> NumericCandidates:
    first, *others = readings.values()
    if np.isinf(first).any():
        problem = "is not a finite number. Mend it, or list it in data.missing."
        return NumericCandidates("number", {}, column.fault(int(np.isinf(first).argmax()), problem))
    if others and (differ := (first != others[0]) & ~np.isnan(first)).any():
        row = int(differ.argmax())
        point, comma = (number_label(values[row]) for values in readings.values())
        problem = f"is {point} if data.decimal = point, and {comma} if it is comma. Set that key."
        return NumericCandidates("number", readings, column.fault(row, problem), unit)
    return NumericCandidates("number", readings, unit=unit)


def _standard(text: str) -> str:
    """With full-width digits, special spaces and typographic signs made plain."""
    text = text.replace("\0", "")
    if text.isascii():
        return text
    # A raised digit is a power or a footnote, and must not join the number before it.
    text = re.sub(r"(?<=\d)(?=[⁰¹²³⁴-⁹¼-¾⅐-⅞])", "^", text)
    text = unicodedata.normalize("NFKC", text)
    for fancy, plain in zip("−–’\u200b\ufeff", ("-", "-", "'", "", ""), strict=True):
        text = text.replace(fancy, plain)
    return text


@lru_cache(maxsize=4096)
def _form(shape: str) -> _Form | None:
    if fold_case(shape) in NO_AMOUNT or shape.strip() == "#DIV/9!":
        return _ABSENT
    match = _SPELLED.fullmatch(shape) if len(shape) < 400 else None
    if not match:
        return None
    signs = [match[part] for part in ("open", "sign", "inner", "after") if match[part]]
    marks = tuple(mark for mark, pattern in _FITS.items() if pattern.fullmatch(match["digits"]))
    if not marks or len(signs) > 1 or (signs == ["("]) != bool(match["close"]):
        return None
    unit = (match["currency"] or "") + (match["unit"] or "")
    return _Form(slice(*match.span("digits")), 1 if signs in ([], ["+"]) else -1, unit, marks)


def _usual_unit(forms: dict[str, _Form], tally: Counter[str]) -> str:
    units: Counter[str] = Counter()
    for shape, form in forms.items():
        if form is not _ABSENT:
            units[form.unit] += tally[shape]
    ranked = [unit for unit, _ in units.most_common()]
    currencies = [unit for unit in ranked if re.fullmatch(_CURRENCY, unit)]
    return (currencies or ranked or [""])[0]
