"""Combine a query's neighbours into its prediction.

With weights, a row of frequency f stands for f copies of itself. It fills max(f, 1) of the k
places, or as many as are left, and casts the same fraction of its sample weight as its vote.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.data import Floats
from .index import Neighbours

MIN_VOTE = 1e-300  # so that neighbours whose weights have underflowed still have a mean


@dataclass(frozen=True, eq=False)
class Targets:
    """What the training rows vote for, and how much each counts."""

    y: Floats
    n_classes: int
    sample_weight: Floats | None = None
    frequency: Floats | None = None

    @cached_property
    def places(self) -> Floats:
        """How many of the k places each row can fill."""
        return np.ones(len(self.y)) if self.frequency is None else np.maximum(self.frequency, 1)

    @cached_property
    def vote_per_place(self) -> Floats:
        if self.sample_weight is None:
            return np.ones(len(self.y))
        return np.maximum(self.sample_weight / self.places, MIN_VOTE)

    @cached_property
    def total_places(self) -> int:
        return len(self.y) if self.frequency is None else int(np.ceil(self.places.sum()))

    def vote(self, neighbours: Neighbours, filled: Floats | None, by_distance: bool) -> Floats:
        """Combine the neighbours, which fill one place each unless `filled` says how many."""
        votes = _inverse(neighbours.distances) if by_distance else np.ones(neighbours.rows.shape)
        if filled is not None:
            votes *= filled
        if self.sample_weight is not None:
            votes *= self.vote_per_place[neighbours.rows]
        return self._average(self.y[neighbours.rows], votes)

    def vote_of_all(self) -> Floats:
        """Return the one answer of a model that has no neighbours yet."""
        return self._average(self.y[None], (self.places * self.vote_per_place)[None])

    def _average(self, y: Floats, votes: Floats) -> Floats:
        """Return each query's fraction of the vote in each class, or its mean as one column."""
        total = votes.sum(axis=1, keepdims=True)
        if not self.n_classes:
            means: Floats = (votes / total * y).sum(axis=1, keepdims=True)
            return means
        cells = y.astype(np.int64) + self.n_classes * np.arange(len(y))[:, None]
        by_class = np.bincount(cells.ravel(), votes.ravel(), self.n_classes * len(y))
        fractions: Floats = by_class.reshape(len(y), self.n_classes) / total
        return fractions


def fill_places(places: Floats, k: int) -> Floats:
    """Give k places to each query's neighbours, nearest first, each up to its own `places`."""
    taken_before = np.zeros(places.shape)
    np.cumsum(places[:, :-1], axis=1, out=taken_before[:, 1:])
    filled: Floats = np.clip(k - taken_before, 0, places)
    return filled


def _inverse(distances: Floats) -> Floats:
    """Return 1/distance, relative to the nearest. So rows at distance 0 have the whole vote."""
    nearest = distances.min(axis=1, keepdims=True)
    inverse: Floats = np.divide(
        nearest, distances, out=np.ones(distances.shape), where=distances > nearest
    )
    return inverse
