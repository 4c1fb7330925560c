"""The activation functions of the hidden units."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..evaluation.losses import sigmoid

LEAK = 0.01


class Activation(NamedTuple):
    formula: str
    slope_formula: str
    apply: Callable[[Floats], Floats]
    """a = f(z). It may overwrite z."""
    slope: Callable[[Floats], Floats]
    """f′(z), from the output a."""
    bounds: tuple[float, float] | None = None
    """The outputs that it approaches as it saturates."""
    is_rectifier: bool = False
    """It passes only the positive half of z, so He's start suits it better than Glorot's."""


ACTIVATIONS = {
    "relu": Activation(
        "max(0, z)",
        "1 if z > 0, else 0",
        lambda z: np.maximum(z, 0, out=z),
        lambda a: np.where(a > 0, 1.0, 0.0),
        is_rectifier=True,
    ),
    "leaky-relu": Activation(
        f"max({LEAK}·z, z)",
        f"1 if z > 0, else {LEAK}",
        lambda z: np.maximum(z, LEAK * z),
        lambda a: np.where(a > 0, 1.0, LEAK),
        is_rectifier=True,
    ),
    "tanh": Activation("tanh(z)", "1 − a²", np.tanh, lambda a: 1 - a * a, (-1, 1)),
    "sigmoid": Activation("1/(1 + exp(−z))", "a(1 − a)", sigmoid, lambda a: a * (1 - a), (0, 1)),
    "linear": Activation("z", "1", lambda z: z, np.ones_like),
}
