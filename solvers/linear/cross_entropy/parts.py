"""The rows of a design in parts, which the threads share. The parts follow from its shape alone."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TypeVar

import numpy as np

from ...common.data import Floats, kernel_ready
from ...runtime.threads import in_parallel, over_rows
from ..design import Design
from .costs import CALL_COST, SCORE_COST, cell_cost
from .rows import Rows, dense_rows, in_single_precision, sparse_rows

Result = TypeVar("Result")

MIN_PART_COST = 2e6  # a smaller part takes less time than waking a thread does
MAX_PARTS = 16
DENSITY_SAMPLE_ROWS = 100


class Parts:
    def __init__(self, design: Design, stride: int) -> None:
        """Take one row in every `stride`."""
        self.design, self.stride = design, stride
        self.weights = np.ascontiguousarray(design.weights()[::stride])
        self.n_rows, self._X = len(self.weights), design.X[::stride]
        sample = self._X[:: 1 + self.n_rows // DENSITY_SAMPLE_ROWS]
        per_cell, self._is_sparse = cell_cost(
            design.n_outputs, np.count_nonzero(sample) / sample.size
        )
        per_row = 2 * per_cell * design.n_features + SCORE_COST * design.n_outputs
        self.product_cost = self.n_rows * per_row + CALL_COST
        """The cost of one product with the Hessian."""

    @cached_property
    def exact(self) -> list[Rows]:
        n_parts = min(MAX_PARTS, int(self.product_cost / MIN_PART_COST) // 2 * 2 or 1)
        convert = sparse_rows if self._is_sparse else dense_rows
        return over_rows(
            lambda start, stop: convert(kernel_ready(self._X[start:stop]), start),
            self.n_rows,
            math.ceil(self.n_rows / n_parts),
        )

    @cached_property
    def rounded(self) -> list[Rows]:
        """In single precision, which halves the time of a product that only sets a direction."""
        return in_parallel(in_single_precision, self.exact)

    def mean(
        self, add: Callable[[Rows, Floats], Result], parts: list[Rows], shape: tuple[int, ...]
    ) -> tuple[Floats, list[Result]]:
        """The mean over the rows of what `add(rows, totals)` adds up, and what it returned."""
        totals = np.zeros((len(parts), *shape))
        if len(parts) == 1:
            results = [add(parts[0], totals[0])]
        else:
            results = in_parallel(lambda i: add(parts[i], totals[i]), range(len(parts)))
        return np.add.reduce(totals) / self.n_rows, results
