"""The records that the kernels take, and views of their flat arrays as matrices."""

from itertools import accumulate
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel
from ..runtime.compiled.matrices import as_matrix
from .architecture import Architecture

RELU, LEAKY_RELU, TANH, SIGMOID, LINEAR = range(5)
ACTIVATION_CODES = {
    "relu": RELU,
    "leaky-relu": LEAKY_RELU,
    "tanh": TANH,
    "sigmoid": SIGMOID,
    "linear": LINEAR,
}
SQUARED, LOGISTIC, SOFTMAX = range(3)


class Network(NamedTuple):
    widths: Ints
    starts: Ints
    """Where each layer begins in θ."""
    first_units: Ints
    """How many units come before each layer, counting the inputs."""
    activation: int
    loss: int
    dropout: float
    seed: int

    @classmethod
    def of(cls, shape: Architecture, dropout: float, seed: int) -> Self:
        first_units = tuple(accumulate(shape.widths, initial=0))
        widths, starts, firsts = map(np.array, (shape.widths, shape.starts, first_units))
        loss = {0: SQUARED, 2: LOGISTIC}.get(shape.n_classes, SOFTMAX)
        key = int(np.random.default_rng(seed).integers(2**62))
        return cls(widths, starts, firsts, ACTIVATION_CODES[shape.activation], loss, dropout, key)


class Rows(NamedTuple):
    X: Floats
    y: Floats
    weights: Floats


class Workspace(NamedTuple):
    """Each array holds a matrix of rows by units for one layer after another."""

    outputs: Floats
    """A, and Z for the last layer."""
    slopes: Floats
    """f′(Z)."""
    deltas: Floats
    """Δ, the gradient of the loss with respect to Z."""

    @classmethod
    def empty(cls, net: Network, n_rows: int, precision: DTypeLike) -> Self:
        return cls(*np.empty((3, n_rows * net.first_units[-1]), precision))


@kernel(inline=True)
def layer_of(array: Floats, net: Network, layer: int, n_rows: int) -> Floats:
    start, stop = n_rows * net.first_units[layer], n_rows * net.first_units[layer + 1]
    matrix: Floats = as_matrix(array[start:stop], n_rows, net.widths[layer])
    return matrix


@kernel(inline=True)
def parameters_of(theta: Floats, net: Network, layer: int) -> tuple[Floats, Floats]:
    """The weights into a layer, as inputs by units, and its biases."""
    start, stop, width = net.starts[layer - 1], net.starts[layer], net.widths[layer]
    weights = as_matrix(theta[start + width : stop], net.widths[layer - 1], width)
    return weights, theta[start : start + width]
