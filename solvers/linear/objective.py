"""Mean loss plus penalty over the training rows, as a function of one flat vector θ."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..common.data import Floats
from ..core.contract import Predictor, Problem
from ..core.settings import Settings
from ..evaluation.losses import Loss, loss_of
from .blocks import each_block
from .moments import Moments
from .penalty import strengths
from .predictors import PREDICTORS, LinearPredictor

MAP_SCORES = 1_500_000  # a map of the objective samples the rows to stay within this many
FEWEST_MAP_ROWS = 200
MOST_MOMENT_TERMS = 500
MOST_CACHED_CELLS = 500_000


class RowObjective(ABC):
    """What the descent engine needs of an objective."""

    loss: Loss
    outputs = 1
    intercept = False
    size: int
    """The length of θ."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self.problem, self.settings = problem, settings
        self.X, self.y, self.rows = problem.design, problem.y, len(problem.y)
        weights = problem.sample_weight
        self.row_weights = None if weights is None else weights / weights.mean()
        self.l1, self.l2 = strengths(settings.regularizer, self.rows)

    @abstractmethod
    def names(self) -> Sequence[str]: ...

    @abstractmethod
    def value(self, theta: Floats) -> float: ...

    @abstractmethod
    def gradient(self, theta: Floats) -> Floats: ...

    @abstractmethod
    def predictor(self, theta: Floats) -> Predictor: ...

    @abstractmethod
    def optimum(self) -> Floats | None: ...

    @abstractmethod
    def curvature(self, batch: int) -> float:
        """A bound L on the curvature that a batch of this size meets: a rate of 1/L is safe."""

    @abstractmethod
    def weight_scale(self) -> float:
        """Roughly how large a weight can be expected to be."""

    def value_at_zero(self) -> float:
        return self.value(np.zeros(self.size))

    def glance(self, theta: Floats) -> float:
        """The value, or on many rows a quick estimate of it."""
        return self.value(theta)

    def first_start(self) -> Floats:
        return np.zeros(self.size)

    def random_start(self, random: np.random.Generator) -> Floats:
        return random.standard_normal(self.size)

    def penalties(self) -> tuple[Floats, Floats]:
        return self.l1 * self.penalised, self.l2 * self.penalised

    @cached_property
    def penalised(self) -> Floats:
        """1 for a weight, 0 for an intercept."""
        mask = np.ones(self.size)
        if self.intercept:
            mask[:: self.size // self.outputs] = 0
        return mask

    def penalty(self, theta: Floats) -> float:
        if not (self.l1 or self.l2):
            return 0.0
        return float((self.l1 * np.abs(theta) + self.l2 * theta * theta) @ self.penalised)

    def weighted(self, by_row: Floats) -> Floats:
        return by_row if self.row_weights is None else by_row * self.row_weights


class _Pass(NamedTuple):
    """What one pass over the rows found at a θ."""

    key: bytes
    scores: Floats
    loss: float
    gradient: Floats | None


class LinearObjective(RowObjective):
    """θ holds, for each output in turn, the intercept and then a weight for each term."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        super().__init__(problem, settings)
        self.loss = loss_of(settings.model["name"], problem.n_classes)
        self.intercept = settings.model["intercept"]
        self.outputs = problem.n_classes if problem.n_classes > 2 else 1
        self.terms = self.X.shape[1]
        self.size = self.outputs * (self.terms + self.intercept)
        self.targets = self.y[None, :]
        if self.outputs > 1:
            self.targets = (self.y == np.arange(self.outputs)[:, None]).astype(np.float64)
        self._last_pass: _Pass | None = None

    def names(self) -> Sequence[str]:
        names = ["intercept"] * self.intercept + [term.name for term in self.problem.terms]
        if self.outputs == 1:
            return names
        return [f"{label}: {name}" for label in self.problem.target.categories for name in names]

    def unpack(self, theta: Floats) -> tuple[Floats, Floats]:
        """The intercepts, and the weights as outputs by terms."""
        table = theta.reshape(-1, self.terms + self.intercept)
        return (table[:, 0], table[:, 1:]) if self.intercept else (np.zeros(len(table)), table)

    def pack(self, intercepts: Floats, weights: Floats) -> Floats:
        parts = [intercepts[:, None], weights] if self.intercept else [weights]
        return np.concatenate(parts, axis=1).ravel()

    def predictor(self, theta: Floats) -> LinearPredictor:
        intercepts, weights = self.unpack(theta)
        return PREDICTORS[self.settings.model["name"]](intercepts.copy(), weights.copy())

    def apply(self, theta: Floats, X: Floats) -> Floats:
        """θᵀx: outputs by rows."""
        intercepts, weights = self.unpack(theta)
        scores = weights @ X.T
        scores += intercepts[:, None]
        return scores

    def gather(self, by_score: Floats) -> Floats:
        """The transpose of `apply`, averaged: turns derivatives by scores into one by θ."""
        by_score = self.weighted(by_score)
        return self.pack(by_score.sum(axis=1), by_score @ self.X) / self.rows

    def scores(self, theta: Floats) -> Floats:
        return self._pass(theta).scores

    @np.errstate(all="ignore")
    def value(self, theta: Floats) -> float:
        return self._pass(theta).loss + self.penalty(theta)

    @np.errstate(all="ignore")
    def gradient(self, theta: Floats) -> Floats:
        _, scores, _, gradient = self._pass(theta)
        if gradient is None:
            gradient = self.gather(self.loss.slopes(scores, self.targets))
        return gradient + 2 * self.l2 * self.penalised * theta

    def _pass(self, theta: Floats) -> _Pass:
        """The last one is kept, since a value, a gradient and a Hessian all start from it."""
        key, last = theta.tobytes(), self._last_pass
        if last is None or last.key != key:
            if self.X.size > MOST_CACHED_CELLS:
                last = self._pass_in_blocks(theta)
            else:
                scores = self.apply(theta, self.X)
                losses = self.weighted(self.loss.values(scores, self.targets))
                last = _Pass(key, scores, float(losses.sum()) / self.rows, None)
            self._last_pass = last
        return last

    def _pass_in_blocks(self, theta: Floats) -> _Pass:
        """Reading the rows is the main cost, so each gives its gradient while it is at hand."""
        scores = np.empty(self.targets.shape)

        def totals(part: slice) -> Floats:
            X, targets = self.X[part], self.targets[:, part]
            scores[:, part] = here = self.apply(theta, X)
            losses, slopes = self.loss.values(here, targets), self.loss.slopes(here, targets)
            if self.row_weights is not None:
                losses, slopes = losses * self.row_weights[part], slopes * self.row_weights[part]
            return np.append(losses.sum(), self.pack(slopes.sum(axis=1), slopes @ X))

        means = np.sum(each_block(totals, *self.X.shape), axis=0) / self.rows
        return _Pass(theta.tobytes(), scores, float(means[0]), means[1:])

    def glance(self, theta: Floats) -> float:
        if self.X.size <= MOST_CACHED_CELLS:
            return self.value(theta)
        some = slice(None, None, 1 + self.rows // FEWEST_MAP_ROWS)
        losses = self.loss.values(self.apply(theta, self.X[some]), self.targets[:, some])
        return float(losses.mean()) + self.penalty(theta)

    @np.errstate(all="ignore")
    def value_at_zero(self) -> float:
        losses = self.loss.values(np.zeros(self.targets.shape), self.targets)
        return float(self.weighted(losses).sum()) / self.rows

    @np.errstate(all="ignore")
    def values(self, thetas: Floats) -> Floats:
        """Exact for the squared loss. For the others, many θ on many rows see a fixed sample."""
        penalties: Floats = (self.l1 * np.abs(thetas) + self.l2 * thetas**2) @ self.penalised
        if self.loss.name == "squared" and self.terms <= MOST_MOMENT_TERMS:
            intercepts, w = self.unpack(thetas)
            moments = self.moments
            bias = intercepts + w @ moments.x_mean - moments.y_mean
            variance = moments.yy + ((w @ moments.xx - 2 * moments.xy) * w).sum(axis=1)
            penalties += np.maximum(variance, 0) + bias**2
            return penalties

        most = max(FEWEST_MAP_ROWS, MAP_SCORES // max(1, len(thetas) * self.outputs))
        rows = np.arange(self.rows)
        if most < self.rows:
            rows = np.random.default_rng(0).choice(self.rows, most, replace=False)
        X, targets = self.X[rows], self.targets[:, rows]
        shares = self.weighted(np.ones(self.rows))[rows]
        shares /= shares.sum()
        step = 1 + 15_000 // targets.size  # small enough to stay in the cache
        for first in range(0, len(thetas), step):
            scores = self.apply(thetas[first : first + step], X).reshape(-1, *targets.shape)
            penalties[first : first + step] += self.loss.values(scores, targets) @ shares
        return penalties

    def optimum(self) -> Floats | None:
        return None if self._optimum is None else self._optimum.copy()

    @cached_property
    def _optimum(self) -> Floats | None:
        from .optimum import find_optimum  # the solvers that find it import this module

        return find_optimum(self)

    @cached_property
    @np.errstate(all="ignore")
    def moments(self) -> Moments:
        return Moments.of(self.X, self.y, self.row_weights, self.intercept)

    @cached_property
    def mean_squares(self) -> Floats:
        """Of each term."""
        squares: Floats = np.einsum("ij,ij->j", self.X, self.X) / self.rows
        return squares

    @np.errstate(all="ignore")
    def weight_scale(self) -> float:
        reach = float(np.mean(self.y**2)) if self.loss.name == "squared" else 1.0
        spread = (self.mean_squares.sum() + self.intercept) / (self.terms + self.intercept)
        return float(np.sqrt(reach / spread)) if reach and spread else 1.0

    @np.errstate(all="ignore")
    def curvature(self, batch: int) -> float:
        """Between that of the longest row, for one row, and that of the whole, for all rows."""
        alone = (self.rows - batch) / (batch * (self.rows - 1))
        stretch = (1 - alone) * self._largest_eigenvalue if batch > 1 else 0.0
        if alone:
            lengths = self.weighted(np.vecdot(self.X, self.X) + self.intercept)
            # Only the squared loss has unbounded slopes, with which one long row can throw θ.
            stretch += alone * (lengths.max() if self.loss.name == "squared" else lengths.mean())
        return self.loss.sharpest * stretch + (2 * self.l2 if alone else 0.0)

    @cached_property
    def _largest_eigenvalue(self) -> float:
        """Of XᵀX/m with its column of ones and the ridge: by power iteration if it is large."""
        ridge = 2 * self.l2 / self.loss.sharpest * self.penalised[: self.size // self.outputs]
        if self.terms <= MOST_MOMENT_TERMS:
            mean = self.pack(np.ones(1), self.moments.x_mean[None, :])
            matrix = np.outer(mean, mean) + np.diag(ridge)
            matrix[-self.terms :, -self.terms :] += self.moments.xx
            return float(np.linalg.eigvalsh(matrix)[-1]) if np.isfinite(matrix).all() else np.inf
        vector, length = np.random.default_rng(0).standard_normal(len(ridge)), 0.0
        for _ in range(30):
            vector /= np.linalg.norm(vector) or 1.0
            vector = self.gather(self.apply(vector, self.X)) + ridge * vector
            length, before = float(np.linalg.norm(vector)), length
            if not length > 1.001 * before:
                break
        return length

    @property
    def may_be_unbounded(self) -> bool:
        """Cross-entropy with no penalty has no minimum if the classes are separable."""
        return self.loss.name in ("logistic", "softmax") and not (self.l1 or self.l2)

    def separates(self, theta: Floats) -> bool:
        """Whether θ puts every row on the right side, so that any multiple of it does better."""
        if not self.may_be_unbounded:
            return False
        scores = self.scores(theta)
        if self.outputs == 1:
            right = scores[0] * (2 * self.y - 1) > 0
        else:
            rival = np.where(self.targets == 1, -np.inf, scores).max(axis=0)
            right = (scores * self.targets).sum(axis=0) > rival
        return not self.weighted(1.0 - right).any()

    def level(self, theta: Floats) -> Floats:
        """Softmax ignores what all classes share, so remove it wherever no lasso objects."""
        if self.loss.name != "softmax":
            return theta
        intercepts, weights = self.unpack(theta)
        weights = weights if self.l1 else weights - weights.mean(axis=0)
        return self.pack(intercepts - intercepts.mean(), weights)
