"""The declarations of naive Bayes and its settings."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter
from ..core.specs import ModelSpec, Spec, StepSpec, lazy


@dataclass(frozen=True)
class NaiveBayesConfig(Config):
    smoothing: float = declare(
        Parameter(
            "smoothing",
            "float",
            1.0,
            "Added to every count of a category, so that none is impossible; 1 is Laplace's rule.",
            low=0,
            high=1e15,
            usual=(0.01, 100),
            log=True,
        )
    )
    var_smoothing: float = declare(
        Parameter(
            "var_smoothing",
            "float",
            1e-9,
            "The fraction of the largest variance of any term that is added to every variance.",
            positive=True,
            high=1e15,
            usual=(1e-12, 1),
            log=True,
            advanced=True,
        )
    )


SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "naive-bayes",
        "Each feature's distribution in each class, multiplied as if they were independent.",
        tasks=("classification",),
        parameters=NaiveBayesConfig.parameters(),
        start=lazy("fitscope.solvers.naive_bayes.stepper:NaiveBayesStepper"),
        steps=StepSpec("term", objective="negative log-likelihood", iterative=False),
        scaled=False,
        encoding="codes",
        weighted=True,
        loss="log loss",
        restore=lazy("fitscope.solvers.naive_bayes.predictor:restore"),
        equivalent=lazy("fitscope.solvers.naive_bayes.to_sklearn:to_sklearn"),
    ),
)
