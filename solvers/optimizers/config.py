"""The typed settings that choose an optimizer's starting points."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter


@dataclass(frozen=True)
class StartConfig(Config):
    init: str = declare(
        Parameter(
            "init",
            "choice",
            "auto",
            "The starting weights. auto is zero, with the intercept at a target that is far from "
            "zero; for the wave it is the best of a coarse scan; for a network it is he between "
            "ReLU layers, and otherwise glorot.",
            words=("auto", "zero", "random", "he", "glorot", "given"),
            advanced=True,
        )
    )
    init_scale: float = declare(
        Parameter(
            "init_scale",
            "float",
            1.0,
            "Multiplies a random start.",
            low=0,
            high=1e6,
            usual=(0.01, 100),
            log=True,
            when={"starts at random": (True,)},
            advanced=True,
        )
    )
    weights: tuple[float, ...] = declare(
        Parameter(
            "weights",
            "floats",
            (),
            "The starting θ, on the scaled terms: the intercept first, and class after class. For "
            "a network, layer after layer: the biases, then the weights from each input.",
            when={"optimizer.init": ("given",)},
            advanced=True,
        )
    )


@dataclass(frozen=True)
class MultiStartConfig(StartConfig):
    starts: int = declare(
        Parameter(
            "starts",
            "int",
            1,
            "Run from this many starts, all but the first random, and keep the best.",
            low=1,
            high=1000,
            usual=(1, 50),
            advanced=True,
        )
    )
