"""The Hessian of a smooth linear objective at one θ."""

from functools import cached_property, reduce

import numpy as np

from ..common.data import Floats, Ints
from ..optimizers.hessian import MAX_DENSE_SIZE, Hessian, NewtonStep, dense_newton_step
from ..runtime.pausing import checkpoint
from ..runtime.products import cross_product
from .blocks import BLOCK_CELLS, blocks, each_block
from .design import Design
from .gram import MAX_NARROW_TERMS

SAMPLE_ROWS_PER_WEIGHT, MIN_SAMPLE_CELLS = 200, 100_000
SAMPLING_THRESHOLD = 500_000  # cells


def sampling_stride(design: Design) -> int:
    """The stride of the Hessian's sample. It is odd, so that alternating classes both occur."""
    size = design.n_outputs * design.width
    if design.X.size <= SAMPLING_THRESHOLD or size > MAX_DENSE_SIZE:
        return 1
    return design.n_samples // max(SAMPLE_ROWS_PER_WEIGHT * size, MIN_SAMPLE_CELLS // size) | 1


class LinearHessian(Hessian):
    """(1/m) Xᵀ D X + ridge, where D holds the second derivatives of each row's loss.

    `curvature` is outputs by rows. For one output it holds D itself. For a softmax it holds the
    probabilities p, and a row's D is diag(p) − ppᵀ.
    """

    def __init__(self, design: Design, curvature: Floats, ridge: Floats, stride: int = 1) -> None:
        """With a stride above 1, `curvature` is that of a sample, and only `matrix` is valid."""
        self._design, self._curvature, self._ridge, self._stride = design, curvature, ridge, stride
        self._is_softmax = len(curvature) > 1

    @cached_property
    def _second(self) -> Floats:
        """The diagonal of each row's D."""
        return self._curvature * (1 - self._curvature) if self._is_softmax else self._curvature

    def times(self, vector: Floats) -> Floats:
        change, p = self._design.apply(vector), self._curvature
        change = p * (change - (p * change).sum(axis=0) if self._is_softmax else change)
        return self._design.apply_transpose(change) + self._ridge * vector

    def diagonal(self) -> Floats:
        design = self._design
        second = design.weighted(self._second)
        squares = np.einsum("ki,ij,ij->kj", second, design.X, design.X)
        return design.pack(second.sum(axis=1), squares) / design.n_samples + self._ridge

    def newton_step(self, gradient: Floats, entries: Ints | None = None) -> NewtonStep:
        if not self._is_softmax or entries is not None or len(gradient) > MAX_DENSE_SIZE:
            return super().newton_step(gradient, entries)
        # Adding the same to a weight in every class changes no softmax, so without a ridge H is
        # singular there. Curvature added in one class pins that class, and changes nothing else.
        matrix, width = self.matrix(), self._design.width
        is_free = self._ridge[:width] == 0
        most_curved = matrix.diagonal().reshape(-1, width).argmax(axis=0)
        pinned = (most_curved * width + np.arange(width))[is_free]
        matrix[pinned, pinned] *= 2
        step = dense_newton_step(matrix, gradient)
        table = step.direction.reshape(-1, width)
        centred = table - is_free * table.sum(axis=0) / len(table)
        return NewtonStep(centred.ravel(), step.expected_decrease)

    def matrix(self, entries: Ints | None = None) -> Floats:
        size = len(self._ridge)
        if entries is None and self._stride == 1 and self._design.n_samples * size <= BLOCK_CELLS:
            matrix, ridge = self._sum_at_once(), self._ridge
        else:
            entries = np.arange(size) if entries is None else entries
            matrix, ridge = self._sum_in_blocks(entries), self._ridge[entries]
        matrix /= self._curvature.shape[1]
        matrix.flat[:: len(matrix) + 1] += ridge
        return matrix

    def _sum_at_once(self) -> Floats:
        """Xᵀ D X of a small design, for which the number of calls to NumPy is the main cost."""
        terms, size = self._design.weighted_terms, len(self._ridge)
        within_classes: Floats = (self._second[:, None] * terms) @ terms.T
        if not self._is_softmax:
            return within_classes.reshape(size, size)
        scaled = (self._curvature[:, None] * terms).reshape(size, -1)
        matrix, classes = -(scaled @ scaled.T), np.arange(len(within_classes))
        matrix.reshape(within_classes.shape[:2] * 2)[classes, :, classes] = within_classes
        return matrix

    def _sum_in_blocks(self, entries: Ints) -> Floats:
        """Xᵀ D X among some entries of θ, which may belong to several outputs."""
        design, stride, ones = self._design, self._stride, self._design.has_intercept
        X, weights = design.X[::stride], design.weights()[::stride]
        outputs, columns = np.divmod(entries, design.width)
        matrix = np.zeros((len(entries), len(entries)))
        if self._is_softmax:  # between classes k and l, D is −pₖ·pₗ
            roots = self._curvature * np.sqrt(weights)
            for rows in blocks(len(X), len(entries)):
                checkpoint()
                scaled = with_ones(X[rows], ones)[:, columns] * roots[outputs, rows].T
                matrix -= cross_product(scaled)
        for output in np.unique(outputs):
            own = slice(*np.searchsorted(outputs, [output, output + 1]))
            matrix[own, own] = weighted_gram(X, self._second[output] * weights, ones, columns[own])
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
