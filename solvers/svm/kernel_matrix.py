"""Rows of the kernel matrix, compiled: one point against many, so that the loops vectorise."""

from typing import NamedTuple

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.exponential import decay

LINEAR, POLY, RBF = 0, 1, 2
_FUSED = frozenset({"contract"})  # no reordering, so a row's value is the same in any position


class KernelParameters(NamedTuple):
    kind: int
    gamma: float
    coef0: float
    degree: int


@kernel(fastmath=_FUSED, allocates=False)
def kernel_row(parameters: KernelParameters, point: Floats, columns: Floats, out: Floats) -> None:
    """Set out[t] = K(point, xₜ), where `columns` is features by rows."""
    if parameters.kind == RBF:
        _squared_distances(point, columns, out)
        decay(out, parameters.gamma)
    else:
        _dot_products(point, columns, out)
        if parameters.kind == POLY:
            _raise_to_degree(parameters, out)


@kernel(inline=True)
def _squared_distances(point: Floats, columns: Floats, out: Floats) -> None:
    """Sum squared differences, since ‖x‖² − 2⟨x, z⟩ + ‖z‖² loses digits by cancellation."""
    n_features, n_samples = columns.shape
    for t in range(n_samples):
        out[t] = 0.0
    for f in range(n_features // 4):  # four features per pass save loads and stores of `out`
        a, b, c, d = point[4 * f], point[4 * f + 1], point[4 * f + 2], point[4 * f + 3]
        for t in range(n_samples):
            p, q = columns[4 * f, t] - a, columns[4 * f + 1, t] - b
            r, s = columns[4 * f + 2, t] - c, columns[4 * f + 3, t] - d
            out[t] = out[t] + p * p + q * q + r * r + s * s
    for f in range(n_features - n_features % 4, n_features):
        a = point[f]
        for t in range(n_samples):
            p = columns[f, t] - a
            out[t] += p * p


@kernel(inline=True)
def _dot_products(point: Floats, columns: Floats, out: Floats) -> None:
    n_features, n_samples = columns.shape
    for t in range(n_samples):
        out[t] = 0.0
    for f in range(n_features):
        a = point[f]
        for t in range(n_samples):
            out[t] += a * columns[f, t]


@kernel(inline=True)
def _raise_to_degree(parameters: KernelParameters, values: Floats) -> None:
    """Replace each v by (coef0 + γv)^degree, by repeated squaring."""
    for t in range(len(values)):
        base = parameters.coef0 + parameters.gamma * values[t]
        power = 1.0
        for bit in range(6):  # the degree is below 2⁶, and a fixed count vectorises
            power = power * base if parameters.degree >> bit & 1 else power
            base *= base
        values[t] = power


@kernel(fastmath=_FUSED, allocates=False)
def add_expansions(
    parameters: KernelParameters,
    vectors: Floats,
    multipliers: Floats,
    machines: Ints,
    columns: Floats,
    scratch: Floats,
    sums: Floats,
) -> None:
    """Add multipliers[s, k] · K(vectors[s], xₜ) to sums[machines[s, k], t], for all s, k and t."""
    for s in range(len(vectors)):
        kernel_row(parameters, vectors[s], columns, scratch)
        for k in range(multipliers.shape[1]):
            beta, machine = multipliers[s, k], np.uint64(machines[s, k])
            if beta != 0:
                for t in range(len(scratch)):
                    sums[machine, t] += beta * scratch[t]
