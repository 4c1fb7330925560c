"""The declaration of naive Bayes."""

from ..core.specs import Invariance, ModelSpec, Spec, StepSpec, lazy
from .config import NaiveBayesConfig

# A column's unit acts a little, through the variance floor.
_INVARIANCES: tuple[Invariance, ...] = (
    "column offset",
    "row order",
    "column order",
    "category names",
    "class names",
)

SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "naive-bayes",
        "Each feature's distribution in each class, multiplied as if they were independent.",
        tasks=("classification",),
        parameters=NaiveBayesConfig.parameters(),
        start=lazy(f"{__package__}.stepper:NaiveBayesStepper"),
        steps=StepSpec("term", objective="negative log-likelihood", iterative=False),
        scaled=False,
        encoding="codes",
        weighted=True,
        loss="log loss",
        invariances=lambda _: _INVARIANCES,
        restore=lazy(f"{__package__}.storage:restore"),
        equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
    ),
)
