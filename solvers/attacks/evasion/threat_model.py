"""What an evasion attack may do to a row. A perturbation δ counts in the units of ε."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ...common.data import Floats, Ints
from ...common.errors import InputError
from ...common.norms import lengths, project
from ..config import EvasionConfig
from ..features import FeatureSummary


@dataclass(frozen=True, eq=False)
class ThreatModel:
    norm: float
    unit: Floats
    """For each column, what a δ of 1 adds to it. It is 0 for one that cannot change."""
    low: Floats
    high: Floats

    @classmethod
    def of(cls, config: EvasionConfig, features: FeatureSummary, *, image: bool) -> Self:
        unit = np.where(features.is_numeric, features.deviation if config.units == "sd" else 1.0, 0)
        if not unit.any():
            raise InputError(
                "Evasion moves numbers and changes no category, and no feature here is a number "
                "that varies. Choose data with a numeric feature."
            )
        if config.bounds == "range" or (image and config.bounds == "auto"):
            return cls(float(config.norm), unit, features.low, features.high)
        unbounded = np.full(len(unit), np.inf)
        return cls(float(config.norm), unit, -unbounded, unbounded)

    def around(self, X: Floats, y: Floats) -> "Inputs":
        """A missing cell stays missing, and one that is beyond a bound goes no further."""
        can_change = (self.unit > 0) & ~np.isnan(X)
        unit = np.where(self.unit > 0, self.unit, 1)
        lowest = np.where(can_change, np.minimum(self.low - X, 0) / unit, 0)
        highest = np.where(can_change, np.maximum(self.high - X, 0) / unit, 0)
        return Inputs(self, X, y, lowest, highest)


class Inputs(NamedTuple):
    """Rows under attack, each with the class that it should lose and the limits of its δ."""

    threat: ThreatModel
    X: Floats
    y: Floats
    lowest: Floats
    highest: Floats

    def take(self, rows: Ints) -> "Inputs":
        return Inputs(self.threat, *(array[rows] for array in self[1:]))

    def perturbed(self, deltas: Floats) -> Floats:
        moved = self.X + deltas * self.threat.unit
        # Rounding must not carry a cell past its bound.
        np.maximum(moved, np.minimum(self.threat.low, self.X), out=moved)
        return np.minimum(moved, np.maximum(self.threat.high, self.X), out=moved)

    def room(self, direction: Floats, deltas: Floats | float = 0.0) -> Floats:
        """How much further each entry of δ may go, on the side of this direction."""
        return np.abs(np.where(direction > 0, self.highest, self.lowest) - deltas)

    def allowed(self, deltas: Floats, radius: Floats | float) -> Floats:
        """Bring δ within the bounds, and then within the ball, which keeps it in the bounds."""
        return project(np.clip(deltas, self.lowest, self.highest), radius, self.threat.norm)

    def toward(self, others: Floats) -> Floats:
        """The δ that takes each row as near to another as the bounds allow."""
        unit = np.where(self.threat.unit > 0, self.threat.unit, 1)
        return np.clip(np.nan_to_num(others - self.X) / unit, self.lowest, self.highest)


class Perturbations(NamedTuple):
    """The smallest δ that has been found to change each row's class."""

    deltas: Floats
    distances: Floats
    """The norm of each δ. It is infinite if none has been found, and that δ is then 0."""

    @classmethod
    def none(cls, inputs: Inputs) -> "Perturbations":
        return cls(np.zeros_like(inputs.X), np.full(len(inputs.X), np.inf))

    def keep(self, rows: Ints, deltas: Floats, distances: Floats) -> None:
        """Keep those of these perturbations that are smaller than their rows have."""
        is_nearer = distances < self.distances[rows]
        self.deltas[rows[is_nearer]] = deltas[is_nearer]
        self.distances[rows[is_nearer]] = distances[is_nearer]

    def keep_within(self, rows: Ints, deltas: Floats, radius: Floats, norm: float) -> None:
        """Keep perturbations that were projected on a ball. Rounding may leave one just outside."""
        self.keep(rows, deltas, np.minimum(lengths(deltas, norm), radius))
