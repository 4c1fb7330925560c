"""The typed settings of naive Bayes."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter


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
