"""When to stop on a singular objective, whose Hessian cannot tell how far a minimum is."""

import math
from dataclasses import dataclass

QUIET_CHECKS = 2


@dataclass(frozen=True)
class Plateau:
    """The lowest objective so far, and for how many checks in a row it has hardly fallen."""

    lowest: float = math.inf
    n_quiet: int = 0

    def after(self, value: float, negligible: float) -> "Plateau":
        is_quiet = not self.lowest - value > negligible
        return Plateau(min(self.lowest, value), self.n_quiet + 1 if is_quiet else 0)

    @property
    def is_reached(self) -> bool:
        return self.n_quiet >= QUIET_CHECKS
