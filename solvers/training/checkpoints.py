"""A network's weights at some steps of its run, in bounded memory."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats

MAX_NUMBERS = 4_000_000  # 16 MB, unless the fewest checkpoints take more
MIN_CHECKPOINTS, MAX_CHECKPOINTS = 4, 200


@dataclass(frozen=True, eq=False)
class Checkpoint:
    step: int
    thetas: NDArray[np.float32]
    """A row for each of the optimizer's starts."""
    objectives: Floats
    """One for each start."""

    @property
    def leader(self) -> int:
        """The start with the lowest objective."""
        return int(np.where(np.isnan(self.objectives), np.inf, self.objectives).argmin())


def starts_of(stepper: Any) -> list[Any]:
    """The optimizer of each start."""
    of_each = getattr(stepper, "optimizer_of_each_start", None)
    return list(of_each()) if of_each else [stepper]


@np.errstate(over="ignore")
def add_checkpoint(checkpoints: list[Checkpoint], stepper: Any) -> None:
    """Keep the optimizer's θ. In a full list it replaces one between the first and the last."""
    starts = starts_of(stepper)
    thetas = np.array([start.position() for start in starts], np.float32)
    if checkpoints and checkpoints[0].thetas.shape != thetas.shape:  # a start proved unusable
        checkpoints.clear()
    checkpoints.append(Checkpoint(stepper.steps, thetas, np.array([s.objective() for s in starts])))
    if len(checkpoints) > min(max(MAX_NUMBERS // thetas.size, MIN_CHECKPOINTS), MAX_CHECKPOINTS):
        # The first steps move furthest, so the gaps are kept even in the step's square root.
        times = np.sqrt([each.step for each in checkpoints])
        del checkpoints[1 + int((times[2:] - times[:-2]).argmin())]
