"""A fitted naive Bayes model: p(class | x) ∝ p(class) · Π p(xⱼ | class)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Column, Floats, Ints, kernel_ready
from ..core.contract import Prediction
from ..runtime.threads import balanced_block, over_rows
from .counts import CountLikelihood
from .kernels import TILE_ROWS, choose_classes, log_gaussians
from .ranking import Ranking, rank_terms

BLOCK_CELLS = 2**17  # rows × classes, which stay in the processor's cache
BLOCK_OPERATIONS = 3_000_000  # a smaller block is not worth waking a thread
SUMMARY_TERMS = 10  # for each class


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    class_priors: Floats
    means: Floats
    variances: Floats
    """Classes by features, as the means are."""
    tables: Mapping[int, Floats]
    """For each categorical feature, p(category | class) as classes by categories."""
    n_features_used: int
    """How many features, from the first, are in the product."""
    counted: CountLikelihood | None = None
    """The multinomial or Bernoulli features. Their Gaussians are the same in every class."""
    terms: tuple[Column, ...] = ()
    class_names: tuple[str, ...] = ()
    """Empty once restored, since a predictor's arrays hold no text."""

    def predict(self, design: Floats) -> Prediction:
        n_classes = len(self.class_priors)
        values, probabilities = np.empty(len(design)), np.empty((len(design), n_classes))
        log_odds = np.empty(len(design)) if n_classes == 2 else None

        def fill_block(rows: slice) -> None:
            scores, best = self._log_joint(design[rows])
            choose_classes(scores, best, values[rows])
            if log_odds is not None:
                log_odds[rows] = np.nan_to_num(scores[1] - scores[0])
            scores -= best
            odds = np.exp(scores, out=scores)
            odds /= odds.sum(axis=0)
            probabilities[rows] = odds.T

        self._over_blocks(fill_block, len(design))
        return Prediction(values, probabilities, log_odds)

    def predict_values(self, design: Floats) -> Floats:
        values = np.empty(len(design))
        self._over_blocks(
            lambda rows: choose_classes(*self._log_joint(design[rows]), values[rows]), len(design)
        )
        return values

    def _over_blocks(self, work: Callable[[slice], None], n_rows: int) -> None:
        n_classes, n_features = self.means.shape
        most = min(BLOCK_CELLS // n_classes, BLOCK_OPERATIONS // ((n_classes + 3) * n_features))
        block = balanced_block(n_rows, max(most, TILE_ROWS))
        over_rows(lambda start, stop: work(slice(start, stop)), n_rows, block)

    def _log_joint(self, design: Floats) -> tuple[Floats, Floats]:
        """Return log p(class) + Σ log p(xⱼ | class) as classes by rows, and each row's highest.

        A constant of each row is left out.
        """
        scores = log_gaussians(kernel_ready(design), *self._gaussians)
        if self.counted:
            scores += self.counted.log_likelihoods(design, self.n_features_used)
        for feature in self.tables:
            if feature < self.n_features_used:
                scores += _log(self.density(feature, design[:, feature]))
        best = scores.max(axis=0)
        # Without smoothing a row can be impossible in every class. Then only the priors are left.
        if self.tables and (is_impossible := best == -np.inf).any():
            log_priors = _log(self.class_priors)
            scores[:, is_impossible], best[is_impossible] = log_priors[:, None], log_priors.max()
        return scores, best

    @cached_property
    def _gaussians(self) -> tuple[Ints, Floats, Floats, Floats]:
        """The features whose Gaussians differ by class, their μ and 1/σ, and each score at μ.

        The other Gaussians cancel, but would cost digits.
        """
        differs = ((self.means != self.means[0]) | (self.variances != self.variances[0])).any(0)
        differs[list(self.tables)] = False
        features = np.flatnonzero(differs[: self.n_features_used])
        deviations = np.sqrt(self.variances.take(features, axis=1))
        peaks = _log(self.class_priors) - np.log(deviations).sum(axis=1)
        return features, self.means.take(features, axis=1), 1 / deviations, peaks

    def priors(self) -> Floats:
        return self.class_priors

    def density(self, term: int, values: Floats) -> Floats:
        if (table := self.tables.get(term)) is not None:
            codes = np.rint(values)
            is_known = (codes >= 0) & (codes < table.shape[1])
            known_codes = np.where(is_known, codes, 0).astype(np.int64)
            return np.where(is_known, table.take(known_codes, axis=1), 0.0)
        if self.counted and (position := self.counted.position(term)) is not None:
            return self.counted.factors(position, values)
        mean, deviation = self.means[:, term, None], np.sqrt(self.variances[:, term, None])
        with np.errstate(over="ignore"):
            gaussian: Floats = np.exp(-0.5 * ((values - mean) / deviation) ** 2)
            gaussian /= deviation * (2 * np.pi) ** 0.5
        return gaussian

    def ranking(self, n_most: int) -> Ranking | None:
        if self.counted is None:
            return None
        return rank_terms(self.counted, self.terms, self.n_features_used, n_most)

    def summary(self) -> Mapping[str, Any]:
        n_tables = sum(feature < self.n_features_used for feature in self.tables)
        n_counted = self.counted.n_among(self.n_features_used) if self.counted else 0
        n_gaussians = self.n_features_used - n_tables - n_counted
        others = {"gaussian_terms": n_gaussians, "category_terms": n_tables}
        if self.counted is None:
            return others
        summary: dict[str, Any] = {f"{self.counted.name}_terms": n_counted}
        summary |= {key: n_terms for key, n_terms in others.items() if n_terms}
        if self.class_names:
            noun, _, by_class = rank_terms(
                self.counted, self.terms, self.n_features_used, SUMMARY_TERMS
            )
            summary[f"top_{noun}s"] = {
                name: [{noun: term.name, "ratio": term.ratio} for term in telling]
                for name, telling in zip(self.class_names, by_class, strict=True)
            }
        return summary

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        arrays: dict[str, NDArray[Any]] = {
            "priors": self.class_priors,
            "means": self.means,
            "variances": self.variances,
            "heard": np.array([self.n_features_used]),  # the name in saved models
        }
        if self.counted:
            arrays["counted"] = self.counted.features
            arrays["occurrences"] = self.counted.occurrences
            arrays["class_totals"] = self.counted.class_totals
        return arrays | {f"table{feature}": table for feature, table in self.tables.items()}


@np.errstate(divide="ignore")
def _log(probabilities: Floats) -> Floats:
    return np.log(probabilities)
