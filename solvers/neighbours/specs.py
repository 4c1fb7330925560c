"""The declarations of k nearest neighbours and its settings."""

from dataclasses import dataclass
from typing import Literal

from ..common.config import Config, declare
from ..common.parameters import Parameter
from ..core.specs import ModelSpec, Spec, StepSpec, lazy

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


SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "knn",
        "k nearest neighbours: the vote, or the mean, of the closest training rows.",
        parameters=KnnConfig.parameters(),
        start=lazy("fitscope.solvers.neighbours.stepper:KnnStepper"),
        steps=StepSpec("neighbour", objective="leave-one-out error", iterative=False),
        weighted=True,
        restore=lazy("fitscope.solvers.neighbours.predictor:restore"),
        equivalent=lazy("fitscope.solvers.neighbours.to_sklearn:to_sklearn"),
    ),
)
