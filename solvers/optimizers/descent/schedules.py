"""The schedules: the learning rate after t updates."""

from dataclasses import dataclass
from typing import ClassVar


@dataclass(frozen=True)
class Schedule:
    """The rate stays constant, unless a subclass overrides `at`."""

    rate: float
    decay_steps: float

    formula: ClassVar[str] = "η = {rate}, constant"
    max_multiplier: ClassVar[float] = 1.0
    """The largest automatic rate, in units of 1/L, that its decay can make up for."""

    def at(self, t: int) -> float:
        return self.rate


class Inverse(Schedule):
    formula = "η = {rate} / (1 + t/{decay_steps}) after t updates"
    max_multiplier = 4.0

    def at(self, t: int) -> float:
        return self.rate / (1 + t / self.decay_steps)


class Exponential(Schedule):
    formula = "η = {rate} · 0.1^(t/{decay_steps}) after t updates"
    max_multiplier = float("inf")

    def at(self, t: int) -> float:
        return float(self.rate * 0.1 ** (t / self.decay_steps))


class LineSearch(Schedule):
    formula = "η starts at {rate}; it doubles, then halves until J falls enough"


SCHEDULES: dict[str, type[Schedule]] = {
    "constant": Schedule,
    "inverse": Inverse,
    "exponential": Exponential,
    "line-search": LineSearch,
}
