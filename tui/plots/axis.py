"""An axis, with its limits and round ticks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

MAX_MAGNITUDE = 1e300  # limits stay within this, so that their difference is finite


@dataclass(frozen=True)
class Axis:
    """Maps values to fractions of an axis's length, on a linear or logarithmic scale."""

    low: float
    high: float
    """On a log axis both limits are exponents of ten."""
    name: str = ""
    log: bool = False
    whole: bool = False
    """Ticks fall on whole numbers."""
    labels: tuple[str, ...] = ()
    """The names of the positions 0, 1, 2…, for categories."""

    def fraction(self, values: ArrayLike) -> Floats:
        """Return where values lie, from 0 at the low end to 1 at the high; NaN if undefined."""
        positions = np.atleast_1d(np.asarray(values, dtype=np.float64))
        with np.errstate(all="ignore"):
            if self.log:
                positions = np.log10(positions)
            return (positions - self.low) / (self.high - self.low)

    def value(self, fraction: Any) -> Any:
        """Return the value at a fraction of the axis."""
        position = self.low + fraction * (self.high - self.low)
        return 10.0**position if self.log else position

    def ticks(self, max_count: int) -> list[tuple[float, str]]:
        """Return the fraction and the label of each tick."""
        if self.labels:
            ticks = list(enumerate(self.labels))[:: math.ceil(len(self.labels) / max(max_count, 1))]
            return [(float(self.fraction(at)[0]), label) for at, label in ticks]
        values = list(self._decades(max_count)) if self.log else []
        if len(values) > 1:
            labels = [number(value, 3) for value in values]
        else:
            values, step = _round_values(self.value(0), self.value(1), max_count, self.whole)
            labels = _labels(values, step)
        pairs = zip(self.fraction(values).tolist(), labels, strict=True)
        return [(fraction, label) for fraction, label in pairs if -1e-6 <= fraction <= 1 + 1e-6]

    def _decades(self, max_count: int) -> Iterator[float]:
        span = self.high - self.low
        stride = max(1, math.ceil(span / max(max_count, 2)))
        multiples = (
            (1, 2, 5) if 3 * span <= max_count else (1, 3) if 2 * span <= max_count else (1,)
        )
        for exponent in range(math.floor(self.low / stride) * stride, int(self.high) + 1, stride):
            for multiple in multiples:
                if self.low - 1e-9 <= exponent + math.log10(multiple) <= self.high + 1e-9:
                    yield multiple * 10.0**exponent


def spanning(
    name: str, *series: ArrayLike, log: bool = False, pad: float = 0.0, whole: bool = False
) -> Axis:
    """Make an axis that holds every finite value, with `pad` of its length at each end."""
    values = np.concatenate([np.ravel(np.asarray(s, dtype=np.float64)) for s in (*series, ())])
    values = values[np.isfinite(values)]
    if log:
        values = np.log10(values[values > 0])
    limit = 300 if log else MAX_MAGNITUDE
    low, high = np.clip([values.min(), values.max()], -limit, limit) if len(values) else (0, 1)
    if high - low <= max(1e-14 * max(abs(low), abs(high)), 1 / MAX_MAGNITUDE):
        margin = 0.5 if log or abs(low) < 1 / MAX_MAGNITUDE else abs(low) / 10
    else:
        margin = pad * (high - low)
    low, high = max(low - margin, -1.02 * limit), min(high + margin, 1.02 * limit)
    return Axis(float(low), float(high), name, log, whole)


def of_categories(name: str, labels: tuple[str, ...]) -> Axis:
    """Make an axis with a labelled position for each category."""
    return Axis(-0.5, len(labels) - 0.5, name, labels=labels)


def _round_values(
    low: float, high: float, max_count: int, whole: bool
) -> tuple[list[float], float]:
    """Choose multiples of 1, 2 or 5 × 10ⁿ: at most `max_count`, but two if possible."""
    rough = (high - low) / max(max_count, 2)
    unit = 10.0 ** math.floor(math.log10(rough))
    best: tuple[list[float], float] = [], unit
    for multiple in (1, 2, 5, 10, 20):
        step = max(multiple * unit, 1) if whole else multiple * unit
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        if last > first or not best[0]:
            best = [i * step for i in range(first, last + 1)], step
        if last - first < max_count:
            break
    return best


def _labels(values: list[float], step: float) -> list[str]:
    largest = max(map(abs, values), default=0) or step
    if largest < 1e6 and step >= 1e-4:
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return [f"{value + 0.0:.{decimals}f}" for value in values]
    digits = 1 + math.floor(math.log10(largest) + 1e-9) - math.floor(math.log10(step) + 1e-9)
    return [
        f"{value + 0.0:.{digits}g}".replace("e+0", "e").replace("e-0", "e-") for value in values
    ]
