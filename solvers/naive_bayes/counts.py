"""The likelihood of counted features, such as words (McCallum and Nigam, 1998).

    multinomial  p(x | class) ∝ Πⱼ θⱼ^xⱼ,  θⱼ = (count + α) / (the class's count + α · features)
    Bernoulli    p(x | class) = Πⱼ θⱼ if xⱼ > 0, else 1 − θⱼ,  θⱼ = (count + α) / (rows + 2α)

The logarithm of either is linear in the features, so predicting is one matrix product.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..common.data import Floats, Ints

MIN_SMOOTHING = 1e-290
"""Stands for 0. A row that no class can give then goes to the one with the fewest unseen words."""
MAX_SCORE = 1e300


@dataclass(frozen=True, eq=False)
class CountLikelihood:
    features: Ints
    """The design's counted columns, in order."""
    occurrences: Floats
    """Classes by `features`: the sum of each feature, or the number of rows that have it."""
    class_totals: Floats
    """The number, or total weight, of each class's rows."""
    smoothing: float
    is_bernoulli: bool

    @property
    def name(self) -> str:
        return "bernoulli" if self.is_bernoulli else "multinomial"

    @cached_property
    def trials(self) -> Floats:
        """What each class's occurrences are a fraction of: its rows, or all of its words."""
        return self.class_totals if self.is_bernoulli else self.occurrences.sum(axis=1)

    @cached_property
    def log_present(self) -> Floats:
        """log θ, as classes by `features`."""
        return self._log_smoothed(self.occurrences)

    @cached_property
    def log_absent(self) -> Floats:
        """log(1 − θ) for Bernoulli. A multinomial ignores what is absent."""
        if not self.is_bernoulli:
            return np.zeros_like(self.occurrences)
        return self._log_smoothed(self.trials[:, None] - self.occurrences)

    def _log_smoothed(self, counts: Floats) -> Floats:
        alpha = max(self.smoothing, MIN_SMOOTHING)
        n_outcomes = 2 if self.is_bernoulli else len(self.features)
        logs: Floats = np.log(counts + alpha) - np.log(self.trials + alpha * n_outcomes)[:, None]
        return logs

    def n_among(self, n_features: int) -> int:
        """How many of the design's first features are counted."""
        return int(np.searchsorted(self.features, n_features))

    def position(self, feature: int) -> int | None:
        """Where a column of the design is in `features`, if it is counted."""
        index = self.n_among(feature)
        return index if index < self.n_among(feature + 1) else None

    def log_likelihoods(self, design: Floats, n_features: int) -> Floats:
        """Return Σ log p(xⱼ | class) over the first features, less a constant of each row."""
        features = self.features[: self.n_among(n_features)]
        n_counted = len(features)
        if not n_counted:
            return np.zeros((len(self.trials), len(design)))
        is_one_run = features[-1] - features[0] == n_counted - 1  # which needs no copy
        cells = design[:, features[0] : features[-1] + 1] if is_one_run else design[:, features]
        if self.is_bernoulli:
            cells = (cells > 0).astype(np.float64)
        slopes, scores = self._slopes[:, :n_counted], np.zeros((len(self.trials), len(design)))
        scores[1:] = slopes @ cells.T
        if not np.isfinite(scores).all():
            np.nan_to_num(scores, copy=False, posinf=MAX_SCORE, neginf=-MAX_SCORE)
        if self.is_bernoulli:
            scores += self.log_absent[:, :n_counted].sum(axis=1, keepdims=True)
        return scores

    @cached_property
    def _slopes(self) -> Floats:
        """What one occurrence adds to each later class, beyond what it adds to the first.

        That leaves out a constant of each row, and two classes then need only one pass of BLAS.
        """
        slopes: Floats = self.log_present - self.log_absent
        return slopes[1:] - slopes[:1]

    def factors(self, position: int, values: Floats) -> Floats:
        """Return what one feature multiplies each class by, as classes by values."""
        present, absent = self.log_present[:, position, None], self.log_absent[:, position, None]
        logs = np.where(values > 0, present, absent) if self.is_bernoulli else present * values
        factors: Floats = np.exp(logs)
        return factors

    def mean_losses(self) -> Floats:
        """Return each feature's mean of −log p(xⱼ | class) over the training rows."""
        absences = self.class_totals[:, None] - self.occurrences
        total = self.class_totals.sum()
        logs = self.occurrences / total * self.log_present + absences / total * self.log_absent
        losses: Floats = -logs.sum(axis=0)
        return losses
