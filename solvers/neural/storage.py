"""Rebuild a saved network, checking each array."""

from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .architecture import Architecture
from .config import NetworkConfig
from .predictor import NetworkPredictor


def restore(reader: ArrayReader, settings: Settings) -> NetworkPredictor:
    shape = Architecture.of(NetworkConfig.read(settings.model), reader.terms, reader.n_classes)
    theta = reader.floats("theta", (shape.size,))
    return NetworkPredictor(shape, theta, *reader.floats("target", (2,)).tolist())
