"""The typed settings of the linear models."""

from dataclasses import dataclass

from ..common.config import Config, declare
from ..common.parameters import Parameter
from ..core.settings import Settings
from ..evaluation.losses import Absolute, Huber, Loss, Squared


@dataclass(frozen=True)
class LinearConfig(Config):
    intercept: bool = declare(
        Parameter(
            "intercept",
            "bool",
            True,
            "Fit a constant term, which is never penalised.",
            advanced=True,
        )
    )


@dataclass(frozen=True)
class RegressionConfig(LinearConfig):
    loss: str = declare(
        Parameter(
            "loss",
            "choice",
            "squared",
            "What an error costs. An outlier pulls on huber and absolute far less than on squared.",
            words=("squared", "huber", "absolute"),
        )
    )
    delta: float = declare(
        Parameter(
            "delta",
            "float",
            1.0,
            "The error δ, in the target's units, beyond which the Huber loss is a straight line.",
            positive=True,
            usual=(0.01, 100),
            log=True,
            when={"model.loss": ("huber",)},
        )
    )


def regression_loss(settings: Settings) -> Loss:
    config = RegressionConfig.read(settings.model)
    if config.loss == "huber":
        return Huber(config.delta)
    return Absolute() if config.loss == "absolute" else Squared()
