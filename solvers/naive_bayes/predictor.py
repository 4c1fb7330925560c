"""A fitted naive Bayes model: p(class | x) ∝ p(class) · Π p(xⱼ | class)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, kernel_ready
from ..core.array_reader import ArrayReader
from ..core.contract import Prediction
from ..core.settings import Settings
from ..runtime.threads import over_rows
from .kernels import subtract_distances

BLOCK_CELLS = 2**17


@dataclass(frozen=True, eq=False)
class NaiveBayes:
    shares: Floats
    """Each class's share of the training rows."""
    means: Floats
    variances: Floats
    """Classes by terms, as the means are."""
    tables: Mapping[int, Floats]
    """For each category term, p(category | class) as classes by categories."""
    heard: int
    """How many terms, from the first, are in the product."""

    def predict(self, design: Floats) -> Prediction:
        classes = len(self.shares)
        values, probabilities = np.empty(len(design)), np.empty((len(design), classes))
        odds = np.empty(len(design)) if classes == 2 else None

        def fill(start: int, stop: int) -> None:
            scores = self._log_joint(design[start:stop])
            values[start:stop] = scores.argmax(axis=0)
            if odds is not None:
                odds[start:stop] = np.nan_to_num(scores[1] - scores[0])
            chances = np.exp(scores - scores.max(axis=0))
            probabilities[start:stop] = (chances / chances.sum(axis=0)).T

        over_rows(fill, len(design), 1 + BLOCK_CELLS // classes // 4)
        return Prediction(values, probabilities, odds)

    def _log_joint(self, design: Floats) -> Floats:
        """log p(class) + Σ log p(xⱼ | class), as classes by rows, up to a constant in each row."""
        # A bell that is the same in every class says nothing, and far out it would drown the rest.
        differs = ((self.means != self.means[0]) | (self.variances != self.variances[0])).any(0)
        differs[list(self.tables)] = False
        bells = np.flatnonzero(differs[: self.heard])
        spreads = np.sqrt(self.variances.take(bells, axis=1))
        with np.errstate(divide="ignore"):
            log_priors = np.log(self.shares)[:, None]
            heights = log_priors - np.log(spreads).sum(axis=1, keepdims=True)
            scores = np.repeat(heights, len(design), axis=1)
            means = self.means.take(bells, axis=1)
            subtract_distances(kernel_ready(design), bells, means, 1 / spreads, scores)
            for term in self.tables:
                if term < self.heard:
                    scores += np.log(self.density(term, design[:, term]))
        # Without smoothing a row can be impossible in every class. Then only the priors are left.
        scores[:, scores.max(axis=0) == -np.inf] = log_priors
        return scores

    def priors(self) -> Floats:
        return self.shares

    def density(self, term: int, values: Floats) -> Floats:
        if (table := self.tables.get(term)) is not None:
            codes = np.rint(values)
            known = (codes >= 0) & (codes < table.shape[1])
            return np.where(known, table[:, np.where(known, codes, 0).astype(np.int64)], 0.0)
        mean, spread = self.means[:, term, None], np.sqrt(self.variances[:, term, None])
        with np.errstate(over="ignore"):
            bell: Floats = np.exp(-0.5 * ((values - mean) / spread) ** 2)
            bell /= spread * (2 * np.pi) ** 0.5
        return bell

    def summary(self) -> Mapping[str, Any]:
        counted = sum(term < self.heard for term in self.tables)
        return {"gaussian_terms": self.heard - counted, "category_terms": counted}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {
            "priors": self.shares,
            "means": self.means,
            "variances": self.variances,
            "heard": np.array([self.heard]),
        } | {f"table{term}": table for term, table in self.tables.items()}


def restore(stored: ArrayReader, settings: Settings) -> NaiveBayes:
    classes, terms = stored.n_classes, len(stored.terms)
    shares = stored.floats("priors", (classes,))
    stored.require(_are_shares(shares), "the priors do not add up to 1")
    variances = stored.floats("variances", (classes, terms))
    stored.require((variances > 0).all(), "a variance is not positive")
    tables = {}
    for term, column in enumerate(stored.terms):
        if column.categories or f"table{term}" in stored:
            tables[term] = stored.floats(f"table{term}", (classes, len(column.categories) or 2))
            stored.require(_are_shares(tables[term]), f"table{term} does not add up to 1")
    heard = int(stored.ints("heard", (1,), 0, terms + 1)[0])
    return NaiveBayes(shares, stored.floats("means", (classes, terms)), variances, tables, heard)


def _are_shares(shares: Floats) -> bool:
    return bool(((shares >= 0) & (shares <= 1)).all()) and np.allclose(shares.sum(axis=-1), 1)
