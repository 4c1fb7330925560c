"""The declaration of naive Bayes."""

from ..core.settings import Settings
from ..core.specs import Invariance, ModelSpec, Spec, StepSpec, lazy
from .config import NaiveBayesConfig


def _invariances(settings: Settings) -> set[Invariance]:
    """A column's unit acts a little through the variance floor, and a count has a fixed zero."""
    found: set[Invariance] = {"row order", "column order", "category names", "class names"}
    distribution = NaiveBayesConfig.read(settings.model).distribution
    if distribution == "bernoulli":
        found.add("column unit")
    elif distribution != "multinomial":
        found.add("column offset")
    return found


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
        invariances=_invariances,
        restore=lazy(f"{__package__}.storage:restore"),
        equivalent=lazy(f"{__package__}.to_sklearn:to_sklearn"),
    ),
)
