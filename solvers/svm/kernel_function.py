"""The kernel functions K(x, z)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import number, superscript
from ..core.contract import Problem
from . import kernel_matrix
from .config import SvmConfig
from .kernel_matrix import KernelParameters
from .points import Points, cells_per_point, dense_points, sparse_origin, sparse_points

MAX_KERNEL_VALUE = 1e150
MAX_VARIANCE_RATIO = 100
"""The variance of all cells is taken to be mostly offsets if it is this many times the columns'."""
MAX_CANCELLATION = 1e4
"""‖x‖² + ‖z‖² − 2⟨x, z⟩ multiplies the rounding error of the RBF kernel by about γ‖x‖²."""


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
    def gradient(self, points: Floats, vectors: Floats, weights: Floats) -> Floats:
        """Return Σₛ weights[z, s] · ∂K(z, xₛ)/∂z for each point z."""

    @abstractmethod
    def formula(self) -> list[str]:
        """Write the function with its numbers, for the explanation."""

    def bound(self, points: Floats) -> float:
        """Bound |K(x, z)| over all pairs of rows, by the Cauchy-Schwarz inequality."""
        return float(replace(self, coef0=abs(self.coef0)).diagonal(points).max())

    @property
    def parameters(self) -> KernelParameters:
        return KernelParameters(self.kind, self.gamma, self.coef0, self.degree)

    def points(self, rows: Floats) -> Points:
        """Put rows in the quickest form that is accurate for this kernel."""
        origin = sparse_origin(rows, may_shift=False)
        return dense_points(rows) if origin is None else sparse_points(rows, origin)


class LinearKernel(Kernel):
    kind = kernel_matrix.LINEAR

    def diagonal(self, points: Floats) -> Floats:
        return _squared_norms(points)

    def gradient(self, points: Floats, vectors: Floats, weights: Floats) -> Floats:
        return weights @ vectors

    def formula(self) -> list[str]:
        return ["K(x, z) = ⟨x, z⟩"]


class PolynomialKernel(Kernel):
    kind = kernel_matrix.POLY
    overflow_remedy = "Set features.scale to standard, or lower model.gamma or model.degree."

    def diagonal(self, points: Floats) -> Floats:
        return (self.coef0 + self.gamma * _squared_norms(points)) ** self.degree

    def gradient(self, points: Floats, vectors: Floats, weights: Floats) -> Floats:
        lower_power = (self.coef0 + self.gamma * (points @ vectors.T)) ** (self.degree - 1)
        return self.degree * self.gamma * ((weights * lower_power) @ vectors)

    def formula(self) -> list[str]:
        base = f"{number(self.coef0)} + {number(self.gamma)}·⟨x, z⟩"
        return [f"K(x, z) = ({base}){superscript(self.degree)}"]


class RbfKernel(Kernel):
    kind = kernel_matrix.RBF

    def diagonal(self, points: Floats) -> Floats:
        return np.ones(len(points))

    def gradient(self, points: Floats, vectors: Floats, weights: Floats) -> Floats:
        z, x = points - vectors[0], vectors - vectors[0]  # an offset would cancel in the distances
        squared = _squared_norms(z)[:, None] + _squared_norms(x) - 2 * (z @ x.T)
        weighted = weights * np.exp(-self.gamma * np.maximum(squared, 0))
        gradient: Floats = 2 * self.gamma * (weighted @ x - weighted.sum(axis=1)[:, None] * z)
        return gradient

    def bound(self, points: Floats) -> float:
        return 1.0

    def points(self, rows: Floats) -> Points:
        if (origin := sparse_origin(rows, may_shift=True)) is not None:
            points = sparse_points(rows, origin)
            if float(points.squared_norms.max()) <= min(MAX_CANCELLATION / self.gamma, 1e300):
                return points
        return dense_points(rows)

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
    if config.kernel == "linear":
        gamma = 1.0  # it has no effect
    else:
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


def kernel_operations(points: Points) -> float:
    """Estimate the work of one K(x, z), allowing for its exponential and for vectorisation."""
    return (cells_per_point(points) + 20) / 12


def _squared_norms(points: Floats) -> Floats:
    norms: Floats = np.einsum("ij,ij->i", points, points)
    return norms
