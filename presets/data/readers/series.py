"""Columns that polars holds: their plain numbers and dates, and their cells as text."""

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np

from fitscope.solvers.common.data import EPOCH, Floats
from fitscope.solvers.common.errors import InputError

from ..names import fold_case, parse_number
from .cells import DATES, MISSING_NUMBER, NumericCandidates, TextColumn, as_code, join_cells
from .dates import ORDERS, is_compact_date
from .labels import LARGEST_EXACT, has_code_name
from .polars_import import pl

_SAMPLE = 100
_SLICE_ROWS = 200_000  # between slices, Ctrl-C can act
_MARKS = ("point", "comma")
_UNAMBIGUOUS = r"\d[.,](\d{1,2}|\d{4,})$|^-?(0|\d{4,})?[.,]\d|[.,]\d+e"
"""A number whose mark cannot be one that groups thousands."""
_ISO = r"^[12]\d{3}-\d\d-\d\d([ T]\d\d:\d\d:[0-5]\d(\.\d{1,6})?)?$"
_MICROSECONDS_IN_DAY = 86_400e6
_FIRST_DAY, _LAST_DAY = (datetime.min - EPOCH).days, (datetime.max - EPOCH).days
_MAX_MISSING_WORDS = 30


def plain_values(name: str, cells: pl.Series, missing: Sequence[str]) -> NumericCandidates | None:
    """Return what reading the column as text would, or None where that takes more rules."""
    codes = [*map(as_code, missing)]
    if cells.dtype in (pl.Date, pl.Datetime):
        return None if any("-" in code[1:] for code in codes) else _dates(name, cells)
    if cells.dtype == pl.String:
        found = None if has_code_name(name) else _parsed(name, cells, codes)
    elif cells.dtype.is_numeric():
        found = _typed_numbers(cells)
    else:
        return None
    if found is None or found.kind == "date":
        return found

    values = next(iter(found.by_format.values()))
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if largest >= (np.inf if cells.dtype.is_float() else LARGEST_EXACT):
        return None
    if is_compact_date(name, f"{values[np.isnan(values).argmin()]:.0f}"):
        return None
    numbers = [parse_number(code.replace(",", ".")) for code in codes]
    if numbers := [number for number in numbers if number is not None]:
        values = np.where(np.isin(values, np.array(numbers)), np.nan, values)
    return NumericCandidates("number", dict.fromkeys(found.by_format, values))


def _typed_numbers(cells: pl.Series) -> NumericCandidates:
    """Take a float32 or a decimal by its digits, so that 0.1 is the 0.1 of a CSV file."""
    is_exact = cells.dtype == pl.Float64 or cells.dtype.is_integer()
    values = (cells if is_exact else cells.cast(pl.String)).cast(pl.Float64).to_numpy()
    marks = ["point"] if (values > np.floor(values)).any() else _MARKS
    return NumericCandidates("number", dict.fromkeys(marks, values))


def _parsed(name: str, cells: pl.Series, codes: Sequence[str]) -> NumericCandidates | None:
    def is_missing(cell: str) -> bool:
        return fold_case(cell) in MISSING_NUMBER or as_code(cell) in codes

    def fits(parsed: pl.Series) -> bool:
        """Whether only the words for a missing value failed to parse."""
        if parsed.null_count() == cells.null_count():
            return True
        words = cells.filter(parsed.is_null()).drop_nulls().unique()
        return len(words) <= _MAX_MISSING_WORDS and all(map(is_missing, words))

    sample = [cell for cell in cells.head(_SAMPLE).to_list() if cell]
    if any(cell != cell.strip() for cell in sample):
        cells, sample = cells.str.strip_chars(), [cell.strip() for cell in sample]
    if sample and re.match(_ISO, sample[0]) and not any("-" in code[1:] for code in codes):
        moments = _iso_dates(cells)
        return _dates(name, moments) if fits(moments) else None
    if any(parse_number(c.replace(",", ".")) is None and not is_missing(c) for c in sample[:10]):
        return None

    written = "".join(sample)
    if not re.search("[.,]", written):
        whole = cells.cast(pl.Int64, strict=False)
        if whole.null_count() == cells.null_count():
            return NumericCandidates(
                "number", dict.fromkeys(_MARKS, whole.to_numpy().astype(float))
            )
    mark = "comma" if "," in written else "point"
    digits = cells.str.replace(",", ".", literal=True) if mark == "comma" else cells
    parsed = digits.cast(pl.Float64, strict=False)
    if not fits(parsed):
        return None
    values = parsed.to_numpy()
    if mark == "comma" and _has(cells, parsed, r"\.|,($|[eE])"):
        return None
    if any(re.search(_UNAMBIGUOUS, cell) for cell in sample):
        return NumericCandidates("number", {mark: values})
    if not _has(cells, parsed, "[.,]"):
        return NumericCandidates("number", dict.fromkeys(_MARKS, values))
    return (
        NumericCandidates("number", {mark: values}) if _has(cells, parsed, _UNAMBIGUOUS) else None
    )


def _has(cells: pl.Series, parsed: pl.Series, pattern: str) -> bool:
    """Whether any of the cells that were parsed holds this pattern."""
    return (cells.str.contains(pattern) & parsed.is_not_null()).any()


def _iso_dates(cells: pl.Series) -> pl.Series:
    """Parse dates such as 2024-01-31 and 2024-01-31 09:30:00. Any other cell becomes null."""
    cell = pl.first().str.replace("T", " ", literal=True)
    text = (
        pl.when(cell.str.len_bytes() == len("2024-01-31")).then(cell + " 00:00:00").otherwise(cell)
    )
    moment = text.str.to_datetime("%Y-%m-%d %H:%M:%S%.f", time_unit="us", strict=False, cache=False)
    checked = pl.when(cell.str.contains(_ISO)).then(moment)
    parts = cells.to_frame().iter_slices(_SLICE_ROWS)
    return pl.concat([part.select(checked).to_series() for part in parts])


def _dates(name: str, cells: pl.Series) -> NumericCandidates | None:
    if cells.null_count() == len(cells):
        return None
    elapsed = cells.dt.epoch("us") - int(np.datetime64(EPOCH, "us").astype(np.int64))
    days: Floats = elapsed.cast(pl.Float64).to_numpy() / _MICROSECONDS_IN_DAY
    if np.nanmin(days) < _FIRST_DAY or np.nanmax(days) >= _LAST_DAY + 1:
        problem = f"The column {name} has a date outside the years 1 to 9999. Fix it, or empty it."
        return NumericCandidates("date", {}, InputError(problem))
    return NumericCandidates("date", dict.fromkeys(ORDERS, days), unit=DATES)


def as_strings(cells: pl.Series) -> pl.Series:
    """Write typed cells as a CSV file would have them."""
    if cells.dtype == pl.Boolean:
        return cells.cast(pl.String).str.to_titlecase()
    if cells.dtype.is_float():
        return cells.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    if cells.dtype == pl.Datetime:
        text = cells.cast(pl.String).str.replace(r"\.0+($|[-+])", "$1")
        return text.str.strip_suffix(" 00:00:00")
    if cells.dtype in (pl.Duration, pl.Time):
        return pl.Series(cells.name, [c if c is None else str(c) for c in cells], pl.String)
    if cells.dtype.is_nested():
        return pl.Series(cells.name, [], pl.String).extend_constant(None, len(cells))
    return cells.cast(pl.String)


def text_column(name: str, cells: pl.Series, lines: Sequence[int], is_quoted: bool) -> TextColumn:
    strings = as_strings(cells).fill_null("")
    sample = strings.head(100 * _SAMPLE)
    if len(strings) <= 10 * _SAMPLE or 10 * sample.n_unique() > 9 * len(sample):
        distinct, codes = strings, np.arange(len(strings))  # little would be saved
    else:
        distinct = strings.unique(maintain_order=True)
        places = pl.Series(np.arange(len(distinct)))
        codes = strings.replace_strict(distinct, places).to_numpy()
    parts = (distinct.slice(start, _SLICE_ROWS) for start in range(0, len(distinct), _SLICE_ROWS))
    text = "\n".join(join_cells(part.str.strip_chars_start(" ").to_list()) for part in parts)
    return TextColumn(name, text, codes, lines, is_quoted)


def concatenated(pieces: Sequence[str | pl.Series]) -> pl.Series:
    """Join the pieces of a column of text. A string has one cell on each line."""
    column = pl.Series("", [], pl.String)
    for piece in pieces:
        column.append(pl.Series(piece.split("\n")) if isinstance(piece, str) else piece)
    return column
