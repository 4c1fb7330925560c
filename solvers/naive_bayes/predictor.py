"""A fitted naive Bayes model: p(class | x) ∝ p(class) · Π p(xⱼ | class)."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints, kernel_ready
from ..core.contract import Prediction
from ..evaluation.losses import softmax
from ..runtime.compiled import FAST, kernel
from ..runtime.pausing import slice_length
from ..runtime.threads import over_rows

BLOCK_CELLS = 2**15  # rows × classes, which stay in the processor's cache
MIN_BLOCK_ROWS = 256
MAX_DISTANCE = 1e300  # a squared distance is capped, so that a sum of them stays finite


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

    def predict(self, design: Floats) -> Prediction:
        n_classes = len(self.class_priors)
        values, probabilities = np.empty(len(design)), np.empty((len(design), n_classes))
        log_odds = np.empty(len(design)) if n_classes == 2 else None

        def fill_block(start: int, stop: int) -> None:
            scores = self._log_joint(design[start:stop])
            values[start:stop] = scores.argmax(axis=0)
            probabilities[start:stop] = softmax(scores).T
            if log_odds is not None:
                log_odds[start:stop] = np.nan_to_num(scores[1] - scores[0])

        max_rows = max(slice_length(self.means.size / 4), MIN_BLOCK_ROWS)
        over_rows(fill_block, len(design), min(1 + BLOCK_CELLS // n_classes, max_rows))
        return Prediction(values, probabilities, log_odds)

    def _log_joint(self, design: Floats) -> Floats:
        """Return log p(class) + Σ log p(xⱼ | class) as classes by rows, less a row's constant."""
        features = self._informative_gaussians()
        means = self.means.take(features, axis=1)
        deviations = np.sqrt(self.variances.take(features, axis=1))
        with np.errstate(divide="ignore"):
            log_priors = np.log(self.class_priors)[:, None]
            at_the_means = log_priors - np.log(deviations).sum(axis=1, keepdims=True)
            scores = np.repeat(at_the_means, len(design), axis=1)
            _subtract_distances(kernel_ready(design), features, means, 1 / deviations, scores)
            for feature in self.tables:
                if feature < self.n_features_used:
                    scores += np.log(self.density(feature, design[:, feature]))
        # Without smoothing a row can be impossible in every class. Then only the priors are left.
        scores[:, scores.max(axis=0) == -np.inf] = log_priors
        return scores

    def _informative_gaussians(self) -> Ints:
        """List the Gaussians that differ by class. The others cancel, but would cost digits."""
        differs = ((self.means != self.means[0]) | (self.variances != self.variances[0])).any(0)
        differs[list(self.tables)] = False
        return np.flatnonzero(differs[: self.n_features_used])

    def priors(self) -> Floats:
        return self.class_priors

    def density(self, term: int, values: Floats) -> Floats:
        if (table := self.tables.get(term)) is not None:
            codes = np.rint(values)
            is_known = (codes >= 0) & (codes < table.shape[1])
            return np.where(is_known, table[:, np.where(is_known, codes, 0).astype(np.int64)], 0.0)
        mean, deviation = self.means[:, term, None], np.sqrt(self.variances[:, term, None])
        with np.errstate(over="ignore"):
            gaussian: Floats = np.exp(-0.5 * ((values - mean) / deviation) ** 2)
            gaussian /= deviation * (2 * np.pi) ** 0.5
        return gaussian

    def summary(self) -> Mapping[str, Any]:
        n_tables = sum(feature < self.n_features_used for feature in self.tables)
        return {"gaussian_terms": self.n_features_used - n_tables, "category_terms": n_tables}

    def arrays(self) -> Mapping[str, NDArray[Any]]:
        return {
            "priors": self.class_priors,
            "means": self.means,
            "variances": self.variances,
            "heard": np.array([self.n_features_used]),  # the name in saved models
        } | {f"table{feature}": table for feature, table in self.tables.items()}


@kernel(fastmath=FAST, allocates=False)
def _subtract_distances(
    design: Floats, features: Ints, means: Floats, inverse_deviations: Floats, scores: Floats
) -> None:
    """Subtract ½ Σ ((x − μ) / σ)², over these features, from each scores[class, row]."""
    for row in range(len(design)):
        for label in range(len(means)):
            total = 0.0
            for j in range(len(features)):
                x = design[row, np.uint64(features[j])]
                z = (x - means[label, j]) * inverse_deviations[label, j]
                total += z * z
            scores[label, row] -= 0.5 * total if total < MAX_DISTANCE else MAX_DISTANCE
