"""Rebuild a saved wave, checking each array."""

from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .predictor import WavePredictor


def restore(reader: ArrayReader, settings: Settings) -> WavePredictor:
    reader.require(len(reader.terms) == 1, "a wave has one feature")
    return WavePredictor(*reader.floats("theta", (2,)).tolist())
