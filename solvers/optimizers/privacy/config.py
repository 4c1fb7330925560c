"""The typed settings of DP-SGD."""

from dataclasses import dataclass
from typing import Literal

from ...common.config import Config, declare
from ...common.parameters import Parameter

AUTOMATIC_SAMPLING_RATE = 0.1


@dataclass(frozen=True)
class PrivacyConfig(Config):
    noise: float = declare(
        Parameter(
            "noise",
            "float",
            1.5,
            "The noise's standard deviation σ, in units of clip. More is more private; 0 is not "
            "private at all.",
            low=0,
            high=1e6,
            usual=(0.5, 20),
            log=True,
        )
    )
    clip: float = declare(
        Parameter(
            "clip",
            "float",
            1.0,
            "The length C to which each row's gradient is cut, if it is longer.",
            low=1e-12,
            high=1e100,
            usual=(0.1, 10),
            log=True,
        )
    )
    delta: float = declare(
        Parameter(
            "delta",
            "float",
            1e-5,
            "The δ of (ε, δ)-privacy: the chance allowed for the bound ε to fail. Keep it well "
            "below 1/rows.",
            positive=True,
            high=0.5,
            usual=(1e-9, 1e-3),
            log=True,
        )
    )
    learning_rate: float | Literal["auto"] = declare(
        Parameter(
            "learning_rate",
            "float",
            "auto",
            "The step size η. auto follows from clip, noise and the batch's size, and decays.",
            positive=True,
            words=("auto",),
            usual=(1e-3, 3),
            log=True,
        )
    )
    batch_size: int | Literal["auto", "all"] = declare(
        Parameter(
            "batch_size",
            "int",
            "auto",
            "The rows behind each update, on average. auto is a tenth of them.",
            low=1,
            words=("auto", "all"),
            usual=(8, 512),
            log=True,
        )
    )

    def sampling_rate(self, n_samples: int) -> float:
        """The chance q that a row takes part in an update."""
        if self.batch_size == "auto":
            return AUTOMATIC_SAMPLING_RATE
        return 1.0 if self.batch_size == "all" else min(1.0, self.batch_size / n_samples)
