"""How far each of many rows is from another class. That does not depend on ε."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.attacks.config import EvasionConfig
from fitscope.solvers.attacks.evasion.attacker import (
    EXACT_BLOCK_CELLS,
    SEARCHED_ROWS,
    Attacker,
    accuracy_at,
)
from fitscope.solvers.common.data import Data, Floats, Ints, take_weights
from fitscope.solvers.training.checks.rows import random_rows
from fitscope.solvers.training.model import Model

from ..round_numbers import SMALLEST, next_round

EXACT_CELLS = 2_000_000
SMALL_TABLE_CELLS, SMALL_TABLE_BLOCK = 20_000, 1000
FIRST_SEARCH_BLOCK, SEARCH_BLOCK = 32, 160  # a slow search soon has something to show
FLIPPED_AT_FIRST = 0.15  # of the correctly classed rows
IDEAL_DISTANCE, TOLERANCE = 0.7, 0.15  # in units of ε, so that a path is seen to cross the boundary


@dataclass(frozen=True, eq=False)
class RowAttacks:
    """The attack on the drawn rows of the table, and on a sample of the held-out ones."""

    attacker: Attacker
    config: EvasionConfig
    data: Data
    """The whole table."""
    rows: Ints
    is_held_out: NDArray[np.bool_]
    """Which of `rows` are in the sample."""
    n_first: int
    """The rows of the first block. They choose the point and ε, which then keep still."""
    deltas: Floats
    distances: Floats
    """For the rows that have been attacked so far. It is 0 for one that is wrong already."""

    @property
    def held_out_distances(self) -> Floats:
        return self.distances[self.is_held_out[: len(self.distances)]]

    def position_of(self, row: int | None) -> int | None:
        """Find a row of the table among those that have been attacked."""
        found = np.flatnonzero(self.rows[: len(self.distances)] == row)
        return int(found[0]) if len(found) else None

    def flipped(self, epsilon: float) -> Ints:
        """Return the correctly classed rows that lose their class within ε."""
        return self.rows[np.flatnonzero((self.distances > 0) & (self.distances <= epsilon))]

    def accuracy(self, epsilons: Sequence[float] | Floats) -> Floats:
        """Return the held-out accuracy under attack at each ε."""
        distances = self.held_out_distances
        rows = self.rows[self.is_held_out][: len(distances)]
        return accuracy_at(epsilons, distances, take_weights(self.data.sample_weight, rows))

    @cached_property
    def _pilot(self) -> tuple[Ints, Floats]:
        """The rows of the first block that can be flipped, and their distances."""
        distances = self.distances[: self.n_first]
        can_flip = np.flatnonzero((distances > SMALLEST) & np.isfinite(distances))
        return self.rows[can_flip], distances[can_flip]

    @cached_property
    def first_epsilon(self) -> float:
        """A round ε that flips a fair part of the rows, and a held-out one among them."""
        rows, distances = self._pilot
        if not len(rows):
            return 1.0
        least = min(distances[self._is_held_out(rows)], default=0)
        return next_round(max(float(np.quantile(distances, FLIPPED_AT_FIRST)), least), 1)

    def _is_held_out(self, rows: Ints) -> NDArray[np.bool_]:
        return np.isin(rows, self.rows[self.is_held_out])

    def first_row(self, epsilon: float) -> int:
        """A correctly classed row that flips well within ε: if it can be, held out and central."""
        rows, distances = self._pilot
        if not len(rows):
            return int(self.rows[np.argmax(self.distances[: self.n_first] > 0)])
        X = self.data.X[rows]
        ranks = X.argsort(axis=0, kind="stable").argsort(axis=0) / len(rows)
        off_centre = np.abs(ranks - 0.5).max(axis=1)
        misfit = np.maximum(np.abs(distances / (epsilon or 1) - IDEAL_DISTANCE), TOLERANCE)
        faults = (
            off_centre,
            misfit,
            np.isnan(X).any(1),
            ~self._is_held_out(rows),
            distances > epsilon,
        )
        return int(rows[np.lexsort(faults)[0]])  # the last fault counts most


def attack_rows(
    prepared: PreparedExperiment, model: Model, config: EvasionConfig, held_out: Ints, drawn: Ints
) -> Iterator[RowAttacks]:
    """Attack a sample of the `held_out` rows and all of the `drawn` ones, a block at a time."""
    data, train = prepared.source.data, prepared.train
    attacker = Attacker.of(model, train, config, image=prepared.source.image is not None)
    n_columns = len(data.columns)
    usual = max(EXACT_CELLS // n_columns * attacker.is_exact, SEARCHED_ROWS)
    limit = {"auto": usual, "all": len(held_out)}.get(str(config.rows)) or int(config.rows)
    sample = held_out[random_rows(len(held_out), limit)]
    if attacker.is_exact:
        first = block = max(EXACT_BLOCK_CELLS // n_columns, SEARCH_BLOCK)
    elif train.X.size <= SMALL_TABLE_CELLS:
        first = block = SMALL_TABLE_BLOCK
    else:
        first, block = FIRST_SEARCH_BLOCK, SEARCH_BLOCK
    # The rows that can light up go ahead of most of the sample.
    ahead = np.concatenate([sample[:first], np.setdiff1d(drawn, sample[:first])])
    rows = np.concatenate([ahead, sample[~np.isin(sample, ahead)]])
    is_held_out = np.isin(rows, sample)
    deltas, distances, end = np.zeros((len(rows), n_columns)), np.zeros(len(rows)), 0
    for part in np.split(rows, range(first, len(rows), block)):
        start, end = end, end + len(part)
        deltas[start:end], distances[start:end] = attacker.attack(data.X[part], data.y[part])
        yield RowAttacks(
            attacker, config, data, rows, is_held_out, first, deltas[:end], distances[:end]
        )
