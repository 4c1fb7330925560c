"""The warm start along a regularization path: the Gram matrix and the last solutions."""

from dataclasses import dataclass

import numpy as np

from ...common.data import Floats
from ...core.contract import Problem
from ..gram import Gram

MAX_EXTRAPOLATION = 2.0  # times the last step along the path


@dataclass(frozen=True, eq=False)
class WarmStartCache:
    rows: tuple[Floats, Floats, Floats | None]
    """The design, the target and the weights that the Gram matrix was made from."""
    has_intercept: bool
    gram: Gram
    path: tuple[tuple[float, Floats], ...]
    """The L1 strength and θ of the last one or two fits."""

    def suits(self, problem: Problem, has_intercept: bool) -> bool:
        same = (a is b for a, b in zip(self.rows, rows_of(problem), strict=True))
        return all(same) and has_intercept == self.has_intercept

    def extrapolate_path(self, l1: float) -> Floats | None:
        """Extrapolate the weights, which are linear in α until the active set changes."""
        if len(self.path) < 2:
            return None
        (earlier_l1, earlier), (last_l1, last) = self.path
        ratio = (l1 - last_l1) / (last_l1 - earlier_l1) if last_l1 != earlier_l1 else 0.0
        if not 0 < ratio <= MAX_EXTRAPOLATION:
            return None
        ahead = last + ratio * (last - earlier)
        return np.where(ahead * last > 0, ahead, 0.0)


def rows_of(problem: Problem) -> tuple[Floats, Floats, Floats | None]:
    return problem.design, problem.y, problem.sample_weight
