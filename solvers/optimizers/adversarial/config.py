"""The typed settings of the regularizer adversarial."""

from dataclasses import dataclass

from ...common.config import Config, declare
from ...common.formatting import number
from ...common.norms import NORM, UNITS, norm_name
from ...common.parameters import Parameter


@dataclass(frozen=True)
class AdversaryConfig(Config):
    epsilon: float = declare(
        Parameter(
            "epsilon",
            "float",
            0.1,
            "How far the attacker may move the numeric features of each training row.",
            low=0,
            high=1e100,
            usual=(0.01, 1),
            log=True,
        )
    )
    norm: str = declare(NORM)
    units: str = declare(UNITS)
    steps: int = declare(
        Parameter(
            "steps",
            "int",
            4,
            "The steps of the PGD attack on each row, where no formula gives its worst case.",
            low=1,
            high=1000,
            usual=(1, 20),
            when={"estimated": (True,)},
            advanced=True,
        )
    )

    def describe(self) -> str:
        units = "standard deviations" if self.units == "sd" else "the data's own units"
        return f"ε = {number(self.epsilon)} in {norm_name(float(self.norm))}, in {units}"
