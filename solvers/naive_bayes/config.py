"""The typed settings of naive Bayes."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter


@dataclass(frozen=True)
class NaiveBayesConfig(Config):
    distribution: str = declare(
        Parameter(
            "distribution",
            "choice",
            "auto",
            "How a number is modelled: a bell curve, a count, or above 0 or not; "
            "auto counts words and gives the rest a bell curve.",
            words=("auto", "gaussian", "multinomial", "bernoulli"),
        )
    )
    smoothing: float = declare(
        Parameter(
            "smoothing",
            "float",
            1.0,
            "Added to each category's or word's count, so none is impossible; 1 is Laplace's rule.",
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
            when={"model.distribution": ("auto", "gaussian")},
        )
    )
