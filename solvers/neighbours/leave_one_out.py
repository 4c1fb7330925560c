"""The error on a sample of the training rows when no row may be its own neighbour."""

from dataclasses import dataclass

import numpy as np

from ..common.data import Floats, Ints
from .index import Index, Neighbours
from .voting import Targets, fill_places

MAX_SAMPLE_ROWS = 256


@dataclass(eq=False)
class LeaveOneOut:
    """A row that stands for several copies leaves out one of them, as a repeated row would."""

    index: Index
    targets: Targets
    k: int
    """The most neighbours that will be asked for."""
    _found: tuple[Neighbours, Floats] | None = None

    def search(self) -> tuple[Neighbours, Floats]:
        """Find the neighbours of each sampled row once, and how many places each can fill."""
        if self._found:
            return self._found
        points, places = self.index.training.points, self.targets.places
        sample = sample_rows(len(points))
        found = self.index.query_all(points[sample], min(self.k + 1, len(points)))
        is_left_out = (found.rows == sample[:, None]) & (places[sample, None] == 1)
        found.distances[is_left_out] = np.inf
        found = found.in_order(np.argsort(is_left_out, axis=1, kind="stable"))  # so it goes last
        self._found = found, places[found.rows] - (found.rows == sample[:, None])
        return self._found

    def nearest(self, k: int) -> tuple[Neighbours, Floats]:
        """Return the neighbours that may fill k places, and how many each fills."""
        neighbours, places = self.search()
        return neighbours.first(k + 1), fill_places(places[:, : k + 1], k)

    def error(self, k: int, by_distance: bool) -> float:
        return error(self.targets, self.targets.vote(*self.nearest(k), by_distance))


def sample_rows(n_samples: int) -> Ints:
    return np.arange(0, n_samples, -(-n_samples // MAX_SAMPLE_ROWS))


def error(targets: Targets, answers: Floats) -> float:
    """Return the weighted error rate, or the MSE, of the answers for the sampled rows."""
    sample = sample_rows(len(targets.y))
    y, weights = targets.y[sample], targets.places[sample] * targets.vote_per_place[sample]
    with np.errstate(over="ignore"):
        errors = answers.argmax(axis=1) != y if targets.n_classes else (answers[:, 0] - y) ** 2
        return float((errors * weights).sum() / weights.sum())
