"""Random starting weights, sized so that a signal neither fades nor grows from layer to layer."""

import numpy as np

from ..common.data import Floats
from .activations import ACTIVATIONS
from .architecture import Architecture


def random_weights(shape: Architecture, random: np.random.Generator, method: str) -> Floats:
    """Draw θ uniformly, with the variance of He and others (2015), or of Glorot and Bengio (2010).

    The hidden biases are drawn like the weights, so that the units' boundaries do not all pass
    through the origin.
    """
    is_rectifier = ACTIVATIONS[shape.activation].is_rectifier
    theta = random.uniform(-1, 1, shape.size)
    layers = shape.split(theta)
    for index, (weights, biases) in enumerate(layers):
        fan_in, fan_out = weights.shape
        is_hidden = index < len(shape.hidden)
        # He's factor of 2 makes up for a rectifier below. In the first and the last layer it would
        # only start from a rougher function, which generalises less well.
        suits_he = is_rectifier and is_hidden and index > 0
        uses_he = method == "he" or (method != "glorot" and suits_he)
        variance = 2 / fan_in if uses_he else 2 / (fan_in + fan_out)
        bound = np.sqrt(3 * variance)  # the variance of U(−r, r) is r²/3
        weights *= bound
        biases *= bound * is_hidden
    return theta
