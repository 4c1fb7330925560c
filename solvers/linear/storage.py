"""Rebuild a saved linear model, checking each array."""

from ..common.data import Floats
from ..core.array_reader import ArrayReader
from ..core.capabilities import Weights
from ..core.settings import Settings
from .predictor import LinearPredictor


def restore(
    kind: type[LinearPredictor], reader: ArrayReader, settings: Settings
) -> LinearPredictor:
    n_outputs = reader.n_classes if reader.n_classes > 2 else 1

    def read(prefix: str) -> tuple[Floats, Floats]:
        return (
            reader.floats(prefix + "intercepts", (n_outputs,)),
            reader.floats(prefix + "coefficients", (n_outputs, len(reader.terms))),
        )

    unscaled = Weights(*read("own_")) if "own_intercepts" in reader else None
    return kind(*read(""), unscaled)
