"""The declaration of k nearest neighbours."""

from ..core.specs import Invariance, ModelSpec, Spec, StepSpec, lazy
from .config import KnnConfig

# The order of the rows acts only among neighbours at the very same distance.
_INVARIANCES: tuple[Invariance, ...] = (
    "column offset",
    "target offset",
    "target unit",
    "row order",
    "column order",
    "category names",
    "class names",
)

SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "knn",
        "k nearest neighbours: the vote, or the mean, of the closest training rows.",
        parameters=KnnConfig.parameters(),
        start=lazy(f"{__package__}.stepper:KnnStepper"),
        steps=StepSpec("neighbour", objective="leave-one-out error", iterative=False),
        encoding="drop-if-binary",  # which of the two is marked changes no distance
        weighted=True,
        invariances=lambda _: _INVARIANCES,
        restore=lazy(f"{__package__}.storage:restore"),
        equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
    ),
)
