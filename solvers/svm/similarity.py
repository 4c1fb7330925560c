"""The kernel function of a run, with γ settled."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..common.errors import InputError
from ..common.parameters import Section
from . import KERNELS
from .gram import TILE, Formula, add_expansions

LARGEST_VALUE = 1e150


@dataclass(frozen=True)
class Kernel:
    name: str
    gamma: float
    coef0: float
    degree: int

    @classmethod
    def of(cls, model: Section, gamma: float) -> Self:
        return cls(model["kernel"], gamma, model["coef0"], model["degree"])

    @classmethod
    def for_rows(cls, model: Section, design: Floats) -> Self:
        with np.errstate(all="ignore"):
            gamma = model["gamma"]
            if gamma == "scale":
                variance = design.var()
                gamma = float(1 / (design.shape[1] * variance)) if variance else 1.0
            kernel = cls.of(model, gamma)
            # By Cauchy and Schwarz, no K(x, z) is larger than the largest of these.
            bounds = cls(kernel.name, gamma, abs(kernel.coef0), kernel.degree).diagonal(design)
        if not (0 < gamma < np.inf and bounds.max() < LARGEST_VALUE):
            also = ", or lower model.gamma or model.degree" if kernel.name == "poly" else ""
            raise InputError(
                f"The {kernel.name} kernel overflows on this data. "
                f"Set features.scale to standard{also}."
            )
        return kernel

    @property
    def formula(self) -> Formula:
        return KERNELS.index(self.name), self.gamma, self.coef0, self.degree

    def diagonal(self, points: Floats) -> Floats:
        """K(x, x) for each row."""
        if self.name == "rbf":
            return np.ones(len(points))
        squares: Floats = np.einsum("ij,ij->i", points, points)
        if self.name == "linear":
            return squares
        return (self.coef0 + self.gamma * squares) ** self.degree

    def expand(
        self, vectors: Floats, multipliers: Floats, machines: Ints, count: int, points: Floats
    ) -> Floats:
        """Σ β·K(vector, point), as `count` machines by points."""
        formula, tiles = self.formula, []
        for start in range(0, len(points), TILE):
            columns = kernel_ready(points[start : start + TILE].T)
            likeness, sums = np.empty(columns.shape[1]), np.zeros((count, columns.shape[1]))
            add_expansions(formula, vectors, multipliers, machines, columns, likeness, sums)
            tiles.append(sums)
        return np.concatenate(tiles, axis=1)
