"""k nearest neighbours, for classes and for numbers."""

from ..common.parameters import Parameter
from ..core.specs import ModelSpec, Spec, StepSpec, lazy

MAX_NEIGHBOURS = 10_000

_PARAMETERS = (
    Parameter(
        "k",
        "int",
        5,
        "How many neighbours are asked; more gives a smoother fit.",
        low=1,
        high=MAX_NEIGHBOURS,
        usual=(1, 100),
        log=True,
    ),
    Parameter(
        "p",
        "float",
        2.0,
        "The Minkowski power: 1 is Manhattan, 2 Euclidean, inf the largest difference.",
        low=1,
        words=("inf",),
        usual=(1, 10),
    ),
    Parameter(
        "weights",
        "choice",
        "uniform",
        "Whether neighbours count equally, or by 1/distance.",
        words=("uniform", "distance"),
    ),
)

SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "knn",
        "k nearest neighbours: the vote, or the mean, of the closest training rows.",
        parameters=_PARAMETERS,
        start=lazy("fitscope.solvers.neighbours.stepper:NeighboursStepper"),
        steps=StepSpec("neighbour", objective="leave-one-out error", iterative=False),
        restore=lazy("fitscope.solvers.neighbours.predictor:restore"),
        equivalent=lazy("fitscope.solvers.neighbours.equivalent:equivalent"),
    ),
)
