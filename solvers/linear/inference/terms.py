"""A model's terms rebuilt around their medians, so that no offset costs the covariance digits."""

from collections.abc import Iterator

import numpy as np

from ...common.data import Floats, Ints, spaced_rows
from ...core.contract import Problem
from ...runtime.pausing import checkpoint
from ..blocks import blocks
from ..centred_powers import CentredPowers, constant_terms
from ..design import raw_scaling

MEDIAN_ROWS = 1001  # a centre need only lie among the values


class CentredTerms:
    """The intercept's column of ones, and then the `CentredPowers`. They span the same fits.

    Without an intercept, the first column is zero.
    """

    def __init__(self, problem: Problem, has_intercept: bool) -> None:
        sample = problem.take(spaced_rows(len(problem.y), MEDIAN_ROWS))
        self._powers = powers = CentredPowers.of(sample, has_intercept=has_intercept)
        self._factors = problem.preprocessor.factors
        self.has_intercept, self.size = has_intercept, len(self._factors) + 1
        shift, scale = raw_scaling(problem)
        constant = constant_terms(problem, has_intercept)
        self.to_raw = np.zeros((self.size, self.size))
        """Turns these columns' weights into the intercept and the raw terms' coefficients."""
        self.to_raw[1:, 1:] = powers.to_design(shift, scale, constant) / scale[:, None]
        if has_intercept:
            self.to_raw[0] = self.expand((-shift / scale)[None])[0]  # the columns at the origin
        first = [0] if has_intercept else [term + 1 for term in constant]
        self.order: Ints = np.array([*first, *(j for j in range(1, self.size) if j not in first)])
        """The columns in use. Those that make up the constant come first, so none is aliased."""
        n_columns = len(powers.centres)
        self._offsets = np.abs(powers.centres + (shift / scale)[:n_columns]) / powers.units

    def expand(self, design: Floats) -> Floats:
        columns = np.empty((len(design), self.size))
        columns[:, 0] = self.has_intercept
        if self.size - 1 == len(self._powers.centres) and not self._powers.through_origin:
            np.subtract(design, self._powers.centres, out=columns[:, 1:])  # far quicker
            columns[:, 1:] /= self._powers.units
        else:
            columns[:, 1:] = self._powers.expand(design)
        return columns

    def in_blocks(self, design: Floats) -> Iterator[tuple[slice, Floats]]:
        """Yield some rows at a time, so that a long table is never copied whole."""
        for rows in blocks(*design.shape):
            checkpoint()
            yield rows, self.expand(design[rows])

    def rounding(self, deviations: Floats) -> Floats:
        """Each column's relative error in units of ε, which the offsets of its factors set."""
        of_factors = self._offsets / deviations[1 : len(self._offsets) + 1]
        return np.array([0, *(of_factors[list(term)].sum() for term in self._factors)])
