"""Rebuild a saved k nearest neighbours model, checking each array."""

import numpy as np

from ..common.data import Floats
from ..core.array_reader import ArrayReader
from ..core.settings import Settings
from .config import MAX_NEIGHBOURS, KnnConfig
from .index import Index
from .predictor import NearestNeighbours
from .voting import Targets


def restore(reader: ArrayReader, settings: Settings) -> NearestNeighbours:
    points = reader.floats("points", (None, len(reader.terms)))
    reader.require(points.size > 0, "it has no rows")
    y = reader.floats("y", (len(points),))
    if reader.n_classes:
        reader.require(np.isin(y, np.arange(reader.n_classes)).all(), "y is not a class")
    weights = (_read_weights(reader, name, len(y)) for name in ("sample_weight", "frequency"))
    targets = Targets(y, reader.n_classes, *weights)
    k = int(reader.ints("k", (1,), 0, min(targets.total_places, MAX_NEIGHBOURS) + 1)[0])
    config = KnnConfig.read(settings.model)
    index = Index.build(points, k, config.power)
    return NearestNeighbours(index.training.points, targets, config, k, index)


def _read_weights(reader: ArrayReader, name: str, n_samples: int) -> Floats | None:
    if name not in reader:
        return None
    weights = reader.floats(name, (n_samples,))
    reader.require(weights.min() >= 0 and weights.max() < 1e100, f"{name} is out of range")
    return weights
