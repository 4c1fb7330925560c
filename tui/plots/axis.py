"""An axis: what it spans, and its round ticks."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.solvers.common.data import Floats
from fitscope.solvers.common.formatting import number

HUGE = 1e300  # limits stay within this, so that their difference is finite


@dataclass(frozen=True)
class Axis:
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
        """Where values lie: 0 at the low end and 1 at the high one. NaN if nowhere."""
        positions = np.atleast_1d(np.asarray(values, dtype=np.float64))
        with np.errstate(all="ignore"):
            if self.log:
                positions = np.log10(positions)
            return (positions - self.low) / (self.high - self.low)

    def value(self, fraction: Any) -> Any:
        position = self.low + fraction * (self.high - self.low)
        return 10.0**position if self.log else position

    def ticks(self, most: int) -> list[tuple[float, str]]:
        """The share and the label of each."""
        if self.labels:
            ticks = list(enumerate(self.labels))[:: math.ceil(len(self.labels) / max(most, 1))]
            return [(float(self.fraction(at)[0]), label) for at, label in ticks]
        values = list(self._decades(most)) if self.log else []
        if len(values) > 1:
            labels = [number(value, 3) for value in values]
        else:
            values, step = _round_values(self.value(0), self.value(1), most, self.whole)
            labels = _labels(values, step)
        pairs = zip(self.fraction(values).tolist(), labels, strict=True)
        return [(fraction, label) for fraction, label in pairs if -1e-6 <= fraction <= 1 + 1e-6]

    def _decades(self, most: int) -> Iterator[float]:
        span = self.high - self.low
        stride = max(1, math.ceil(span / max(most, 2)))
        multiples = (1, 2, 5) if 3 * span <= most else (1, 3) if 2 * span <= most else (1,)
        for exponent in range(math.floor(self.low / stride) * stride, int(self.high) + 1, stride):
            for multiple in multiples:
                if self.low - 1e-9 <= exponent + math.log10(multiple) <= self.high + 1e-9:
                    yield multiple * 10.0**exponent


def spanning(
    name: str, *series: ArrayLike, log: bool = False, pad: float = 0.0, whole: bool = False
) -> Axis:
    """An axis that holds every value that can be drawn, with `pad` of its length at each end."""
    values = np.concatenate([np.ravel(np.asarray(s, dtype=np.float64)) for s in (*series, ())])
    values = values[np.isfinite(values)]
    if log:
        values = np.log10(values[values > 0])
    reach = 300 if log else HUGE
    low, high = np.clip([values.min(), values.max()], -reach, reach) if len(values) else (0, 1)
    if high - low <= max(1e-14 * max(abs(low), abs(high)), 1 / HUGE):
        margin = 0.5 if log or abs(low) < 1 / HUGE else abs(low) / 10
    else:
        margin = pad * (high - low)
    low, high = max(low - margin, -1.02 * reach), min(high + margin, 1.02 * reach)
    return Axis(float(low), float(high), name, log, whole)


def of_categories(name: str, labels: tuple[str, ...]) -> Axis:
    return Axis(-0.5, len(labels) - 0.5, name, labels=labels)


def _round_values(low: float, high: float, most: int, whole: bool) -> tuple[list[float], float]:
    """Multiples of 1, 2 or 5 times a power of ten: no more than `most`, but two if possible."""
    rough = (high - low) / max(most, 2)
    unit = 10.0 ** math.floor(math.log10(rough))
    found: tuple[list[float], float] = [], unit
    for multiple in (1, 2, 5, 10, 20):
        step = max(multiple * unit, 1) if whole else multiple * unit
        first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
        if last > first or not found[0]:
            found = [i * step for i in range(first, last + 1)], step
        if last - first < most:
            break
    return found


def _labels(values: list[float], step: float) -> list[str]:
    largest = max(map(abs, values), default=0) or step
    if largest < 1e6 and step >= 1e-4:
        decimals = max(0, -math.floor(math.log10(step) + 1e-9))
        return [f"{value + 0.0:.{decimals}f}" for value in values]
    digits = 1 + math.floor(math.log10(largest) + 1e-9) - math.floor(math.log10(step) + 1e-9)
    return [
        f"{value + 0.0:.{digits}g}".replace("e+0", "e").replace("e-0", "e-") for value in values
    ]
