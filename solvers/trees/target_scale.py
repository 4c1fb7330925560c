"""An exact change of origin and unit, after which a regression target's sums keep their digits."""

import math
from dataclasses import dataclass
from typing import Self

from ..common.data import Floats
from .kernels.statistics import SUMS, WEIGHT
from .kernels.structs import Records

MAX_EXPONENT = 64
"""A range from 2⁻⁶⁴ to 2⁶⁴ keeps its unit: its weighted sums can be squared as they are."""


@dataclass(frozen=True)
class TargetScale:
    """Trees grow on (y − origin) / unit. For most targets that is y itself."""

    origin: float = 0.0
    unit: float = 1.0

    @classmethod
    def of(cls, y: Floats) -> Self:
        low, high = float(y.min()), float(y.max())
        nearest = min(low, high, key=abs)
        # Numbers within a factor of 2 subtract exactly (Sterbenz's lemma). Others need no shift.
        origin = nearest if high - low <= abs(nearest) else 0.0
        exponent = math.frexp(high - low)[1]
        return cls(origin, 1.0 if abs(exponent) <= MAX_EXPONENT else math.ldexp(1.0, exponent))

    @property
    def is_identity(self) -> bool:
        return self.origin == 0 and self.unit == 1

    def apply(self, y: Floats) -> Floats:
        return y if self.is_identity else (y - self.origin) / self.unit

    def undo(self, nodes: Records, stats: Floats) -> None:
        """Put a tree's nodes and stats in the target's own units, in place."""
        if self.unit != 1:
            nodes["value"] *= self.unit
            stats[:, SUMS] *= self.unit
            for field in ("impurity", "gain"):
                nodes[field] = nodes[field] * self.unit * self.unit
        if self.origin:
            nodes["value"] += self.origin
            stats[:, SUMS] += self.origin * stats[:, WEIGHT]
