"""The curvature of a smooth linear objective at one θ."""

from functools import reduce

import numpy as np

from ..common.data import Floats, Ints
from ..evaluation.losses import softmax
from ..runtime.threads import single_threaded_blas
from .blocks import blocks, each_block
from .moments import MOST_NARROW_TERMS
from .objective import LinearObjective
from .walker import too_large


class Hessian:
    """(1/m) Xᵀ D X + ridge, where D holds the second derivatives of each row's loss."""

    def __init__(self, objective: LinearObjective, theta: Floats, stride: int = 1) -> None:
        """With a `stride`, only `matrix` serves, and it is an estimate from every such row."""
        self._objective, self._stride = objective, stride
        self._ridge = 2 * objective.l2 * objective.penalised
        scores = objective.scores(theta)[:, ::stride]
        self._chances = softmax(scores) if objective.outputs > 1 else None
        if self._chances is not None:
            self._bends = self._chances * (1 - self._chances)
        elif objective.loss.name == "logistic":
            odds = np.exp(-np.abs(scores))
            self._bends = odds / (1 + odds) ** 2
        else:
            self._bends = np.full_like(scores, 2.0)

    def times(self, vector: Floats) -> Floats:
        change, chances = self._objective.apply(vector, self._objective.X), self._chances
        if chances is None:
            change *= self._bends
        else:
            change = chances * (change - (chances * change).sum(axis=0))
        return self._objective.gather(change) + self._ridge * vector

    def diagonal(self) -> Floats:
        goal = self._objective
        bends = goal.weighted(self._bends)
        squares = np.einsum("ki,ij,ij->kj", bends, goal.X, goal.X)
        return goal.pack(bends.sum(axis=1), squares) / goal.rows + self._ridge

    def matrix(self, entries: Ints | None = None) -> Floats:
        """Among some entries of θ, in rising order."""
        goal, stride = self._objective, self._stride
        chosen = np.arange(goal.size) if entries is None else entries
        outputs, columns = np.divmod(chosen, goal.size // goal.outputs)
        X, shares = goal.X[::stride], goal.weighted(np.ones(goal.rows))[::stride]
        bends = self._bends * shares
        matrix = np.zeros((len(chosen), len(chosen)))
        if self._chances is not None:  # between classes k and l, D is −pₖ·pₗ
            roots = self._chances * np.sqrt(shares)
            for part in blocks(len(X), len(chosen)):
                scaled = _with_ones(X[part], goal.intercept)[:, columns] * roots[outputs, part].T
                matrix -= scaled.T @ scaled
        for output in np.unique(outputs):
            own = slice(*np.searchsorted(outputs, [output, output + 1]))
            matrix[own, own] = weighted_gram(X, bends[output], goal.intercept, columns[own])
        matrix /= len(X)
        matrix[np.diag_indices_from(matrix)] += self._ridge[chosen]
        return matrix


def weighted_gram(X: Floats, weights: Floats, ones: bool, columns: Ints | None = None) -> Floats:
    """Xᵀ·diag(weights)·X, among some columns. `ones` puts a column of ones first."""
    columns = np.arange(X.shape[1] + ones) if columns is None else columns
    ones_chosen = bool(ones and columns[0] == 0)
    terms = columns[ones_chosen:] - ones
    roots, inner = np.sqrt(weights), slice(int(ones_chosen), None)

    def product(part: slice) -> Floats:
        rows = X[part] if len(terms) == X.shape[1] else X[part].take(terms, axis=1)
        scaled, gram = rows * roots[part, None], np.empty((len(columns), len(columns)))
        gram[inner, inner] = scaled.T @ scaled
        if ones_chosen:
            gram[0, 1:] = gram[1:, 0] = roots[part] @ scaled
            gram[0, 0] = weights[part].sum()
        return gram

    if len(columns) <= MOST_NARROW_TERMS:
        return reduce(np.add, each_block(product, len(X), len(columns)))
    return reduce(np.add, map(product, blocks(len(X), len(columns))))


def _with_ones(X: Floats, ones: bool) -> Floats:
    return np.column_stack([np.ones(len(X)), X]) if ones else X


def solve_symmetric(matrix: Floats, vector: Floats) -> Floats:
    """matrix⁻¹·vector for a semidefinite matrix, ignoring the directions in which it is flat."""
    if not (np.isfinite(matrix).all() and np.isfinite(vector).all()):
        raise too_large()
    scale = np.sqrt(matrix.diagonal())
    scale = np.where(scale > 0, scale, 1)
    with single_threaded_blas:
        values, vectors = np.linalg.eigh(matrix / scale / scale[:, None])
    curved = values > 1e-15 * values[-1]
    along = (vector / scale) @ vectors[:, curved] / values[curved]
    solution: Floats = vectors[:, curved] @ along / scale
    return solution
