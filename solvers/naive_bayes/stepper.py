"""Train naive Bayes. One pass tallies the rows; each step then multiplies in one more term.

    minimise  −(1/m) Σ [log p(yᵢ) + Σⱼ log p(xᵢⱼ | yᵢ)]

Shares, means and variances solve this exactly, before smoothing.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..common.data import Floats
from ..common.errors import InputError
from ..common.formatting import count, number
from ..core.capabilities import ExplanationSection
from ..core.contract import Diagnosis, Problem, Termination
from ..core.settings import Settings
from . import explanation
from .predictor import NaiveBayes
from .tally import tally

NARROWEST = 1e-290  # below this a variance has lost its digits


class BayesStepper:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._problem, self._smoothing = problem, settings.model["smoothing"]
        self._var_smoothing = settings.model["var_smoothing"]
        with np.errstate(all="ignore"):
            self._tally = found = tally(problem)
            self._overall = found.overall_variances()
            self._floor = max(self._var_smoothing * (self._overall.max() or 1.0), NARROWEST)
            variances = found.variances + self._floor
        if not np.isfinite(variances).all() or self._underflows():
            raise InputError(
                "The values are too large or too small to square, so they have no variance. "
                "Set features.scale to standard."
            )
        tables = {term: self._smoothed(counts) for term, counts in found.counts.items()}
        shares = found.totals / found.totals.sum()
        self._whole = NaiveBayes(shares, found.means, variances, tables, len(problem.terms))
        self._costs = self._running_costs()
        self.steps = 0

    def _underflows(self) -> bool:
        if self._overall.max() > NARROWEST:
            return False
        numbers = np.delete(self._problem.design, list(self._tally.counts), axis=1)
        return bool(((numbers != numbers[0]) & (np.abs(numbers - numbers[0]) < 1e-140)).any())

    def _smoothed(self, counts: Floats) -> Floats:
        """(count + α) / (the class's count + α · categories)."""
        padded = counts + self._smoothing
        padded[padded.sum(axis=1) == 0] = 1
        table: Floats = padded / padded.sum(axis=1, keepdims=True)
        return table

    def _running_costs(self) -> Floats:
        """The objective with no term, with one, and so on."""
        found, fit = self._tally, self._whole
        bells = np.log(2 * np.pi) + np.log(fit.variances) + found.variances / fit.variances
        costs = (fit.shares[:, None] * bells).sum(axis=0) / 2
        for term, counts in found.counts.items():
            costs[term] = _cross_entropy(counts, fit.tables[term])
        return np.cumsum([_cross_entropy(found.totals, fit.shares), *costs])

    @property
    def ending(self) -> Termination | None:
        if self.steps < self._whole.heard:
            return None
        return Termination("converged", f"Multiplied the priors by {count(self.steps, 'term')}.")

    def advance(self, steps: int) -> None:
        self.steps = min(self.steps + steps, self._whole.heard)

    def objective(self) -> float:
        return float(self._costs[self.steps])

    def snapshot(self) -> NaiveBayes:
        return replace(self._whole, heard=self.steps)

    def explain(self) -> Sequence[ExplanationSection]:
        passages = explanation.method(self._whole, self._smoothing, self._floor)
        return passages + explanation.last_step(self._problem, self._tally, self.snapshot())

    def diagnose(self) -> Diagnosis | None:
        drowned = np.flatnonzero((self._overall > 0) & (self._overall < self._floor))
        if self._var_smoothing > 1e-6 or not len(drowned):  # a large floor is asked for on purpose
            return None
        terms = self._problem.terms
        return Diagnosis(
            f"The features need scaling: {terms[self._overall.argmax()].name} is so wide that "
            f"the variance floor, {number(self._floor, 2)}, drowns {terms[drowned[0]].name}.",
            {"features.scale": "standard"},
        )


def _cross_entropy(counts: Floats, chances: Floats) -> float:
    seen = counts > 0
    return float(-(counts[seen] * np.log(chances[seen])).sum() / counts.sum())
