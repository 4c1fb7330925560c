"""Cells as float64. As in a file, dates become days, and times and durations become minutes."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import numpy as np

from ..common.data import EPOCH, Floats, Unit
from ..common.errors import InputError
from .cells import Cells, ColumnCells, decoded, is_missing

_DAY, _MINUTE = timedelta(days=1), timedelta(minutes=1)
_UNIT_OF_KIND: dict[str, Unit] = {"M": "dates", "m": "times", "b": "booleans"}


def find_unit(cells: ColumnCells) -> Unit | None:
    """The unit of the first cell that is present; None if that is text, or there is none."""
    first = next((cell for cell in decoded(cells) if not is_missing(cell)), None)
    return None if first is None or isinstance(first, str) else _cell_unit(first)


def as_floats(cells: ColumnCells, name: str, remedy: str, unit: Unit = "") -> Floats:
    """The cells as numbers, with NaN for a missing one. `name` begins the error's message."""
    try:
        return _floats(decoded(cells))
    except (OverflowError, FloatingPointError):
        raise InputError(
            f"{name} holds a number beyond the range of floating point, ±1.8e308. "
            "Give it in larger units."
        ) from None
    except (ValueError, TypeError):
        raise InputError(f"{name} must hold {unit or 'numbers'} only. {remedy}") from None


def _floats(cells: Cells) -> Floats:
    if cells.dtype == np.float64:
        return cells
    if cells.dtype.kind == "M":
        return _days(cells)
    if cells.dtype.kind == "m":
        return cells / np.timedelta64(1, "m")
    if cells.dtype.kind not in "OUST":
        with np.errstate(over="raise"):
            return cells.astype(np.float64, order="C", casting="same_kind")
    cells = cells.astype(object, copy=False)
    if set(map(type, cells)) <= {float, int, bool, type(None)}:
        return cells.astype(np.float64)
    present = np.array([not is_missing(cell) for cell in cells], bool)
    units = set(map(_cell_unit, cells[present]))
    timed = units & {"dates", "times"}
    if timed and len(units) > 1:
        raise TypeError
    numbers = np.full(len(cells), np.nan)
    numbers[present] = list(map(_cell_time if timed else _cell_number, cells[present]))
    return numbers


def _days(moments: Cells) -> Floats:
    # Whole days are taken off first, since nanoseconds overflow 292 years from the epoch.
    days, one = moments.astype("datetime64[D]"), np.timedelta64(1, "D")
    numbers: Floats = (days - np.datetime64(EPOCH, "D")) / one + (moments - days) / one
    return numbers


def _cell_unit(cell: Any) -> Unit:
    if isinstance(cell, np.generic):
        return _UNIT_OF_KIND.get(cell.dtype.kind, "")
    if isinstance(cell, date) or hasattr(cell, "start_time"):  # a pandas period has one
        return "dates"
    if isinstance(cell, time | timedelta):
        return "times"
    return "booleans" if isinstance(cell, bool) else ""


def _cell_time(cell: Any) -> float:
    """A date in days, or a time of day or a duration in minutes."""
    if isinstance(cell, np.generic):
        return float(_floats(np.array([cell]))[0])
    if isinstance(cell, time):
        cell = datetime.combine(EPOCH, cell, tzinfo=None) - EPOCH
    if isinstance(cell, timedelta):
        return cell / _MINUTE
    cell = getattr(cell, "start_time", cell)
    if not isinstance(cell, datetime):
        return float((cell - EPOCH.date()).days)
    utc = cell.astimezone(UTC) if cell.tzinfo else cell
    return (datetime.combine(utc.date(), utc.time()) - EPOCH) / _DAY


def _cell_number(cell: Any) -> float:
    if isinstance(cell, complex | np.complexfloating):
        raise TypeError
    number = float(cell)
    if np.isinf(number) and cell != number:  # a Decimal overflows in silence
        raise OverflowError
    return number
