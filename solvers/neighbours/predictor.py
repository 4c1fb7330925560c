"""A fitted neighbours model: the training rows themselves, and how to ask them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..common.parameters import Section
from ..core.array_reader import ArrayReader
from ..core.contract import Prediction
from ..core.settings import Settings
from ..runtime.threads import over_rows
from . import MAX_NEIGHBOURS
from .index import Index

BLOCK_CELLS = 2**16  # queries × neighbours held at once
BLOCK_WORK = 2**28  # differences in one block at worst, which Ctrl-C must wait for


@dataclass(frozen=True, eq=False)
class Neighbours:
    points: Floats
    y: Floats
    index: Index
    classes: int
    k: int
    """With 0, every row is asked: the mean, or the shares of the classes."""
    p: float
    by_distance: bool

    @classmethod
    def of(cls, points: Floats, y: Floats, classes: int, k: int, model: Section) -> Self:
        by_distance = model["weights"] == "distance"
        return cls(points, y, Index.of(points), classes, k, float(model["p"]), by_distance)

    def predict(self, design: Floats) -> Prediction:
        answers = np.empty((len(design), self.classes or 1))

        def fill(start: int, stop: int) -> None:
            answers[start:stop] = self.poll(*self.index.nearest(design[start:stop], self.k, self.p))

        if self.k:
            block = min(BLOCK_CELLS // max(self.k, 16), BLOCK_WORK // self.points.size)
            over_rows(fill, len(design), max(block, 1))
        else:
            answers[:] = self.poll(np.ones((1, len(self.y))), np.arange(len(self.y))[None])
        if not self.classes:
            return Prediction(answers[:, 0])
        scores = answers[:, 1] - answers[:, 0] if self.classes == 2 else None
        return Prediction(answers.argmax(axis=1).astype(np.float64), answers, scores)

    def poll(self, distances: Floats, rows: Ints) -> Floats:
        """For each query, its neighbours' share in each class, or their mean as one column."""
        say = _inverse(distances) if self.by_distance else np.ones(distances.shape)
        total = say.sum(axis=1, keepdims=True)
        if not self.classes:
            means: Floats = (say / total * self.y[rows]).sum(axis=1, keepdims=True)
            return means
        cells = self.y[rows].astype(np.int64) + self.classes * np.arange(len(rows))[:, None]
        votes = np.bincount(cells.ravel(), say.ravel(), self.classes * len(rows))
        shares: Floats = votes.reshape(len(rows), self.classes) / total
        return shares

    def summary(self) -> Mapping[str, Any]:
        return {"neighbours": self.k, "stored_rows": len(self.y)}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {"points": self.points, "y": self.y, "k": np.array([self.k])}


def _inverse(distances: Floats) -> Floats:
    """1/distance, relative to the nearest. So rows at distance 0 have all the say."""
    nearest = distances.min(axis=1, keepdims=True)
    say: Floats = np.divide(
        nearest, distances, out=np.ones(distances.shape), where=distances > nearest
    )
    return say


def restore(stored: ArrayReader, settings: Settings) -> Neighbours:
    points = stored.floats("points", (None, len(stored.terms)))
    stored.require(points.size > 0, "it has no rows")
    y = stored.floats("y", (len(points),))
    if stored.n_classes:
        stored.require(np.isin(y, np.arange(stored.n_classes)).all(), "y is not a class")
    k = int(stored.ints("k", (1,), 0, min(len(y), MAX_NEIGHBOURS) + 1)[0])
    return Neighbours.of(points, y, stored.n_classes, k, settings.model)
