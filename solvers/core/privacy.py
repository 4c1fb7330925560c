"""The privacy budget that a differentially private optimizer has spent."""

import math
from dataclasses import dataclass
from typing import Protocol

from ..common.formatting import count, number


@dataclass(frozen=True)
class Privacy:
    """Adding or removing a training row changes the chance of any fit by at most e^ε, plus δ."""

    epsilon: float
    """Infinite if there is no noise."""
    delta: float
    noise: float
    sampling_rate: float
    updates: int
    not_covered: tuple[str, ...]
    """What may give the rows away outside the budget."""

    def describe(self) -> str:
        if not math.isfinite(self.epsilon):
            return "Without noise this model has no privacy guarantee. Raise optimizer.noise."
        return (
            f"ε = {number(self.epsilon, 3)} at δ = {number(self.delta)}, after "
            f"{count(self.updates, 'update')} with sampling rate {number(self.sampling_rate, 3)} "
            f"and noise {number(self.noise)}."
        )

    def caveat(self) -> str:
        if not (math.isfinite(self.epsilon) and self.not_covered):
            return ""
        return f"ε does not cover: {'; '.join(self.not_covered)}."


class SpendsPrivacy(Protocol):
    def privacy(self) -> Privacy:
        """The budget of every update so far."""
