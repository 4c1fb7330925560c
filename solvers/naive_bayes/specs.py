"""The declaration of naive Bayes."""

from ..core.specs import ModelSpec, Spec, StepSpec, lazy
from .config import NaiveBayesConfig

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
        restore=lazy(f"{__package__}.storage:restore"),
        equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
    ),
)
