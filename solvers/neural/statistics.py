"""What each layer does on some rows: the size of its gradient, and its dead or saturated units."""

from collections.abc import Sequence

import numpy as np

from ..common.data import Floats
from ..core.capabilities import Layer, LayerStatistics
from ..evaluation.losses import sigmoid, softmax
from .activations import ACTIVATIONS

SATURATED_SLOPE = 0.05  # of the activation's steepest
SATURATED_ROWS = 0.9


@np.errstate(all="ignore")
def deltas(layers: Sequence[Layer], outputs: Sequence[Floats], y: Floats) -> list[Floats]:
    """For each layer, δ = ∂loss/∂z of each row's own loss, as rows by units."""
    scores, y = outputs[-1], y[:, None]
    if layers[-1].activation == "softmax":
        last = softmax(scores.T).T - (y == np.arange(scores.shape[1]))
    else:
        last = sigmoid(scores) - y if layers[-1].activation == "sigmoid" else 2 * (scores - y)
    return backpropagate(layers, outputs, last)


def backpropagate(layers: Sequence[Layer], outputs: Sequence[Floats], last: Floats) -> list[Floats]:
    """Every layer's δ, from the last one's: δₗ = (δₗ₊₁ Wₗ₊₁ᵀ) ⊙ f′(zₗ)."""
    found = [last]
    for index in range(len(layers) - 1, 0, -1):
        slopes = ACTIVATIONS[layers[index - 1].activation].slope(outputs[index])
        found.append(found[-1] @ layers[index].weights.T * slopes)
    return found[::-1]


@np.errstate(all="ignore")
def layer_statistics(
    layers: Sequence[Layer], outputs: Sequence[Floats], y: Floats
) -> list[LayerStatistics]:
    found = []
    for index, (layer, delta) in enumerate(zip(layers, deltas(layers, outputs, y), strict=True)):
        below, own = outputs[index], outputs[index + 1]
        # One row's gradient is the outer product of (1, its inputs) and δ.
        squares = (1 + np.vecdot(below, below)) * np.vecdot(delta, delta)
        dead = saturated = np.zeros(own.shape[1], bool)
        if index < len(layers) - 1:
            activation = ACTIVATIONS[layer.activation]
            slopes = activation.slope(own)
            if activation.bounds:
                steepest = activation.slope(np.array(sum(activation.bounds) / 2))
                saturated = (slopes < SATURATED_SLOPE * steepest).mean(axis=0) >= SATURATED_ROWS
            else:
                dead = np.count_nonzero(slopes, axis=0) == 0
        found.append(LayerStatistics(float(np.sqrt(squares.mean())), dead, saturated))
    return found
