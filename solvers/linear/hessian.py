"""The Hessian of a smooth linear objective at one θ."""

from functools import reduce

import numpy as np

from ..common.data import Floats, Ints
from ..evaluation.losses import Loss, softmax
from ..optimizers.hessian import MAX_DENSE_SIZE, Hessian
from ..runtime.pausing import checkpoint
from ..runtime.products import cross_product
from .blocks import blocks, each_block
from .design import Design
from .gram import MAX_NARROW_TERMS

SAMPLE_ROWS_PER_WEIGHT = 200
SAMPLING_THRESHOLD = 500_000  # cells


def sampling_stride(design: Design) -> int:
    """The stride of the Hessian's sample. It is odd, so that alternating classes both occur."""
    size = design.n_outputs * design.width
    if design.X.size <= SAMPLING_THRESHOLD or size > MAX_DENSE_SIZE:
        return 1
    return design.n_samples // (SAMPLE_ROWS_PER_WEIGHT * size) | 1


class LinearHessian(Hessian):
    """(1/m) Xᵀ D X + ridge, where D holds the second derivatives of each row's loss."""

    def __init__(
        self, design: Design, loss: Loss, scores: Floats, ridge: Floats, stride: int
    ) -> None:
        """With a stride above 1, only `matrix` is valid, and it samples the rows by that stride."""
        self._design, self._ridge, self._stride = design, ridge, stride
        scores, targets = scores[:, ::stride], design.targets[:, ::stride]
        self._second = loss.second_derivative(scores, targets)
        self._probabilities = softmax(scores) if loss.couples_outputs else None

    def times(self, vector: Floats) -> Floats:
        change, p = self._design.apply(vector), self._probabilities
        change = change * self._second if p is None else p * (change - (p * change).sum(axis=0))
        return self._design.apply_transpose(change) + self._ridge * vector

    def diagonal(self) -> Floats:
        design = self._design
        second = design.weighted(self._second)
        squares = np.einsum("ki,ij,ij->kj", second, design.X, design.X)
        return design.pack(second.sum(axis=1), squares) / design.n_samples + self._ridge

    def matrix(self, entries: Ints | None = None) -> Floats:
        design, stride = self._design, self._stride
        X, weights = design.X[::stride], design.weights()[::stride]
        if entries is None and design.n_outputs == 1:
            matrix = weighted_gram(X, self._second[0] * weights, design.has_intercept)
        else:
            matrix = self._sum(
                X, weights, np.arange(len(self._ridge)) if entries is None else entries
            )
        matrix /= len(X)
        matrix.flat[:: len(matrix) + 1] += self._ridge if entries is None else self._ridge[entries]
        return matrix

    def _sum(self, X: Floats, weights: Floats, entries: Ints) -> Floats:
        """Xᵀ D X among some entries of θ, which may belong to several outputs."""
        outputs, columns = np.divmod(entries, self._design.width)
        second, ones = self._second * weights, self._design.has_intercept
        matrix = np.zeros((len(entries), len(entries)))
        if self._probabilities is not None:  # between classes k and l, D is −pₖ·pₗ
            roots = self._probabilities * np.sqrt(weights)
            for rows in blocks(len(X), len(entries)):
                checkpoint()
                scaled = with_ones(X[rows], ones)[:, columns] * roots[outputs, rows].T
                matrix -= cross_product(scaled)
        for output in np.unique(outputs):
            own = slice(*np.searchsorted(outputs, [output, output + 1]))
            matrix[own, own] = weighted_gram(X, second[output], ones, columns[own])
        return matrix

    def damped_matrix(self, entries: Ints) -> Floats:
        """Add a little damping, since the loss is flat far from the data and H is then singular."""
        design, matrix = self._design, self.matrix(entries)
        mean_squares = design.pack(np.ones(1), design.mean_squares[None, :])
        matrix[np.diag_indices_from(matrix)] += 1e-12 * mean_squares[entries % design.width]
        return matrix


def weighted_gram(X: Floats, weights: Floats, ones: bool, columns: Ints | None = None) -> Floats:
    """Xᵀ·diag(weights)·X, among some columns. `ones` puts a column of ones first."""
    columns = np.arange(X.shape[1] + ones) if columns is None else columns
    ones_chosen = bool(ones and columns[0] == 0)
    terms = columns[ones_chosen:] - ones
    roots, inner = np.sqrt(weights), slice(int(ones_chosen), None)

    def product(part: slice) -> Floats:
        checkpoint()
        rows = X[part] if len(terms) == X.shape[1] else X[part].take(terms, axis=1)
        scaled, gram = rows * roots[part, None], np.empty((len(columns), len(columns)))
        gram[inner, inner] = cross_product(scaled)
        if ones_chosen:
            gram[0, 1:] = gram[1:, 0] = roots[part] @ scaled
            gram[0, 0] = weights[part].sum()
        return gram

    if len(columns) <= MAX_NARROW_TERMS:
        return reduce(np.add, each_block(product, len(X), len(columns)))
    return reduce(np.add, map(product, blocks(len(X), len(columns))))


def with_ones(X: Floats, ones: bool) -> Floats:
    return np.column_stack([np.ones(len(X)), X]) if ones else X
