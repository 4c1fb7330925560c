"""The weights whose penalty equals the optimum's. A contour of the loss touches it there."""

from dataclasses import dataclass

import numpy as np

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import BatchObjective

from .objective_slice import ObjectiveSlice

MAX_REACH = 4  # times the ball's radius: a minimum further away is left off the plot


def penalty_name(has_l1: bool, has_l2: bool) -> str:
    return "L1 + L2" if has_l1 and has_l2 else "L1" if has_l1 else "L2"


def ball_outline(l1: Floats, l2: Floats, level: float) -> Floats:
    """Return the x and y of the closed curve on which Σ l1·|w| + l2·w² equals a level."""
    angles = np.linspace(0, 2 * np.pi, 121)  # a multiple of 4 parts, so that each corner is a point
    directions = np.array([np.cos(angles), np.sin(angles)])
    linear, quadratic = l1 @ np.abs(directions), l2 @ directions**2
    radii = 2 * level / (linear + np.sqrt(linear**2 + 4 * quadratic * level))
    outline: Floats = directions * radii
    return outline


@dataclass(frozen=True, eq=False)
class PenaltyBall:
    slice: ObjectiveSlice
    l1: Floats
    l2: Floats

    @property
    def name(self) -> str:
        return f"{penalty_name(bool(self.l1.any()), bool(self.l2.any()))} ball"

    def penalty(self, points: Floats) -> Floats:
        """Evaluate the two weights' penalty at points whose rows are x and y."""
        return self.l1 @ np.abs(points) + self.l2 @ points**2

    def loss(self, x: Floats, y: Floats) -> Floats:
        """Evaluate the objective without the two weights' penalty."""
        return self.slice.values(x, y) - self.penalty(np.array([x, y]))

    def outline(self) -> Floats:
        optimum = self.slice.landscape.centre[self.slice.pair]
        return ball_outline(self.l1, self.l2, float(self.penalty(optimum)))

    def unpenalised_minimum(self) -> Floats | None:
        """Find the minimum of `loss` on finer and finer grids, or None if it is far off."""
        best = start = self.slice.landscape.centre[self.slice.pair]
        reach = half = MAX_REACH * float(np.abs(self.outline()).max())
        offsets = np.array([axis.ravel() for axis in np.mgrid[-1:1:9j, -1:1:9j]])
        for _ in range(40):
            points = best[:, None] + half * offsets
            index = int(np.argmin(self.loss(*points)))
            best = points[:, index]
            half /= 1 if np.abs(offsets[:, index]).max() == 1 else 2  # at an edge it may lie beyond
            if np.abs(best - start).max() > reach or half < 1e-4 * reach:
                break
        return best if np.abs(best - start).max() <= reach else None


def ball_of(slice_: ObjectiveSlice) -> PenaltyBall | None:
    """Return the ball, if both weights are penalised and the optimum has not shrunk to nothing."""
    l1, l2 = (part[slice_.pair] for part in slice_.objective.penalties())
    optimum = slice_.landscape.optimum
    if optimum is None or not isinstance(slice_.objective, BatchObjective):
        return None
    return PenaltyBall(slice_, l1, l2) if (l1 + l2).all() and optimum[slice_.pair].any() else None
