"""Naive Bayes: a bell curve for each number and smoothed counts for each category."""

from ..parameters import Parameter
from ..specs import ModelSpec, Spec, Steps, lazy

_PARAMETERS = (
    Parameter(
        "smoothing",
        "float",
        1.0,
        "Added to every count of a category, so that none is impossible; 1 is Laplace's rule.",
        low=0,
        high=1e15,
        usual=(0.01, 100),
        log=True,
    ),
    Parameter(
        "var_smoothing",
        "float",
        1e-9,
        "The share of the widest term's variance that is added to every variance.",
        positive=True,
        high=1e15,
        usual=(1e-12, 1),
        log=True,
        advanced=True,
    ),
)

SPECS: tuple[Spec, ...] = (
    ModelSpec(
        "naive-bayes",
        "Each feature's distribution in each class, multiplied as if they were independent.",
        tasks=("classification",),
        parameters=_PARAMETERS,
        start=lazy("fitscope.solvers.bayes.stepper:BayesStepper"),
        steps=Steps("term", objective="negative log-likelihood", iterative=False),
        scaled=False,
        encoding="codes",
        weighted=True,
        loss="log loss",
        restore=lazy("fitscope.solvers.bayes.predictor:restore"),
        equivalent=lazy("fitscope.solvers.bayes.equivalent:equivalent"),
    ),
)
