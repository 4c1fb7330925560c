"""How far each of many rows is from another class. That does not depend on ε."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.attacks.config import EvasionConfig
from fitscope.solvers.attacks.evasion.attacker import Attacker
from fitscope.solvers.common.data import Data, Floats, Ints
from fitscope.solvers.training.checks.rows import random_rows
from fitscope.solvers.training.model import Model

from ..round_numbers import next_round

SEARCHED_ROWS, EXACT_CELLS = 500, 2_000_000
PILOT_ROWS = 32  # the first held-out rows, from which the first point and ε are chosen
SMALL_TABLE_CELLS = 20_000
SMALL_TABLE_BLOCK, SEARCH_BLOCK, EXACT_BLOCK_CELLS = 1000, 160, 200_000
FLIPPED_AT_FIRST = 0.15  # of the correctly classed rows
OVERSHOOT = 1.1  # so that the first path is seen to cross the boundary


@dataclass(frozen=True, eq=False)
class Survey:
    """The attack on some rows of the table: a sample of the held-out ones, and then others."""

    attacker: Attacker
    config: EvasionConfig
    data: Data
    """The whole table."""
    rows: Ints
    n_held_out: int
    deltas: Floats
    distances: Floats
    """For the rows that have been attacked so far. It is 0 for one that is wrong already."""

    @property
    def held_out_distances(self) -> Floats:
        return self.distances[: self.n_held_out]

    def position_of(self, row: int | None) -> int | None:
        """Find a row of the table among those that have been attacked."""
        found = np.flatnonzero(self.rows[: len(self.distances)] == row)
        return int(found[0]) if len(found) else None

    def flipped(self, epsilon: float) -> Ints:
        """Return the correctly classed rows that lose their class within ε."""
        return self.rows[np.flatnonzero((self.distances > 0) & (self.distances <= epsilon))]

    def accuracy(self, epsilons: ArrayLike) -> Floats:
        """Return the held-out accuracy under attack at each ε."""
        distances, weights = self.held_out_distances, self.data.sample_weight
        weights = None if weights is None else weights[self.rows[: len(distances)]]
        if weights is not None and not weights.any():
            weights = None
        survives = distances > np.reshape(epsilons, (-1, 1))
        return np.asarray(np.average(survives, axis=1, weights=weights))

    @property
    def _pilot(self) -> Floats:
        return self.held_out_distances[:PILOT_ROWS]

    @cached_property
    def first_row(self) -> int:
        """A correctly classed row, central and fairly near another class. No norm changes it."""
        rows = self.rows[np.flatnonzero(self._pilot)]
        if not len(rows):
            return int(self.rows[0])
        n_missing = np.isnan(self.data.X[rows]).sum(axis=1)
        rows, known = rows[n_missing == n_missing.min()], self.attacker.known
        free, fill = self.attacker.threat.unit > 0, self.attacker.model.preprocessor.fill
        own, others = (
            np.where(np.isnan(X), 0, X - fill)[:, free] for X in (self.data.X[rows], known.X)
        )
        scale = np.maximum(others.std(axis=0), np.median(others.std(axis=0)) / 1e6) + 1e-300
        gaps = [
            np.linalg.norm((others - x)[known.y != y] / scale, axis=1).min(initial=np.inf)
            for x, y in zip(own, self.data.y[rows], strict=True)
        ]
        near = np.argsort(gaps, kind="stable")[len(rows) // 16 : len(rows) // 4 + 1]
        return int(rows[near[np.abs(own[near] / scale).max(axis=1).argmin()]])

    @cached_property
    def first_epsilon(self) -> float:
        """A round ε that flips `first_row`, and a fair part of the others."""
        pilot = self._pilot
        is_usable = (pilot > 1e-99) & np.isfinite(pilot)
        if not is_usable.any():
            return 1.0
        own = pilot[is_usable & (self.rows[: len(pilot)] == self.first_row)].max(initial=0)
        return next_round(max(OVERSHOOT * own, np.quantile(pilot[is_usable], FLIPPED_AT_FIRST)), 1)


def surveys(
    prepared: PreparedExperiment, model: Model, config: EvasionConfig, held_out: Ints, drawn: Ints
) -> Iterator[Survey]:
    """Attack a sample of the `held_out` rows and all of the `drawn` ones, a block at a time."""
    data, train = prepared.source.data, prepared.train
    attacker = Attacker.of(model, train, config, image=prepared.source.image is not None)
    n_columns = len(data.columns)
    usual = max(EXACT_CELLS // n_columns * attacker.is_exact, SEARCHED_ROWS)
    limit = {"auto": usual, "all": len(held_out)}.get(str(config.rows)) or int(config.rows)
    sample = held_out[random_rows(len(held_out), limit)]
    rows = np.concatenate([sample, np.setdiff1d(drawn, sample)])
    if attacker.is_exact:
        first = block = max(EXACT_BLOCK_CELLS // n_columns, PILOT_ROWS)
    elif train.X.size <= SMALL_TABLE_CELLS:
        first = block = SMALL_TABLE_BLOCK
    else:
        first, block = PILOT_ROWS, SEARCH_BLOCK
    deltas, distances, end = np.zeros((len(rows), n_columns)), np.zeros(len(rows)), 0
    for part in np.split(rows, range(first, len(rows), block)):
        start, end = end, end + len(part)
        deltas[start:end], distances[start:end] = attacker.attack(data.X[part], data.y[part])
        yield Survey(attacker, config, data, rows, len(sample), deltas[:end], distances[:end])
