"""The typed settings of k nearest neighbours."""

from dataclasses import dataclass
from typing import Literal

from ..common.config import Config, declare
from ..common.parameters import Parameter

MAX_NEIGHBOURS = 10_000


@dataclass(frozen=True)
class KnnConfig(Config):
    k: int = declare(
        Parameter(
            "k",
            "int",
            5,
            "How many neighbours vote; more gives a smoother fit.",
            low=1,
            high=MAX_NEIGHBOURS,
            usual=(1, 100),
            log=True,
        )
    )
    p: float | Literal["inf"] = declare(
        Parameter(
            "p",
            "float",
            2.0,
            "The Minkowski power: 1 is Manhattan, 2 Euclidean, inf the largest difference.",
            low=1,
            words=("inf",),
            usual=(1, 10),
        )
    )
    weights: str = declare(
        Parameter(
            "weights",
            "choice",
            "uniform",
            "Whether neighbours count equally, or by 1/distance.",
            words=("uniform", "distance"),
        )
    )

    @property
    def power(self) -> float:
        return float(self.p)

    @property
    def by_distance(self) -> bool:
        return self.weights == "distance"
