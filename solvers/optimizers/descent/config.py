"""The typed settings of the gradient optimizers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from ...common.config import Config, declare
from ...common.parameters import Parameter
from ...core.settings import Settings
from .update_rules import AdaGrad, Adam, Momentum, Nesterov, Plain, RMSProp, UpdateRule


@dataclass(frozen=True)
class RateConfig(Config):
    learning_rate: float | Literal["auto"] = declare(
        Parameter(
            "learning_rate",
            "float",
            "auto",
            "The step size η. auto derives one that converges from the data.",
            positive=True,
            words=("auto",),
            usual=(1e-4, 1),
            log=True,
        )
    )
    schedule: str = declare(
        Parameter(
            "schedule",
            "choice",
            "auto",
            "How η changes. auto keeps a given η constant, and adapts an automatic one.",
            words=("auto", "constant", "inverse", "exponential", "line-search"),
        )
    )
    decay_steps: float | Literal["auto"] = declare(
        Parameter(
            "decay_steps",
            "float",
            "auto",
            "The updates after which η is a half (inverse) or a tenth (exponential).",
            positive=True,
            words=("auto",),
            usual=(10, 100_000),
            log=True,
            when={"optimizer.schedule": ("inverse", "exponential")},
        )
    )


@dataclass(frozen=True)
class BatchConfig(Config):
    batch_size: int | Literal["all"] = declare(
        Parameter(
            "batch_size",
            "int",
            "all",
            "The rows behind each update.",
            low=1,
            words=("all",),
            usual=(1, 256),
            log=True,
        )
    )
    sampling: str = declare(
        Parameter(
            "sampling",
            "choice",
            "shuffle",
            "How an epoch of several batches draws them: shuffled, with replacement, or in file "
            "order.",
            words=("shuffle", "replacement", "in-order"),
            advanced=True,
        )
    )


@dataclass(frozen=True)
class StepConfig(Config):
    step: str = declare(
        Parameter(
            "step",
            "choice",
            "epoch",
            "What one step is: a pass over the rows, or the update from one batch.",
            words=("epoch", "update"),
            advanced=True,
        )
    )

    @property
    def by_update(self) -> bool:
        return self.step == "update"


def _decay_rate(name: str, default: float, help: str) -> Any:
    return declare(Parameter(name, "float", default, help, low=0, high=0.999999, usual=(0, 0.999)))


@dataclass(frozen=True)
class RuleConfig(Config):
    def rule(self) -> UpdateRule:
        return Plain()


@dataclass(frozen=True)
class MomentumConfig(RuleConfig):
    momentum: float = _decay_rate(
        "momentum", 0.9, "The fraction β of the velocity that each update keeps."
    )
    nesterov: bool = declare(
        Parameter("nesterov", "bool", False, "Measure the gradient where momentum leads.")
    )

    def rule(self) -> UpdateRule:
        return Nesterov(self.momentum) if self.nesterov else Momentum(self.momentum)


@dataclass(frozen=True)
class AdaGradConfig(RuleConfig):
    def rule(self) -> UpdateRule:
        return AdaGrad()


@dataclass(frozen=True)
class RMSPropConfig(RuleConfig):
    rho: float = _decay_rate(
        "rho", 0.9, "The fraction ρ of the mean squared gradient that each update keeps."
    )

    def rule(self) -> UpdateRule:
        return RMSProp(rho=self.rho)


@dataclass(frozen=True)
class AdamConfig(RuleConfig):
    beta1: float = _decay_rate(
        "beta1", 0.9, "The fraction of the mean gradient that each update keeps."
    )
    beta2: float = _decay_rate(
        "beta2", 0.999, "The fraction of the mean squared gradient that each update keeps."
    )

    def rule(self) -> UpdateRule:
        return Adam(self.beta1, self.beta2)


FULL_BATCH = {"batch_size": "all", "sampling": "in-order"}
SINGLE_ROWS = {"batch_size": 1}


@dataclass(frozen=True)
class DescentMethod:
    """A gradient optimizer is an update rule and a way to batch the rows."""

    rule_config: type[RuleConfig]
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """The keys of `BatchConfig` that this optimizer fixes."""
    default_batch_size: int | Literal["all"] = "all"

    def parameters(self) -> tuple[Parameter, ...]:
        batch_size, sampling = BatchConfig.parameters()
        batching = replace(batch_size, default=self.default_batch_size), sampling
        return (*self.rule_config.parameters(), *(p for p in batching if p.name not in self.fixed))

    def rule(self, settings: Settings) -> UpdateRule:
        return self.rule_config.read(settings.optimizer).rule()

    def batches(self, settings: Settings) -> BatchConfig:
        return BatchConfig.read({**settings.optimizer, **self.fixed})


METHODS = {
    "batch-gd": DescentMethod(RuleConfig, FULL_BATCH),
    "sgd": DescentMethod(RuleConfig, SINGLE_ROWS),
    "mini-batch": DescentMethod(RuleConfig, default_batch_size=32),
    "momentum": DescentMethod(MomentumConfig),
    "adagrad": DescentMethod(AdaGradConfig),
    "rmsprop": DescentMethod(RMSPropConfig),
    "adam": DescentMethod(AdamConfig),
}
