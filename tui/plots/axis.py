"""An axis: its limits, its scale and its name."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from fitscope.solvers.common.data import Floats, Ints

MAX_MAGNITUDE = 1e300  # limits stay within this, so that their difference is finite

Tick = tuple[float, str]
"""A position, in the units of an axis's limits, and its label."""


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
    dates: bool = False
    """Values are days, as in a table's column of dates."""
    ticks: tuple[Tick, ...] = ()
    """A chart chooses these for its size."""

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
        return 10.0 ** np.minimum(position, 308) if self.log else position


def spanning(
    name: str,
    *series: ArrayLike,
    log: bool = False,
    pad: float = 0.0,
    whole: bool = False,
    dates: bool = False,
) -> Axis:
    """Make an axis that holds every finite value, with `pad` of its length at each end."""
    values = np.concatenate([np.ravel(np.asarray(s, dtype=np.float64)) for s in (*series, ())])
    values = values[np.isfinite(values)]
    if log:
        values = np.log10(values[values > 0])
    limit = 300 if log else MAX_MAGNITUDE
    low, high = np.clip([values.min(), values.max()], -limit, limit) if len(values) else (0, 1)
    if high - low <= max(1e-14 * max(abs(low), abs(high)), 1 / MAX_MAGNITUDE):
        margin = 0.5 if log or abs(low) < (1e7 if dates else 1 / MAX_MAGNITUDE) else abs(low) / 10
    else:
        margin = pad * (high - low)
    low, high = max(low - margin, -1.02 * limit), min(high + margin, 1.02 * limit)
    return Axis(float(low), float(high), name, log, whole, dates=dates)


def of_categories(name: str, labels: tuple[str, ...]) -> Axis:
    """Make an axis with a labelled position for each category."""
    return Axis(-0.5, len(labels) - 0.5, name, labels=labels)


def to_cells(fractions: Floats, n_cells: int) -> Ints:
    """Convert fractions of an axis to cells. 0 and 1 are the centres of the first and the last."""
    return np.floor(fractions * (n_cells - 1) + 0.5).astype(np.int64)
