"""Parse clock times and durations into minutes: 06:03, 9:15 pm, 1 day, 2:00:00 and 1h 30m."""

import re

import numpy as np

from ..names import fold_case
from .cells import MAX_FEW_VALUES, MISSING_NUMBER, NumericCandidates, TextColumn

TIMES = "times"
HOURS_FIRST, MINUTES_FIRST = "times as hours:minutes", "times as minutes:seconds"
TIME_UNITS = (TIMES, HOURS_FIRST, MINUTES_FIRST)
"""The unit of a column of times. The last two say how its cells such as 12:30 were read."""

_COLONS = re.compile(
    r"(?:(?P<minus>-)|\+)?(?:(?P<days>\d{1,9}) ?(?:days?|d),? \+?)?"
    r"(?P<first>\d{1,9}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?(?P<fraction>[.,]\d+)?"
    r" ?(?P<word>h|hrs|uhr|z|utc|min)?",
    re.ASCII,
)
_CLOCK = re.compile(
    r"(?P<hour>0?\d|1[0-2])(?:[:.](?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:\.\d+)?))?)?"
    r" ?(?P<half>[ap])\.? ?m\.?",
    re.ASCII,
)
_AMOUNT = r"(\d{1,9}(?:\.\d+)?) ?"
_WORDS = re.compile(
    rf"(-)?p?(?:{_AMOUNT}(?:d|days?),? ?)?t?(?:{_AMOUNT}(?:h|hrs?|hours?)(?:([0-5]\d)$)?,? ?)?"
    rf"(?:{_AMOUNT}(?:m|mins?|minutes?),? ?)?(?:{_AMOUNT}(?:s|secs?|seconds?))?",
    re.ASCII,
)
_MINUTES_IN = (1440, 60, 1, 1, 1 / 60)
_ONE_UNIT = re.compile(r"-?[\d.]+ ?([a-z]+)")
_RANGE = re.compile(r"\d+:([6-9]\d|[1-9]\d\d+)")
"""Such as 61:65, which shows that 11:15 is a range or a ratio too."""
_HINT = re.compile(r"\d(?::| ?[adhmps])", re.I)


def is_time(text: str) -> bool:
    """Whether a cell in lower case is a time, and not just a number with a unit."""
    return _minutes(text) is not None and not _ONE_UNIT.fullmatch(text)


def read_times(column: TextColumn, trained_unit: str = "") -> NumericCandidates | None:
    """Parse the column as times. Return None unless most cells are times."""
    if column.starts_with_numbers or not any(map(_HINT.search, column.first_cells)):
        return None
    sample = [t for t in map(fold_case, column.first_cells) if t not in MISSING_NUMBER]
    times = [text for text in sample if _minutes(text) is not None]
    if 2 * len(times) <= len(sample) or not (trained_unit or _need_converting(times)):
        return None

    cells = column.entries()
    texts = {cell: fold_case(cell) for cell in dict.fromkeys(cells)}
    parsed = {cell: both for cell, text in texts.items() if (both := _minutes(text))}
    if sum(bool(_RANGE.fullmatch(text)) for text in texts.values()) > 1:
        return None
    for cell, text in texts.items():
        if cell not in parsed and text not in MISSING_NUMBER:
            if 2 * len(texts) <= min(len(column.codes), 2 * MAX_FEW_VALUES) and not trained_unit:
                return None  # ratios such as 1:10 and 1:100, or labels
            problem = (
                "is not a time, as the others are. Fix it, list it in data.missing, "
                "or list the column in data.categories."
            )
            return NumericCandidates("time", {}, column.cell_error(cells.index(cell), problem))

    unit = _unit(parsed, trained_unit)
    minutes = dict.fromkeys(texts, np.nan)
    minutes |= {cell: both[unit == MINUTES_FIRST] for cell, both in parsed.items()}
    values = column.by_row([minutes[cell] for cell in cells])
    return NumericCandidates("time", {"": values}, unit=unit)


def _need_converting(times: list[str]) -> bool:
    """Whether these are more than numbers in one unit, or labels such as the cards 2h and 3s."""
    units = [match[1] for text in times if (match := _ONE_UNIT.fullmatch(text))]
    if len(units) < len(times) or {"am", "pm"} & set(units):
        return True
    return len({unit[0] for unit in units}) > 1 and max(map(len, units)) > 1


def _unit(parsed: dict[str, tuple[float, float]], trained_unit: str) -> str:
    """Read 12:30 as a spreadsheet does, unless it stands among durations such as 1:02:10."""
    short = [abs(hours) for hours, minutes in parsed.values() if hours != minutes]
    if not short:
        return TIMES
    if trained_unit in (HOURS_FIRST, MINUTES_FIRST):
        return trained_unit
    clear = {cell: abs(hours) for cell, (hours, minutes) in parsed.items() if hours == minutes != 0}
    on_clock = re.compile(r"\s*\d\d:\d\d:.*|.*[ap]\.? ?m\.?\s*", re.I)
    if not clear or (max(short) < 1440 and all(map(on_clock.fullmatch, clear))):
        return HOURS_FIRST
    # The two readings differ by a factor of 60, and the nearer to the clear cells is taken.
    is_long = np.median(short) > 60**0.5 * np.median(list(clear.values()))
    return MINUTES_FIRST if is_long else HOURS_FIRST


def _minutes(text: str) -> tuple[float, float] | None:
    """Return the minutes if 12:30 starts with hours, and if it starts with minutes."""
    if match := _COLONS.fullmatch(text):
        sign = -1 if match["minus"] else 1
        first, second = int(match["first"]), int(match["second"])
        fraction = float((match["fraction"] or "0").replace(",", "."))
        hours = 60 * first + second + (int(match["third"] or 0) + fraction) / 60
        if match["days"]:  # Python writes −6 hours as "-1 day, 18:00:00"
            return (sign * 1440 * int(match["days"]) + hours,) * 2
        minutes = first + (second + fraction) / 60
        if not match["third"] and (match["fraction"] or match["word"] == "min"):
            hours = minutes
        return sign * hours, sign * (hours if match["third"] or match["word"] else minutes)
    if match := _CLOCK.fullmatch(text):
        hour = int(match["hour"]) % 12 + 12 * (match["half"] == "p")
        return (60 * hour + int(match["minute"] or 0) + float(match["second"] or 0) / 60,) * 2
    if (match := _WORDS.fullmatch(text)) and any(amounts := match.groups()[1:]):
        total = sum(float(n) * size for n, size in zip(amounts, _MINUTES_IN, strict=True) if n)
        return (-total if match[1] else total,) * 2
    return None
