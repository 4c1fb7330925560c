"""The kernel functions K(x, z), and sums of them over support vectors."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..common.errors import InputError
from ..common.formatting import number, superscript
from ..core.contract import Problem
from ..runtime.pausing import checkpoint, slice_length
from . import kernel_matrix
from .config import SvmConfig
from .kernel_matrix import KernelParameters, add_expansions

MAX_KERNEL_VALUE = 1e150
MAX_VARIANCE_RATIO = 100
"""The variance of all cells is taken to be mostly offsets if it is this many times the columns'."""
TILE_ROWS = 256  # rows evaluated together: they stay in the fastest cache while the vectors pass


@dataclass(frozen=True)
class Kernel(ABC):
    gamma: float
    coef0: float
    degree: int

    kind: ClassVar[int]
    overflow_remedy: ClassVar[str] = "Set features.scale to standard."

    @abstractmethod
    def diagonal(self, points: Floats) -> Floats:
        """Return K(x, x) for each row."""

    @abstractmethod
    def formula(self) -> list[str]:
        """Write the function with its numbers, for the explanation."""

    def bound(self, points: Floats) -> float:
        """Bound |K(x, z)| over all pairs of rows, by the Cauchy-Schwarz inequality."""
        return float(replace(self, coef0=abs(self.coef0)).diagonal(points).max())

    @property
    def parameters(self) -> KernelParameters:
        return KernelParameters(self.kind, self.gamma, self.coef0, self.degree)

    def expand(self, vectors: Floats, multipliers: Floats, points: Floats) -> Floats:
        """Return Σ β·K(vector, point) for each point, given one multiplier for each vector."""
        machines = np.zeros((len(vectors), 1), np.int64)
        sums: Floats = self.expand_each(vectors, multipliers[:, None], machines, 1, points)[0]
        return sums

    def expand_each(
        self, vectors: Floats, multipliers: Floats, machines: Ints, n_machines: int, points: Floats
    ) -> Floats:
        """Return Σ β·K(vector, point) as machines by points; `machines` assigns each β."""
        parameters, tiles = self.parameters, []
        length = slice_length(TILE_ROWS * kernel_operations(points.shape[1]))
        parts = [  # short calls let Ctrl-C in
            (vectors[s : s + length], multipliers[s : s + length], machines[s : s + length])
            for s in range(0, len(vectors), length)
        ]
        for start in range(0, len(points), TILE_ROWS):
            columns = kernel_ready(points[start : start + TILE_ROWS].T)
            scratch, sums = np.empty(columns.shape[1]), np.zeros((n_machines, columns.shape[1]))
            for part in parts:
                checkpoint()
                add_expansions(parameters, *part, columns, scratch, sums)
            tiles.append(sums)
        return np.concatenate(tiles, axis=1)


class LinearKernel(Kernel):
    kind = kernel_matrix.LINEAR

    def diagonal(self, points: Floats) -> Floats:
        return _squared_norms(points)

    def formula(self) -> list[str]:
        return ["K(x, z) = ⟨x, z⟩"]


class PolynomialKernel(Kernel):
    kind = kernel_matrix.POLY
    overflow_remedy = "Set features.scale to standard, or lower model.gamma or model.degree."

    def diagonal(self, points: Floats) -> Floats:
        return (self.coef0 + self.gamma * _squared_norms(points)) ** self.degree

    def formula(self) -> list[str]:
        base = f"{number(self.coef0)} + {number(self.gamma)}·⟨x, z⟩"
        return [f"K(x, z) = ({base}){superscript(self.degree)}"]


class RbfKernel(Kernel):
    kind = kernel_matrix.RBF

    def diagonal(self, points: Floats) -> Floats:
        return np.ones(len(points))

    def bound(self, points: Floats) -> float:
        return 1.0

    def formula(self) -> list[str]:
        return [
            f"K(x, z) = exp(−γ‖x − z‖²),  γ = {number(self.gamma)}",
            f"As a Gaussian of width σ: γ = 1/(2σ²), so σ = {number((2 * self.gamma) ** -0.5)}",
        ]


_KERNELS: dict[str, type[Kernel]] = {
    "linear": LinearKernel,
    "poly": PolynomialKernel,
    "rbf": RbfKernel,
}


def make_kernel(config: SvmConfig, gamma: float) -> Kernel:
    return _KERNELS[config.kernel](gamma, config.coef0, config.degree)


def fit_kernel(config: SvmConfig, problem: Problem) -> Kernel:
    """Make the kernel for these training rows, or refuse them if it would overflow."""
    gamma = scale_gamma(config, problem) if config.gamma == "scale" else config.gamma
    kernel = make_kernel(config, gamma)
    if not (0 < kernel.gamma < np.inf and kernel.bound(problem.design) < MAX_KERNEL_VALUE):
        raise InputError(
            f"The {config.kernel} kernel overflows on this data. {kernel.overflow_remedy}"
        )
    return kernel


def scale_gamma(config: SvmConfig, problem: Problem) -> float:
    """Return 1/(features · variance), with each row counted by its frequency.

    The variance is that of all cells, as in scikit-learn. But distances ignore offsets, so a column
    far from the others would flatten the RBF kernel. Then it is the columns' mean variance.
    """
    design, frequency = problem.design, problem.frequency
    n_samples, n_features = design.shape
    origin = design[0 if frequency is None else frequency.argmax()]
    deviations = design - origin  # so that a constant has no variance
    if not deviations.any():
        return 1.0
    weights = np.ones(n_samples) if frequency is None else frequency
    weights = weights / weights.sum()
    means = np.einsum("i,ij->j", weights, deviations)
    deviations -= means
    within = np.einsum("i,i", weights, _squared_norms(deviations)) / n_features
    offsets = origin - origin[0] + means
    offsets -= offsets.sum() / n_features
    variance = within + offsets @ offsets / n_features
    if config.kernel == "rbf" and variance > MAX_VARIANCE_RATIO * within:
        variance = within
    return float(1 / (n_features * variance))


def kernel_operations(n_features: int) -> float:
    """Estimate the work of one K(x, z), allowing for its exponential and for vectorisation."""
    return (n_features + 12) / 8


def rows_per_block(vectors: Floats, max_tiles: int) -> int:
    """Choose how many points to give a thread at once, so that Ctrl-C never waits long."""
    n_tiles = slice_length(TILE_ROWS * len(vectors) * kernel_operations(vectors.shape[1]))
    return TILE_ROWS * max(1, min(n_tiles, max_tiles))


def _squared_norms(points: Floats) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", points, points)
    return norms
