"""Train nearest neighbours. There is nothing to minimise, so each step asks one neighbour more.

The loss curves then show the error for every k up to the chosen one.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints
from ..common.errors import InputError
from ..common.formatting import count
from ..core.capabilities import ExplanationSection
from ..core.contract import Problem, Termination
from ..core.settings import Settings
from . import explanation
from .predictor import Neighbours

SAMPLE_ROWS = 256  # the leave-one-out error is measured on at most this many
FEW_TERMS = 6
MAX_ROWS, MAX_ROWS_OF_FEW_TERMS = 200_000, 2_000_000


class NeighboursStepper:
    def __init__(self, problem: Problem, settings: Settings) -> None:
        _refuse_if_too_large(problem)
        self._problem, self._asked = problem, settings.model["k"]
        points, y = problem.design.copy(), problem.y.copy()
        k = min(self._asked, len(y))
        self._whole = Neighbours.of(points, y, problem.n_classes, k, settings.model)
        self._sample = np.arange(0, len(y), -(-len(y) // SAMPLE_ROWS))
        self.steps = 0

    @property
    def ending(self) -> Termination | None:
        if self.steps < self._whole.k:
            return None
        stored, asked = count(len(self._whole.y), "row"), count(self.steps, "neighbour")
        return Termination("converged", f"Stored {stored}; each prediction asks {asked}.")

    def advance(self, steps: int) -> None:
        self.steps = min(self.steps + steps, self._whole.k)

    def snapshot(self) -> Neighbours:
        return replace(self._whole, k=self.steps)

    def objective(self) -> float:
        """The error rate, or the MSE, when a training row may not ask itself."""
        fit, truth = self._whole, self._whole.y[self._sample]
        distances, rows = self._others
        if self.steps and rows.size:
            answers = fit.poll(distances[:, : self.steps], rows[:, : self.steps])
            guesses = answers.argmax(axis=1) if fit.classes else answers[:, 0]
        else:
            guesses = replace(fit, k=0).predict(fit.points[self._sample]).values
        with np.errstate(over="ignore"):
            return float(np.mean(guesses != truth if fit.classes else (guesses - truth) ** 2))

    @cached_property
    def _others(self) -> tuple[Floats, Ints]:
        """The neighbours of each sampled row, nearest first, without the row itself."""
        fit = self._whole
        asked = min(fit.k + 1, len(fit.y))
        distances, rows = fit.index.nearest(fit.points[self._sample], asked, fit.p)
        order = np.lexsort((rows, distances, rows == self._sample[:, None]))[:, :-1]
        return np.take_along_axis(distances, order, 1), np.take_along_axis(rows, order, 1)

    def explain(self) -> Sequence[ExplanationSection]:
        passages = explanation.method(self.snapshot())
        distances, rows = self._others
        distances, rows = distances[:1, : self.steps], rows[:1, : self.steps]
        if rows.size:
            passages.append(explanation.first_row(self._whole, self._problem, distances, rows))
        return passages

    def warnings(self) -> Sequence[str]:
        if self._asked == self._whole.k:
            return []
        return [f"k = {self._asked:,} exceeds the {self._whole.k:,} training rows; all are asked."]


def _refuse_if_too_large(problem: Problem) -> None:
    rows, terms = problem.design.shape
    if rows > (MAX_ROWS_OF_FEW_TERMS if terms <= FEW_TERMS else MAX_ROWS):
        raise InputError(
            f"Nearest neighbours takes at most {MAX_ROWS:,} rows, or {MAX_ROWS_OF_FEW_TERMS:,} "
            f"with up to {FEW_TERMS} terms, since a prediction may look at every row, and there "
            f"are {rows:,}. Use fewer rows, or choose the model forest."
        )
