"""A fitted k nearest neighbours model: the training rows, and an index in which to find them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats
from ..core.capabilities import Neighbourhood
from ..core.contract import Prediction
from ..runtime.threads import over_rows
from .config import KnnConfig
from .index import Index, Neighbours
from .kd_tree import FEW_FEATURES
from .voting import Targets, fill_places

MAX_CARRY_CELLS = 2**22  # queries × neighbours that `extend` keeps for later steps
MIN_LOOKAHEAD = 32
COSTLY_CELLS_PER_NEIGHBOUR = 2000
_NOT_SEARCHED = Neighbours(np.zeros((0, 0)), np.zeros((0, 0), np.int64))


@dataclass(frozen=True, eq=False)
class NearestNeighbours:
    points: Floats
    targets: Targets
    config: KnnConfig
    k: int = 0
    """The neighbours at this step. With 0, every row votes, and no index is needed."""
    index: Index | None = None

    def predict(self, design: Floats) -> Prediction:
        answers = np.empty((len(design), self.targets.n_classes or 1))
        index, n_rows = self.index, min(self.k, len(self.points))
        if not self.k or index is None:
            answers[:] = self.targets.vote_of_all()
            return self._prediction(answers)

        def fill_block(start: int, stop: int) -> None:
            answers[start:stop] = self._vote(index.query(design[start:stop], n_rows))

        over_rows(fill_block, len(design), index.block_length(len(design), n_rows))
        return self._prediction(answers)

    def extend(self, design: Floats, earlier: Prediction) -> Prediction:
        """Predict the same rows as at an earlier step, from one search that serves many steps."""
        found: Neighbours = earlier.carry
        ahead = min(max(4 * self.k, MIN_LOOKAHEAD), max(self.config.k, self.k), len(self.points))
        is_worthwhile = self._search_is_costly() and 0 < len(design) * ahead <= MAX_CARRY_CELLS
        if not self.k or self.index is None or not is_worthwhile:
            return self.predict(design)
        if found.rows.shape[1] < min(self.k, len(self.points)):
            found = self.index.query_all(design, ahead)
        return replace(self._prediction(self._vote(found.first(self.k))), carry=found)

    def neighbours(self, query: Floats) -> Neighbourhood:
        p = self.config.power
        if not self.k or self.index is None:
            return Neighbourhood(np.zeros(0, np.int64), np.zeros(0), p)
        found = self.index.query(query[None], min(self.k, len(self.points)))
        votes = fill_places(self.targets.places[found.rows], self.k) > 0
        return Neighbourhood(
            found.rows[votes], found.distances[votes] * self.index.training.unit, p
        )

    def _search_is_costly(self) -> bool:
        """Tell whether a search is worth keeping for later steps."""
        is_wide = self.points.shape[1] > FEW_FEATURES
        return is_wide and self.points.size > COSTLY_CELLS_PER_NEIGHBOUR * self.k

    def _vote(self, neighbours: Neighbours) -> Floats:
        targets, filled = self.targets, None
        if targets.frequency is not None:
            filled = fill_places(targets.places[neighbours.rows], self.k)
        return targets.vote(neighbours, filled, self.config.by_distance)

    def _prediction(self, answers: Floats) -> Prediction:
        if not self.targets.n_classes:
            return Prediction(answers[:, 0], carry=_NOT_SEARCHED)
        scores = answers[:, 1] - answers[:, 0] if self.targets.n_classes == 2 else None
        return Prediction(answers.argmax(axis=1).astype(np.float64), answers, scores, _NOT_SEARCHED)

    def summary(self) -> Mapping[str, Any]:
        return {"neighbours": self.k, "stored_rows": len(self.points)}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any] | None] = {
            "points": self.points,
            "y": self.targets.y,
            "k": np.array([self.k]),
            "sample_weight": self.targets.sample_weight,
            "frequency": self.targets.frequency,
        }
        return {name: array for name, array in arrays.items() if array is not None}
