"""Where an optimizer starts."""

from dataclasses import dataclass

import numpy as np

from ..common.config import Config, declare
from ..common.data import Floats
from ..common.errors import InputError
from ..common.parameters import Parameter
from .conditioning import refuse_tiny_values
from .objective import EmpiricalRisk


@dataclass(frozen=True)
class StartConfig(Config):
    init: str = declare(
        Parameter(
            "init",
            "choice",
            "auto",
            "The starting weights. auto is zero, or for the wave the best of a coarse scan.",
            words=("auto", "zero", "random", "given"),
            advanced=True,
        )
    )
    weights: tuple[float, ...] = declare(
        Parameter(
            "weights",
            "floats",
            (),
            "The starting θ, on the scaled terms: the intercept first, and class after class.",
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


def starting_point(objective: EmpiricalRisk, index: int = 0) -> Floats:
    """θ for the start with this number. All but start 0 are random."""
    config = StartConfig.read(objective.settings.optimizer)
    if index == 0:
        refuse_tiny_values(objective.problem)
    if index or config.init == "random":
        return objective.random_start(np.random.default_rng([objective.settings.seed, index]))
    if config.init == "given":
        return _checked(objective, np.array(config.weights, dtype=np.float64))
    if (warm := objective.warm_start()) is not None:
        return warm
    return objective.starting_point() if config.init == "auto" else np.zeros(objective.size)


def _checked(objective: EmpiricalRisk, theta: Floats) -> Floats:
    if len(theta) != (size := objective.size):
        names = ", ".join(objective.names()[:6]) + (", …" if size > 6 else "")
        raise InputError(
            f"optimizer.weights must hold {size:,} numbers ({names}), not {len(theta):,}. "
            "Give one for each, or set optimizer.init to auto."
        )
    if not np.isfinite(objective.value(theta)):
        raise InputError("The objective overflows at optimizer.weights. Give smaller numbers.")
    return theta
