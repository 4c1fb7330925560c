"""Samples drawn with replacement, in which a row of weight 2 is the same as that row twice.

A row of frequency f is ⌊f⌋ *units*, or at least one, which share its weight equally. Samples are
drawn from the units, so whole weights give the very draws that repeated rows would. If there would
be too many units, as with a survey's weights, each row is one unit with all of its weight.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..common.data import Floats, Ints
from ..core.contract import Problem
from ..runtime.compiled.random import State
from ..trees.kernels.structs import Indices
from ..trees.samples import Samples, exactly_summable
from .kernels import count_draws

MAX_UNITS = 1_000_000
MAX_UNITS_PER_ROW = 4
"""The units may exceed one of these two limits, but not both."""
MAX_REPEATED_ROWS = 5000
"""Beyond this and `MAX_UNITS_PER_ROW`, a member is given weights instead of repeated rows."""
DRAW_OPERATIONS = 100  # for each unit
COPY_OPERATIONS = 10  # for each cell of the design


@dataclass(frozen=True, eq=False)
class Bootstrap:
    copies: Floats
    """How many times each row was drawn."""
    n_distinct: Floats | float
    """How many different units of each drawn row were drawn."""
    left_out: Indices
    """The units that were not drawn."""


class Resampler:
    """Draws samples of one problem's rows, and makes the problems that members train on."""

    def __init__(self, problem: Problem, samples: Samples) -> None:
        self._problem, self.n_rows = problem, len(problem.y)
        self.n_units = self.n_rows
        self.unit_weights, self.unit_counts = samples.weights, samples.counts
        """The weight and the count of one unit of each row."""
        self._unit_frequency = problem.frequency
        self._row_of_unit: Indices | None = None
        """None while each row is one unit."""
        if problem.frequency is None:
            return
        units = np.maximum(np.floor(problem.frequency), 1.0)
        if self.n_rows < units.sum() <= max(MAX_UNITS, MAX_UNITS_PER_ROW * self.n_rows):
            self._row_of_unit = np.arange(self.n_rows, dtype=np.uint32).repeat(units.astype(int))
            self.n_units = len(self._row_of_unit)
            self.unit_weights = samples.weights / units
            self.unit_counts = exactly_summable(samples.counts / units)
            self._unit_frequency = problem.frequency / units

    def rows_of(self, units: Indices) -> Indices:
        return units if self._row_of_unit is None else self._row_of_unit[units]

    def per_unit(self, of_rows: Floats) -> Floats:
        return of_rows if self._row_of_unit is None else of_rows[self._row_of_unit]

    def bootstrap(self, random: State) -> Bootstrap:
        """Draw as many units as there are, all with the same probability (Efron, 1979)."""
        draws = np.zeros(self.n_units)
        count_draws(random, draws)
        return self._summarise(draws)

    def weighted_bootstrap(self, random: np.random.Generator) -> Bootstrap:
        """Draw a bootstrap sample with probabilities in proportion to the units' weights."""
        weights = self.per_unit(self.unit_weights)
        draws = random.multinomial(self.n_units, weights / weights.sum())
        return self._summarise(draws.astype(np.float64))

    def problem_of(self, sample: Bootstrap, *, with_weights: bool) -> Problem:
        """The drawn rows, which keep their weights if the member takes weights."""
        if with_weights and self._has_too_many_to_repeat:
            rows = np.flatnonzero(sample.copies)
            scale = sample.copies[rows]
        else:
            rows = np.arange(self.n_rows).repeat(sample.copies.astype(np.int64))
            scale = np.ones(len(rows))
        if self._problem.sample_weight is None:
            return self._problem.take(rows)
        if not with_weights:
            return self._take(rows, None, None)
        frequency = None if self._unit_frequency is None else self._unit_frequency[rows] * scale
        return self._take(rows, self.unit_weights[rows] * scale, frequency)

    def problem_drawn_by(
        self, probabilities: Floats, random: np.random.Generator, *, with_weights: bool
    ) -> Problem:
        """Draw a row for each unit. With weights, they add up to the problem's total weight."""
        rows = random.choice(self.n_rows, self.n_units, p=probabilities)
        if not with_weights:
            return self._take(rows, None, None)
        copies = np.ones(len(rows))
        if self._has_too_many_to_repeat:
            rows, times = np.unique(rows, return_counts=True)
            copies = times.astype(np.float64)
        return self._take(rows, copies * (self._problem.total_weight / self.n_units), copies)

    def evenly_spaced(self, max_units: int) -> Problem:
        """Take up to `max_units` evenly spaced units, with their weights."""
        units = np.linspace(0, self.n_units - 1, min(self.n_units, max_units)).astype(np.uint32)
        rows = self.rows_of(units).astype(np.int64)
        return self._take(rows, self.unit_weights[rows], None)

    @property
    def operations_per_problem(self) -> float:
        return self.n_units * (DRAW_OPERATIONS + COPY_OPERATIONS * len(self._problem.terms))

    @property
    def _has_too_many_to_repeat(self) -> bool:
        return self.n_units > max(MAX_REPEATED_ROWS, MAX_UNITS_PER_ROW * self.n_rows)

    def _summarise(self, draws: Floats) -> Bootstrap:
        left_out = (draws == 0).nonzero()[0].astype(np.uint32)
        if self._row_of_unit is None:
            return Bootstrap(draws, 1.0, left_out)
        copies, n_distinct = (
            np.bincount(self._row_of_unit, of_units).astype(np.float64)
            for of_units in (draws, draws > 0)
        )
        return Bootstrap(copies, n_distinct, left_out)

    def _take(self, rows: Ints, weights: Floats | None, frequency: Floats | None) -> Problem:
        weights, frequency = _unless_all_one(weights), _unless_all_one(frequency)
        if weights is None and frequency is not None:
            weights = np.ones(len(rows))
        return replace(self._problem.take(rows), frequency=frequency).reweighted(weights)


def _unless_all_one(weights: Floats | None) -> Floats | None:
    return None if weights is None or np.abs(weights - 1).max() < 1e-12 else weights
