"""Parse dates in their common formats into the day numbers that spreadsheets use."""

import math
import re
from dataclasses import replace
from datetime import datetime, timedelta

import numpy as np

from fitscope.solvers.common.data import EPOCH

from ..names import fold_case
from .cells import DATES, MISSING_NUMBER, NumericCandidates, TextColumn

ORDERS = ("day-first", "month-first")

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    name[:letters]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for letters in (3, 4, 9)
}
_YEAR, _DAY = r"(?P<year>\d{4}|\d\d)", r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = rf"(?P<name>{'|'.join(_MONTHS)})\.?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:t|,? )(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?"
    r" ?(?P<half>am|pm)? ?(?:z|utc|gmt)?(?P<zone>[-+]\d\d?(?::?\d\d)?)?)?"
)
_PATTERNS = [
    re.compile(_WEEKDAY + date + _TIME, re.ASCII)
    for date in (
        r"(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)",
        rf"(?P<a>\d\d?)(?P<mark>[-/.]) ?(?P<b>\d\d?)(?P=mark) ?{_YEAR}",
        rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}(?:[-/ ]{_DAY})?",
        rf"{_NAME},?[-/ ](?P<year>\d{{4}})",
        r"(?P<year>(?:19|20)\d\d)[-/](?P<month>0[1-9]|1[0-2])",
        r"(?P<month>0?[1-9]|1[0-2])[-/](?P<year>(?:19|20)\d\d)",
    )
]
_SEASON = re.compile(r"\d\d(\d\d)[-/](1[3-9]|[2-9]\d|00)")
"""Such as 2012-13, which shows that 2011-12 is no month either."""
_COMPACT = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")


def is_date(cell: str) -> bool:
    return _parts(fold_case(cell)) is not None


def is_compact_date(name: str, cell: str) -> bool:
    """Whether the first cell of a column with this name is a date such as 20240131."""
    return "date" in name.lower() and bool(_COMPACT.fullmatch(cell.strip()))


def date_text(day: float) -> str:
    return (EPOCH + timedelta(days=day)).date().isoformat()


def read_dates(column: TextColumn) -> NumericCandidates | None:
    """Parse the column in both orders of day and month. Return None unless most cells are dates."""
    start = column.first_cells
    if is_compact_date(column.name, start[0]):
        return read_dates(replace(column, text=_COMPACT.sub(r"\1-\2-\3", column.text)))
    if column.starts_with_numbers:
        return None
    sample = [cell for cell in start if fold_case(cell) not in MISSING_NUMBER]
    if 2 * sum(map(is_date, sample)) <= len(sample):
        return None

    cells = column.entries()
    days: dict[str, tuple[float, float]] = {}
    for cell in dict.fromkeys(cells):
        text = fold_case(cell)
        parts = _parts(text)
        days[cell] = _days(parts) if parts else (np.nan, np.nan)
        if text not in MISSING_NUMBER and all(map(math.isnan, days[cell])):
            if (years := _SEASON.fullmatch(text)) and (int(years[1]) + 1) % 100 == int(years[2]):
                return None
            problem = (
                "is not a date, as the others are. Fix it, list it in data.missing, "
                "or list the column in data.categories."
            )
            return NumericCandidates("date", {}, column.cell_error(cells.index(cell), problem))

    both = np.array([days[cell] for cell in cells]).T
    mismatches = np.isnan(both) & ~np.isnan(both).all(axis=0)
    by_format = {
        order: column.by_row(both[i]) for i, order in enumerate(ORDERS) if not mismatches[i].any()
    }
    error = None
    if not by_format:
        first, second = sorted(mismatches.argmax(axis=1).tolist())
        error = column.cell_error(
            second,
            f"and {cells[first]!r:.40} on {column.locate(first).lower()} have day and month in "
            "different orders. Write the column's dates in one format.",
        )
    elif len(by_format) == 2 and (differ := np.abs(both[0] - both[1]) > 0).any():
        row = int(differ.argmax())
        error = column.cell_error(
            row,
            f"is {date_text(both[0, row])} if data.dates = day-first, and "
            f"{date_text(both[1, row])} if it is month-first. Set that key.",
        )
    return NumericCandidates("date", by_format, error, DATES)


def _parts(text: str) -> dict[str, str] | None:
    for pattern in _PATTERNS:
        if match := pattern.fullmatch(text):
            return match.groupdict("")
    return None


def _days(parts: dict[str, str]) -> tuple[float, float]:
    """Return the day number in each of `ORDERS`, or NaN where there is no such day."""
    if "a" in parts:
        a, b = int(parts["a"]), int(parts["b"])
        return _day(parts, month=b, day=a), _day(parts, month=a, day=b)
    month = _MONTHS[parts["name"]] if "name" in parts else int(parts["month"])
    day = _day(parts, month, int(parts.get("day") or 1))
    return day, day


def _day(parts: dict[str, str], month: int, day: int) -> float:
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year >= 69 else 2000
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "pm" else 0)
    zone = parts["zone"].replace(":", "")
    hours, minutes = (zone[1:-2], zone[-2:]) if len(zone) > 3 else (zone[1:] or "0", "0")
    offset = (60 * int(hours) + int(minutes)) * (-1 if zone.startswith("-") else 1)
    try:
        moment = datetime(year, month, day, hour, int(parts["minute"] or 0))
        moment += timedelta(minutes=-offset, seconds=float(parts["second"] or 0))
    except (ValueError, OverflowError):
        return np.nan
    return (moment - EPOCH) / timedelta(days=1)
