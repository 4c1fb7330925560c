"""A fitted wave."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..common.data import Floats
from ..core.contract import Prediction


@dataclass(frozen=True)
class WavePredictor:
    amplitude: float
    frequency: float

    def predict(self, design: Floats) -> Prediction:
        return Prediction(self.amplitude * np.sin(self.frequency * design[:, 0]))

    def summary(self) -> Mapping[str, Any]:
        return {"amplitude": self.amplitude, "frequency": self.frequency}

    def arrays(self) -> Mapping[str, Floats]:
        return {"theta": np.array([self.amplitude, self.frequency])}
