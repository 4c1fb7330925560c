"""The exact attack on one tree: each leaf is a box, so find the nearest box of another class."""

import math
from typing import NamedTuple

import numpy as np

from ...common.data import Floats, Ints
from ...core.capabilities import HasTree, Node
from ...core.contract import Prediction
from ...runtime.pausing import checkpoint
from ...training.model import Model, apply_threshold
from .threat_model import Inputs, Perturbations

Box = dict[int, tuple[float, float]]
"""For each term that has been split on, the interval of the design that reaches a node."""

INSET = 1e-12  # of a value; scaling it back and forth must not round it out of its box


class _Visit(NamedTuple):
    node: int
    box: Box
    rows: Ints
    cost: Floats
    """The p-th power of each row's distance to the box; for L∞, the distance."""
    detours: Ints
    """How many splits above have sent each row to the side that it is not on."""


def is_tree(model: Model) -> bool:
    return isinstance(model.predictor, HasTree) and model.preprocessor.degree == 1


def nearest_leaf(model: Model, inputs: Inputs) -> Perturbations:
    """Branch and bound. A first search of the leaves one detour away gives the bounds."""
    search = _LeafSearch(model, inputs)
    search.run(max_detours=1)
    search.run(max_detours=math.inf)
    return search.perturbations()


class _LeafSearch:
    def __init__(self, model: Model, inputs: Inputs) -> None:
        assert isinstance(model.predictor, HasTree)
        preprocessor, self._tree, self._model = model.preprocessor, model.predictor, model
        self._inputs, self._norm = inputs, inputs.threat.norm
        self._terms = preprocessor.design(inputs.X).T.copy()
        self._columns = [column for column, _ in preprocessor.sources]
        scale = 1.0 if preprocessor.scale is None else preprocessor.scale
        unit = inputs.threat.unit[self._columns]
        self._per_term = scale / np.where(unit > 0, unit, 1)  # the δ that adds 1 to a term
        self._least = np.full(len(inputs.X), np.inf)
        self._boxes: list[Box] = [{}]
        self._nearest_box = np.zeros(len(inputs.X), np.int64)

    def run(self, max_detours: float) -> None:
        rows = np.arange(len(self._least))
        stack = [_Visit(0, {}, rows, np.zeros(len(rows)), np.zeros_like(rows))]
        while stack:
            checkpoint()
            visit = stack.pop()
            may_win = (visit.cost < self._least[visit.rows]) & (visit.detours <= max_detours)
            if not may_win.any():
                continue
            rows, cost, detours = visit.rows[may_win], visit.cost[may_win], visit.detours[may_win]
            visit = _Visit(visit.node, visit.box, rows, cost, detours)
            node = self._tree.node(visit.node)
            if node.split:
                stack += self._children(visit, node)
            else:
                is_fooled = self._inputs.y[visit.rows] != self._class_of(node)
                self._least[visit.rows[is_fooled]] = visit.cost[is_fooled]
                self._nearest_box[visit.rows[is_fooled]] = len(self._boxes)
                self._boxes.append(visit.box)

    def _children(self, visit: _Visit, node: Node) -> list[_Visit]:
        assert node.split
        term, threshold, rows = node.split.term, node.split.threshold, visit.rows
        if threshold is None:  # a row keeps its category
            branch = np.full(len(rows), node.split.default_branch)
            for index, codes in enumerate(node.split.branches):
                branch[np.isin(self._terms[term, rows], codes)] = index
            return [
                visit._replace(node=child, cost=np.where(branch == index, visit.cost, np.inf))
                for index, child in enumerate(node.children)
            ]
        low, high = visit.box.get(term, (-math.inf, math.inf))
        sides = (low, min(high, threshold)), (max(low, math.nextafter(threshold, math.inf)), high)
        before, children = self._gaps(term, rows, low, high), []
        for child, side in zip(node.children, sides, strict=True):
            gaps = self._gaps(term, rows, *side)
            if self._norm == math.inf:
                cost = np.maximum(visit.cost, gaps)
            else:
                cost = visit.cost + (gaps**self._norm - before**self._norm)
            detours = visit.detours + (gaps > before)
            children.append(_Visit(child, visit.box | {term: side}, rows, cost, detours))
        return children

    def _gaps(self, term: int, rows: Ints, low: float, high: float) -> Floats:
        """The size of the δ that brings a term into an interval, or ∞ if none is allowed."""
        values, column, inputs = self._terms[term, rows], self._columns[term], self._inputs
        deltas = (np.clip(values, low, high) - values) * self._per_term[term]
        is_allowed = (inputs.lowest[rows, column] <= deltas) & (
            deltas <= inputs.highest[rows, column]
        )
        return np.where(is_allowed, np.abs(deltas), np.inf)

    def _class_of(self, leaf: Node) -> float:
        model, value = self._model, leaf.value
        if len(model.target.categories) == 2 and model.settings.threshold != 0.5:
            proportions = Prediction(np.zeros(1), np.array([leaf.counts]) / sum(leaf.counts))
            value = apply_threshold(proportions, model.settings.threshold).values[0]
        return float(model.trained_classes[int(value)])

    def perturbations(self) -> Perturbations:
        inputs, deltas = self._inputs, np.zeros_like(self._inputs.X)
        for row, index in enumerate(self._nearest_box.tolist()):
            for term, (low, high) in self._boxes[index].items():
                value, column = self._terms[term, row], self._columns[term]
                if gap := (min(max(value, low), high) - value) * self._per_term[term]:
                    size = abs(inputs.X[row, column]) / inputs.threat.unit[column] + abs(gap)
                    deltas[row, column] = gap + math.copysign(INSET * size, gap)
        distances = np.sqrt(self._least) if self._norm == 2 else self._least
        return Perturbations(np.clip(deltas, inputs.lowest, inputs.highest), distances)
