"""A fitted kernel machine: h(z) = θ₀ + Σ βᵢ K(z, xᵢ), once for each pair of classes."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import combinations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..core.array_reader import ArrayReader
from ..core.capabilities import Support, Weights
from ..core.contract import Prediction
from ..core.settings import Settings
from ..runtime.threads import over_rows
from .gram import TILE
from .similarity import Kernel

MAX_ROWS = 200_000
MAX_CLASSES = 100


@cache
def class_pairs(classes: int) -> tuple[tuple[int, int], ...]:
    """The negative and the positive class of each machine. Regression has one machine too."""
    return tuple(combinations(range(max(classes, 2)), 2))


@dataclass(frozen=True, eq=False)
class SupportVectors:
    kernel: Kernel
    classes: int
    box: float
    epsilon: float
    rows: Ints
    vectors: Floats
    multipliers: Floats
    """Vectors by rival classes: each one's β against each class but its own."""
    machines: Ints
    """The machine that each of those multipliers belongs to."""
    intercepts: Floats
    slopes: Floats | None
    """For the linear kernel, each machine's w = Σ βᵢ xᵢ."""

    def predict(self, design: Floats) -> Prediction:
        values = np.empty(len(design))

        def fill(start: int, stop: int) -> None:
            scores = self._scores(design[start:stop])
            values[start:stop] = self._vote(scores) if self.classes > 2 else scores[0]

        over_rows(fill, len(design), TILE * max(1, 16 // len(self.intercepts)))
        if self.classes == 2:
            return Prediction((values > 0).astype(np.float64), scores=values)
        return Prediction(values)

    def _scores(self, points: Floats) -> Floats:
        if self.slopes is None:
            count = len(self.intercepts)
            sums = self.kernel.expand(self.vectors, self.multipliers, self.machines, count, points)
        else:
            sums = np.einsum("mf,tf->mt", self.slopes, points)
        return sums + self.intercepts[:, None]

    def _vote(self, scores: Floats) -> Ints:
        """The class that wins most of its duels; the first, if several do."""
        wins = np.zeros((self.classes, scores.shape[1]), np.int64)
        for (negative, positive), won in zip(class_pairs(self.classes), scores > 0, strict=True):
            wins[positive] += won
            wins[negative] += ~won
        winners: Ints = wins.argmax(axis=0)
        return winners

    def support(self) -> Support:
        return Support(self.rows, np.abs(self.multipliers).max(axis=1), self.box)

    def margin(self) -> float:
        return 1.0 if self.classes else self.epsilon

    def weights(self) -> Weights | None:
        if self.slopes is None or self.classes > 2:  # those belong to pairs, not to classes
            return None
        return Weights(self.intercepts, self.slopes)

    def summary(self) -> Mapping[str, Any]:
        return {
            "support_vectors": len(self.rows),
            "at_bound": int(np.count_nonzero(self.support().multipliers >= self.box)),
        }

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {
            "gamma": np.array([self.kernel.gamma]),
            "rows": self.rows,
            "vectors": self.vectors,
            "multipliers": self.multipliers,
            "machines": self.machines,
            "intercepts": self.intercepts,
        } | ({} if self.slopes is None else {"slopes": self.slopes})


def restore(stored: ArrayReader, settings: Settings) -> SupportVectors:
    stored.require(stored.n_classes <= MAX_CLASSES, "it has too many classes")
    model, terms, count = settings.model, len(stored.terms), len(class_pairs(stored.n_classes))
    gamma = float(stored.floats("gamma", (1,))[0])
    stored.require(gamma > 0, "gamma is not positive")
    rows = stored.ints("rows", (None,), 0, MAX_ROWS)
    by_rivals = len(rows), max(stored.n_classes - 1, 1)
    return SupportVectors(
        Kernel.of(model, gamma),
        stored.n_classes,
        model["C"],
        model["epsilon"],
        rows,
        stored.floats("vectors", (len(rows), terms)),
        stored.floats("multipliers", by_rivals),
        stored.ints("machines", by_rivals, 0, count),
        stored.floats("intercepts", (count,)),
        stored.floats("slopes", (count, terms)) if model["kernel"] == "linear" else None,
    )
