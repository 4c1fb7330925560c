"""The weighted rows of a linear model, as the linear map from θ to their scores."""

from functools import cached_property

import numpy as np

from ..common.data import Floats
from ..core.contract import Problem
from ..optimizers.conditioning import sample_of
from ..runtime.products import product
from .gram import Gram

SAMPLE_CELLS, MIN_SAMPLE_ROWS = 100_000, 200


class Design:
    """θ holds, for each output in turn, the intercept and then a weight for each term."""

    def __init__(self, problem: Problem, has_intercept: bool) -> None:
        self.X, self.y, self.has_intercept = problem.design, problem.y, has_intercept
        self.n_samples: int = self.X.shape[0]
        self.n_features: int = self.X.shape[1]
        self.n_outputs = problem.n_classes if problem.n_classes > 2 else 1
        self.width: int = self.n_features + has_intercept
        """The entries of θ for each output."""
        self.sample_weight = problem.relative_weight
        self.targets = self.y[None, :]
        """Outputs by rows."""
        if self.n_outputs > 1:
            self.targets = (self.y == np.arange(self.n_outputs)[:, None]).astype(np.float64)
        self.known_gram: Gram | None = None

    def unpack(self, theta: Floats) -> tuple[Floats, Floats]:
        """The intercepts, and the weights as outputs by terms."""
        table = theta.reshape(-1, self.width)
        return (table[:, 0], table[:, 1:]) if self.has_intercept else (np.zeros(len(table)), table)

    def pack(self, intercepts: Floats, weights: Floats) -> Floats:
        parts = [intercepts[:, None], weights] if self.has_intercept else [weights]
        return np.concatenate(parts, axis=1).ravel()

    def apply(self, theta: Floats, X: Floats | None = None) -> Floats:
        """θᵀx for every row, or for those of X: outputs by rows."""
        intercepts, weights = self.unpack(theta)
        scores = product(weights, (self.X if X is None else X).T)
        scores += intercepts[:, None]
        return scores

    def apply_transpose(self, by_score: Floats) -> Floats:
        """Turn the derivatives by the scores into the gradient of the weighted mean loss."""
        by_score = self.weighted(by_score)
        return self.pack(by_score.sum(axis=1), product(by_score, self.X)) / self.n_samples

    def weighted(self, by_row: Floats) -> Floats:
        return by_row if self.sample_weight is None else by_row * self.sample_weight

    def weights(self) -> Floats:
        """Each row's weight, in a new array. They average 1."""
        return self.weighted(np.ones(self.n_samples))

    def mean(self, by_row: Floats) -> float:
        return float(self.weighted(by_row).sum()) / self.n_samples

    @property
    @np.errstate(all="ignore")
    def gram(self) -> Gram:
        if self.known_gram is None:
            self.known_gram = Gram.of(self.X, self.y, self.sample_weight, self.has_intercept)
        return self.known_gram

    @cached_property
    def weighted_terms(self) -> Floats:
        """[1 X]ᵀ, with each row scaled by the root of its weight. It is a copy of the design."""
        terms = np.ones((self.width, self.n_samples))
        terms[int(self.has_intercept) :] = self.X.T
        return terms if self.sample_weight is None else terms * np.sqrt(self.sample_weight)

    @cached_property
    def sample_moments(self) -> tuple[Floats, Floats]:
        """The mean and the variance of each term, over a sample of the rows."""
        sample = sample_of(self.X)
        sample = sample[:: 1 + min(sample.size // SAMPLE_CELLS, len(sample) // MIN_SAMPLE_ROWS)]
        return sample.mean(axis=0), sample.var(axis=0)

    @cached_property
    def mean_squares(self) -> Floats:
        """The weighted mean square of each term."""
        if self.sample_weight is None:
            return np.asarray(np.einsum("ij,ij->j", self.X, self.X) / self.n_samples)
        return np.asarray(
            np.einsum("i,ij,ij->j", self.sample_weight, self.X, self.X) / self.n_samples
        )


def raw_scaling(problem: Problem) -> tuple[Floats, Floats]:
    """(shift, scale) with design = (raw term − shift) / scale."""
    preprocessor, n_features = problem.preprocessor, problem.design.shape[1]
    if preprocessor.shift is None or preprocessor.scale is None:
        return np.zeros(n_features), np.ones(n_features)
    return preprocessor.shift, preprocessor.scale
