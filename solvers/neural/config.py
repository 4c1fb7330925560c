"""The typed settings of the network."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter
from .activations import ACTIVATIONS


@dataclass(frozen=True)
class NetworkConfig(Config):
    hidden: tuple[int, ...] = declare(
        Parameter(
            "hidden",
            "ints",
            (64, 32),
            "The number of units in each hidden layer. With none, the model is linear.",
            low=1,
        )
    )
    activation: str = declare(
        Parameter(
            "activation",
            "choice",
            "relu",
            "The function that each hidden unit applies to its weighted sum.",
            words=tuple(ACTIVATIONS),
        )
    )
    dropout: float = declare(
        Parameter(
            "dropout",
            "float",
            0.0,
            "The chance that a hidden unit is left out, for each row of each update.",
            low=0,
            high=0.95,
            usual=(0, 0.6),
        )
    )
    inputs: tuple[str, ...] = declare(
        Parameter(
            "inputs",
            "texts",
            (),
            "What the first layer reads, such as x1, x2^2, x1*x2 or sin(3*x1); every term if "
            "empty.",
            advanced=True,
        )
    )
