"""A network's objective on a plane of its weights, quickly and on a sample of the rows."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..common.data import Floats, Ints
from ..core.contract import Problem
from .activations import ACTIVATIONS
from .architecture import Architecture, WeightNames
from .inputs import input_values
from .predictor import NetworkPredictor
from .target import row_losses

Array = NDArray[Any]
BLOCK_CELLS = 100_000  # the outputs of one layer for one block of points, which stay in the cache
MIN_BLOCK_POINTS, MIN_BLOCK_UNITS = 12, 32
_HIDDEN_UNIT = re.compile(r"h(\d{1,9})\.(\d{1,9})")


class PlaneObjective:
    """The objective at θ = origin + a·u + b·v, for the rows of `basis`: origin, u and v.

    With `rows`, the loss is their mean. It is computed in the precision of `basis`.
    """

    def __init__(
        self,
        network: NetworkPredictor,
        problem: Problem,
        rows: Ints,
        penalties: tuple[Floats, Floats],
        basis: Array,
    ) -> None:
        self._network, self._n_classes, self._basis = network, problem.n_classes, basis
        self._y, weights = problem.y[rows], problem.sample_weight
        weights = np.ones(len(rows)) if weights is None else weights[rows]
        self._row_weights = weights / weights.sum()
        shape = network.architecture
        ends = zip(shape.starts, shape.starts[1:], shape.widths[1:], strict=False)
        first, *self._layers = (basis[:, i:j].reshape(3, -1, width) for i, j, width in ends)
        # The first layer's sums are linear in a and b, so its products are found only once.
        inputs = input_values(shape.inputs, problem.design[rows]).astype(basis.dtype)
        self._first_sums = inputs @ first[:, 1:] + first[:, :1]
        l1, l2 = (each.astype(basis.dtype) if each.any() else None for each in penalties)
        self._l1 = l1
        self._l2_form = np.zeros((3, 3)) if l2 is None else basis * l2 @ basis.T

    @np.errstate(all="ignore")
    def values(self, a: Floats, b: Floats) -> Floats:
        points = np.column_stack([np.ones(len(a)), a, b]).astype(self._basis.dtype)
        widest = max(self._network.architecture.widths[1:])
        block = max(MIN_BLOCK_POINTS, BLOCK_CELLS // (len(self._y) * widest))
        losses = [self._losses(points[i : i + block]) for i in range(0, len(points), block)]
        values: Floats = np.concatenate(losses) + np.vecdot(points @ self._l2_form, points)
        if self._l1 is not None:
            values += [np.abs(point @ self._basis) @ self._l1 for point in points]
        return values

    def _losses(self, points: Array) -> Floats:
        network = self._network
        activate = ACTIVATIONS[network.architecture.activation].apply
        sums = np.tensordot(points, self._first_sums, 1)  # points by rows by units
        for layer in self._layers:
            sums = _weighted_sums(activate(sums), points, layer)
        scores = sums.reshape(-1, sums.shape[-1]).astype(np.float64)
        scores = network.target_offset + network.target_unit * scores
        losses = row_losses(scores, np.tile(self._y, len(points)), self._n_classes)
        return np.asarray(losses.reshape(len(points), -1) @ self._row_weights)


def _weighted_sums(inputs: Array, points: Array, layer: Array) -> Array:
    """Apply each point's own weights. A wide layer's are formed a few units at a time."""
    sums = np.empty((*inputs.shape[:2], layer.shape[2]), inputs.dtype)
    n_units = max(MIN_BLOCK_UNITS, 4 * BLOCK_CELLS // (len(points) * layer.shape[1]))
    for first in range(0, layer.shape[2], n_units):
        units = slice(first, first + n_units)
        weights = np.tensordot(points, layer[:, :, units], 1)
        np.add(inputs @ weights[:, 1:], weights[:, :1], out=sums[:, :, units])
    return sums


def operations_per_row(shape: Architecture) -> int:
    """Roughly what `PlaneObjective.values` spends on one row at one point."""
    return 2 * (shape.size - shape.starts[1]) + 60 * sum(shape.widths[1:]) + 400 * shape.widths[-1]


def weight_index(shape: Architecture, problem: Problem, name: str) -> int | None:
    """Find a weight such as "x1→h1.2" in θ, without going through all the names."""
    columns, last = (problem.terms, problem.target), len(shape.widths) - 1

    def units(text: str, named_layer: int) -> Sequence[tuple[int, int]]:
        named = range(shape.widths[named_layer])
        found = [
            (named_layer, u) for u in named if shape.unit_name(named_layer, u, *columns) == text
        ]
        hidden = _HIDDEN_UNIT.fullmatch(text)
        return [*found, (int(hidden[1]), int(hidden[2]) - 1)] if hidden else found

    readings = [(-1, name.removesuffix(" bias"), name)]
    for arrow in re.finditer("→|->", name[:500]):
        source, unit = name[: arrow.start()], name[arrow.end() :]
        readings += [(index, unit, f"{source}→{unit}") for _, index in units(source, 0)]
    names = WeightNames(shape, *columns)
    for source_index, unit, whole in readings:
        for layer, unit_index in units(unit, last):
            if 1 <= layer <= last:
                index = shape.starts[layer - 1] + (source_index + 1) * shape.widths[layer]
                if 0 <= (index := index + unit_index) < shape.size and names[index] == whole:
                    return index
    return None
