"""Powers of centred columns, which span the same polynomials as the raw powers.

year⁴ is nearly a combination of the lower powers of year, and float64 rounds the difference away.
(year − 2017)⁴ keeps it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ..common.data import Floats, Ints, kernel_ready
from ..core.contract import Problem
from ..preprocessing.preprocessor import Preprocessor


@dataclass(frozen=True, eq=False)
class CentredPowers:
    """The terms, rebuilt as products of u = (column − centre)/unit.

    The columns are the design's first. Term 0 is the constant 1, and term j is term parents[j − 1]
    times the u of the column lasts[j − 1].
    """

    centres: Floats
    units: Floats
    parents: Ints
    lasts: Ints
    through_origin: bool
    """A model with no constant is 0 at the origin, so each term's first factor is not centred."""

    @classmethod
    def of(cls, problem: Problem, *, has_intercept: bool) -> Self:
        columns = problem.design[:, : problem.base.shape[1]]
        centres, constant = np.median(columns, axis=0), constant_terms(problem, has_intercept)
        centres[constant] = 0
        through_origin = not (has_intercept or constant)
        units = np.ldexp(1.0, np.frexp(np.abs(columns - centres).max(axis=0))[1])  # exact divisors
        return cls(centres, units, *term_recurrence(problem.preprocessor), through_origin)

    @np.errstate(over="ignore", invalid="ignore")
    def expand(self, design: Floats) -> Floats:
        columns = design[:, : len(self.centres)]
        u = ((columns - self.centres) / self.units).T
        first = (columns / self.units).T if self.through_origin else u
        terms = np.empty((len(self.lasts), len(design)))
        for j, (parent, last) in enumerate(zip(self.parents, self.lasts, strict=True)):
            terms[j] = terms[parent - 1] * u[last] if parent else first[last]
        return kernel_ready(terms.T)

    @np.errstate(over="ignore", invalid="ignore")
    def to_design(self, shift: Floats, scale: Floats, constant: list[int]) -> Floats:
        """The matrix that turns weights of these terms into weights of the design's.

        design = (raw term − shift) / scale. Each product is multiplied out, one factor at a time.
        Its constant part goes to the terms in `constant`.
        """
        n_columns, size = len(self.centres), len(self.lasts) + 1
        centres = shift[:n_columns] + self.centres * scale[:n_columns]
        units = self.units * scale[:n_columns]
        times = np.zeros((size, n_columns), np.int64)  # the term that is this one times a column
        times[self.parents, self.lasts] = np.arange(1, size)
        polynomials = np.zeros((size, size))
        polynomials[0, 0] = 1
        for j, (parent, last) in enumerate(zip(self.parents, self.lasts, strict=True), 1):
            lower = np.flatnonzero(polynomials[parent])
            coefficients = polynomials[parent, lower] / units[last]
            polynomials[j, times[lower, last]] = coefficients
            if parent or not self.through_origin:
                polynomials[j, lower] -= centres[last] * coefficients
        matrix = polynomials[1:, 1:].T
        matrix[constant] += polynomials[1:, 0]
        return matrix * scale[:, None]


def constant_terms(problem: Problem, has_intercept: bool) -> list[int]:
    """The 0/1 terms that add up to 1, and so stand in for an intercept that the model lacks."""
    groups = problem.preprocessor.complete_groups
    return groups[0] if groups and not has_intercept else []


def term_recurrence(preprocessor: Preprocessor) -> tuple[Ints, Ints]:
    """`parents` and `lasts`, as `CentredPowers` defines them."""
    factors = preprocessor.factors
    position = {term: j for j, term in enumerate([(), *factors])}
    return np.array([position[term[:-1]] for term in factors]), np.array([t[-1] for t in factors])
