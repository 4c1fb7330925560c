"""Round ticks, a whole number of cells apart.

Ticks that are 2.4 rows apart would fall 2, 3, 2 rows apart on a screen. So an axis is stretched a
little, and of the round steps, the one that needs the least stretching is taken.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import lru_cache, partial

from fitscope.solvers.common.data import EPOCH
from fitscope.solvers.common.formatting import number

from .axis import Axis, Tick, spanning

MIN_DECADES = 0.7  # a shorter log axis has no even round ticks, and looks linear anyway
ROUND_STEPS = {1: 0.0, 2: 0.0, 5: 0.0, 2.5: 0.1, 4: 0.1, 3: 0.12}  # each with its penalty
DAYS_IN_MONTH = 365.2425 / 12
DATE_RANGE = tuple((datetime(year, 1, 1) - EPOCH).days for year in (1000, 7000))


@dataclass(frozen=True)
class _Spacing:
    """Ticks at `origin` plus each multiple of `step`."""

    step: float
    label: Callable[[list[float]], list[str]]
    origin: float = 0.0
    penalty: float = 0.0
    """How much less round it is than 1, 2 or 5, as a fraction of the axis that is wasted."""
    max_gap: int = 10_000

    def within(self, low: float, high: float) -> range:
        first, last = ((limit - self.origin) / self.step for limit in (low, high))
        return range(math.ceil(first - 1e-6), math.floor(last + 1e-6) + 1)


@lru_cache(maxsize=256)
def with_ticks(
    axis: Axis, cells: int, min_gap: int, max_count: int = 9, *, strict: bool = False
) -> Axis:
    """Fit an axis to so many cells, with ticks at least `min_gap` cells apart.

    With `strict`, the step is 1, 2 or 5 × 10ⁿ, which another axis of the same scale can follow.
    """
    if axis.log and axis.high - axis.low < MIN_DECADES:
        axis = spanning(axis.name, [axis.value(0), axis.value(1)], whole=axis.whole)
    best, lowest_cost = axis, math.inf
    for spacing in _spacings(axis, max(cells // min_gap, 1)):
        fitted = _stretched(axis, spacing, cells, min_gap)
        if fitted is None or not 0 < (count := len(fitted.ticks)) <= max(
            max_count, len(axis.labels)
        ):
            continue
        waste = 1 - (axis.high - axis.low) / (fitted.high - fitted.low)
        too_few = {1: 2.0, 2: 0.25, 3: 0.06, 4: 0.02}.get(count, 0)
        if (
            cost := max(waste, 0) + too_few + spacing.penalty * (10 if strict else 1)
        ) < lowest_cost:
            best, lowest_cost = fitted, cost
    return best


def with_scale(axis: Axis, cells: int, per_cell: float, min_gap: int) -> Axis:
    """Fit a linear axis to so many cells of a given size, around the same centre."""
    first = round(axis.value(0.5) / per_cell - (cells - 1) / 2)
    axis = replace(axis, low=first * per_cell, high=(first + cells - 1) * per_cell)

    def cost(spacing: _Spacing) -> tuple[bool, bool, float]:
        gap = spacing.step / per_cell
        is_usable = gap >= min_gap and len(spacing.within(axis.low, axis.high)) > 1
        return not is_usable, abs(gap - round(gap)) > 1e-6, spacing.step

    spacing = min(_spacings(axis, max(cells // min_gap, 1)), key=cost)
    return replace(axis, ticks=_ticks(spacing, axis))


def _stretched(axis: Axis, spacing: _Spacing, cells: int, min_gap: int) -> Axis | None:
    """Take the most cells between ticks with which both limits still fall in the outer cells."""
    low, high = axis.low - spacing.origin, axis.high - spacing.origin
    widest = int(min(spacing.step / (high - low), 4) * cells)
    for gap in range(min(widest, spacing.max_gap), min_gap - 1, -1):
        per_cell = spacing.step / gap
        first, last = math.floor(low / per_cell + 0.55), math.ceil(high / per_cell - 0.55)
        if not axis.labels:  # a value at a limit must not round to a cell beyond
            first, last = math.floor(low / per_cell + 0.45), math.ceil(high / per_cell - 0.45)
        if (spare := cells - 1 - (last - first)) >= 0:
            first -= spare // 2 if axis.low else 0  # an axis that starts at zero still does
            limits = [spacing.origin + cell * per_cell for cell in (first, first + cells - 1)]
            if not limits[0] < limits[1] < math.inf:
                return None
            fitted = replace(axis, low=limits[0], high=limits[1])
            return replace(fitted, ticks=_ticks(spacing, fitted))
    return None


def _ticks(spacing: _Spacing, axis: Axis) -> tuple[Tick, ...]:
    multiples = spacing.within(axis.low, axis.high)[:1000]
    positions = [spacing.origin + multiple * spacing.step for multiple in multiples]
    pairs = zip(positions, spacing.label(positions), strict=True)
    return tuple((position, label) for position, label in pairs if label)


def _spacings(axis: Axis, max_count: int) -> Iterator[_Spacing]:
    span = axis.high - axis.low
    if axis.labels:
        stride = math.ceil(len(axis.labels) / max_count)
        for extra in (0, 1):
            yield _Spacing(stride + extra, partial(_categories, axis.labels), penalty=extra)
    elif axis.dates and DATE_RANGE[0] < axis.low < axis.high < DATE_RANGE[1] and span > 1 / 24:
        yield from _date_spacings(span)
    elif axis.log:
        for decades in (1, 2, 3, 4, 5, 10, 20, 50, 100, 200):
            yield _Spacing(decades, _powers)
        if span < 2.5:  # 1, 3, 10 is even to within half a cell while the ticks are close
            yield _Spacing(0.5, _ones_and_threes, penalty=0.03, max_gap=10)
        if span < 1.5:
            yield _Spacing(math.log10(2), _powers, math.floor(axis.low + 0.05), penalty=0.05)
    else:
        unit = 10.0 ** math.floor(math.log10(span / max(min(max_count, 10), 2)))
        for multiple, penalty in ROUND_STEPS.items():
            for step in (multiple * unit, 10 * multiple * unit):
                if not (axis.whole and step % 1):
                    yield _Spacing(step, partial(_numbers, step), penalty=penalty)
        if axis.whole and unit < 1:
            yield _Spacing(1, partial(_numbers, 1))


def _date_spacings(span: float) -> Iterator[_Spacing]:
    for hours in (0.25, 0.5, 1, 2, 3, 6, 12):
        yield _Spacing(hours / 24, partial(_dates, "%m-%d %H:%M", 1 / 2880))
    for days in (1, 2, 7, 14):
        yield _Spacing(days, partial(_dates, "%Y-%m-%d", 0.5))
    # Months differ by a few days, which is far less than a cell. They count from January 2000.
    origin = (datetime(2000, 1, 1) - EPOCH).days
    for months in (1, 2, 3, 6):
        yield _Spacing(months * DAYS_IN_MONTH, partial(_dates, "%Y-%m", 15), origin)
    for years in (1, 2, 5, 10, 20, 50, 100, 200, 500):
        if years < span:
            yield _Spacing(12 * years * DAYS_IN_MONTH, partial(_dates, "%Y", 15), origin)


def date_text(days: float, pattern: str = "%Y-%m-%d %H:%M") -> str:
    """Format a number of days as a date, or as a number if no calendar has it."""
    try:
        return (EPOCH + timedelta(days=days)).strftime(pattern)
    except (OverflowError, ValueError):
        return number(days)


def _dates(pattern: str, rounding: float, positions: list[float]) -> list[str]:
    return [date_text(days + rounding, pattern) for days in positions]


def _categories(labels: tuple[str, ...], positions: list[float]) -> list[str]:
    return [labels[round(at)] if 0 <= round(at) < len(labels) else "" for at in positions]


def _powers(exponents: list[float]) -> list[str]:
    values = (10.0**exponent if abs(exponent) < 308 else None for exponent in exponents)
    return ["" if value is None else _short(value) for value in values]


def _short(value: float) -> str:
    return (
        f"{value:.3g}".replace("e+0", "e").replace("e+", "e") if value >= 1e5 else number(value, 3)
    )


def _ones_and_threes(exponents: list[float]) -> list[str]:
    return _powers([math.floor(e) + math.log10(3) if e % 1 else e for e in exponents])


def _numbers(step: float, values: list[float]) -> list[str]:
    last_digit = math.floor(math.log10(step) + 1e-9)
    last_digit -= round(step / 10.0**last_digit, 6) == 2.5
    largest = max(map(abs, values), default=0) or step
    if largest < 1e6 and last_digit >= -4:
        return [f"{value + 0.0:.{max(0, -last_digit)}f}" for value in values]
    digits = max(1, 1 + math.floor(math.log10(largest) + 1e-9) - last_digit)
    return [
        f"{value + 0.0:.{digits}g}".replace("e+0", "e").replace("e-0", "e-") for value in values
    ]
