"""The forward and the backward pass over a batch (Rumelhart, Hinton and Williams, 1986).

A row of each matrix belongs to one row of the batch. A₀ holds the inputs, and L is the last layer.

    forward     Zₗ = Aₗ₋₁·Wₗ + bₗ          Aₗ = f(Zₗ)
    error       Δ_L = ∂loss/∂Z_L
    backward    ∂Wₗ = Aₗ₋₁ᵀ·Δₗ             ∂bₗ = the sum of the rows of Δₗ
                Δₗ₋₁ = (Δₗ·Wₗᵀ) ⊙ f′(Zₗ₋₁)

The same kernels run in single and in double precision.
"""

import math

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.exponential import exp_of_negative
from ..runtime.compiled.matrices import matmul
from ..runtime.compiled.random import scrambled
from .activations import LEAK
from .structs import (
    LEAKY_RELU,
    RELU,
    SIGMOID,
    SOFTMAX,
    SQUARED,
    TANH,
    Network,
    Rows,
    Workspace,
    layer_of,
    parameters_of,
)


@kernel(allocates=False)
def batch_gradient(
    net: Network,
    theta: Floats,
    data: Rows,
    rows: Ints,
    row_factor: float,
    update: int,
    work: Workspace,
    gradient: Floats,
) -> None:
    """Write the gradient of row_factor · Σ loss. An `update` of −1 has no dropout."""
    inputs = layer_of(work.outputs, net, 0, len(rows))
    for i in range(len(rows)):
        source, copy = data.X[rows[i]], inputs[i]
        for j in range(len(copy)):
            copy[j] = source[j]
    forward(net, theta, rows, update, work)
    output_error(net, data, rows, row_factor, work)
    backward(net, theta, len(rows), work, gradient)


@kernel(inner=True)
def forward(net: Network, theta: Floats, rows: Ints, update: int, work: Workspace) -> None:
    n, last = len(rows), len(net.widths) - 1
    for layer in range(1, last + 1):
        W, b = parameters_of(theta, net, layer)
        A, Z = layer_of(work.outputs, net, layer - 1, n), layer_of(work.outputs, net, layer, n)
        matmul(A, W, Z)
        for i in range(n):
            for j in range(len(b)):
                Z[i, j] += b[j]
        if layer < last:
            start, stop = n * net.first_units[layer], n * net.first_units[layer + 1]
            activate(net.activation, work.outputs[start:stop], work.slopes[start:stop])
            if net.dropout and update >= 0:
                drop_out(net, layer, rows, update, Z, layer_of(work.slopes, net, layer, n))


@kernel(inner=True, fastmath=frozenset({"contract"}))
def activate(activation: int, values: Floats, slopes: Floats) -> None:
    """Replace each z by a = f(z), and keep f′(z) for the backward pass."""
    real = values.dtype.type
    if activation in (RELU, LEAKY_RELU):
        leak = real(0.0 if activation == RELU else LEAK)
        for k in range(len(values)):
            slopes[k] = real(1.0) if values[k] > 0 else leak
            values[k] *= slopes[k]
    elif activation == TANH:
        for k in range(len(values)):
            e = exp_of_negative(-2.0 * abs(values[k]))
            values[k] = math.copysign((1 - e) / (1 + e), values[k])
            slopes[k] = real(1.0) - values[k] * values[k]
    elif activation == SIGMOID:
        for k in range(len(values)):
            e = exp_of_negative(-1.0 * abs(values[k]))
            values[k] = (1.0 if values[k] >= 0 else e) / (1 + e)
            slopes[k] = values[k] * (real(1.0) - values[k])
    else:
        for k in range(len(values)):
            slopes[k] = 1.0


@kernel(inner=True)
def drop_out(net: Network, layer: int, rows: Ints, update: int, A: Floats, slopes: Floats) -> None:
    """Inverted dropout: zero some outputs, and raise the others so that their mean is unchanged.

    Each draw is a hash of its update, row and unit, so it does not depend on how work is divided.
    """
    raised, threshold = 1 / (1 - net.dropout), np.uint64(net.dropout * 2.0**32)
    of_layer = scrambled(scrambled(np.uint64(net.seed + update)) + np.uint64(layer))
    for i in range(len(rows)):
        of_row = scrambled(of_layer + np.uint64(rows[i]))
        for j in range(A.shape[1]):
            is_dropped = scrambled(of_row + np.uint64(j)) >> np.uint64(32) < threshold
            factor = 0.0 if is_dropped else raised
            A[i, j] *= factor
            slopes[i, j] *= factor


@kernel(inner=True)
def output_error(net: Network, data: Rows, rows: Ints, row_factor: float, work: Workspace) -> None:
    """Δ is 2(z − y) for the squared loss, and p − y for cross-entropy."""
    n, last = len(rows), len(net.widths) - 1
    Z, delta = layer_of(work.outputs, net, last, n), layer_of(work.deltas, net, last, n)
    if net.loss == SOFTMAX:
        softmax(Z, work.outputs[n * net.first_units[last] : n * net.first_units[last + 1]])
    for i in range(n):
        y, weight = data.y[rows[i]], row_factor * data.weights[rows[i]]
        if net.loss == SQUARED:
            delta[i, 0] = weight * 2 * (Z[i, 0] - y)
        elif net.loss == SOFTMAX:
            for k in range(Z.shape[1]):
                delta[i, k] = weight * (Z[i, k] - (k == y))
        else:
            delta[i, 0] = weight * (1 / (1 + math.exp(-Z[i, 0])) - y)


@kernel(inner=True, fastmath=frozenset({"contract"}))
def softmax(Z: Floats, cells: Floats) -> None:
    """Replace each row of scores by probabilities. `cells` is Z as one run, which vectorises."""
    for i in range(len(Z)):
        largest = Z[i, 0]
        for k in range(Z.shape[1]):
            largest = max(largest, Z[i, k])
        for k in range(Z.shape[1]):
            Z[i, k] -= largest  # so that exp cannot overflow
    for cell in range(len(cells)):
        cells[cell] = exp_of_negative(np.float64(cells[cell]))
    for i in range(len(Z)):
        total = 0.0
        for k in range(Z.shape[1]):
            total += Z[i, k]
        for k in range(Z.shape[1]):
            Z[i, k] *= 1 / total


@kernel(inner=True)
def backward(net: Network, theta: Floats, n: int, work: Workspace, gradient: Floats) -> None:
    for layer in range(len(net.widths) - 1, 0, -1):
        A, delta = layer_of(work.outputs, net, layer - 1, n), layer_of(work.deltas, net, layer, n)
        dW, db = parameters_of(gradient, net, layer)
        matmul(A.T, delta, dW)
        for j in range(len(db)):
            db[j] = 0.0
        for i in range(n):
            for j in range(len(db)):
                db[j] += delta[i, j]
        if layer > 1:
            W, _ = parameters_of(theta, net, layer)
            below = layer_of(work.deltas, net, layer - 1, n)
            slopes = layer_of(work.slopes, net, layer - 1, n)
            matmul(delta, W.T, below)
            for i in range(n):
                for j in range(below.shape[1]):
                    below[i, j] *= slopes[i, j]
