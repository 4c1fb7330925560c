"""The error on a sample of the training rows when no row may be its own neighbour."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats, Ints
from .kd_tree import KDTree, Neighbours
from .voting import Targets, fill_places

MAX_SAMPLE_ROWS = 256


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    """A row that stands for several copies leaves out one of them, as a repeated row would."""

    neighbours: Neighbours
    """Those of each sampled row, nearest first."""
    places: Floats
    """How many places each of those neighbours can fill."""

    @classmethod
    def search(cls, tree: KDTree, points: Floats, targets: Targets, k: int, p: float) -> Self:
        sample = sample_rows(len(points))
        found = tree.query_all(points[sample], min(k + 1, len(points)), p)
        is_left_out = (found.rows == sample[:, None]) & (targets.places[sample, None] == 1)
        found.distances[is_left_out] = np.inf
        found = found.in_order(np.argsort(is_left_out, axis=1, kind="stable"))  # so it goes last
        return cls(found, targets.places[found.rows] - (found.rows == sample[:, None]))

    def nearest(self, k: int) -> tuple[Neighbours, Floats]:
        """Return the neighbours that may fill k places, and how many each fills."""
        return self.neighbours.first(k + 1), fill_places(self.places[:, : k + 1], k)


def sample_rows(n_samples: int) -> Ints:
    return np.arange(0, n_samples, -(-n_samples // MAX_SAMPLE_ROWS))


def error(targets: Targets, answers: Floats) -> float:
    """Return the weighted error rate, or the MSE, of the answers for the sampled rows."""
    sample = sample_rows(len(targets.y))
    y, weights = targets.y[sample], targets.places[sample] * targets.vote_per_place[sample]
    with np.errstate(over="ignore"):
        errors = answers.argmax(axis=1) != y if targets.n_classes else (answers[:, 0] - y) ** 2
        return float((errors * weights).sum() / weights.sum())
