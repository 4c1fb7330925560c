"""A network's edges: solid if the weight is positive, dashed if not, and thicker if it is large."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np

from fitscope.solvers.common.data import Floats

from ...plots.content import Item
from ...plots.palette import NEGATIVE, POSITIVE, Palette
from .choice import Choice
from .columns import Column
from .diagram import NetworkDiagram
from .reader import NetworkReader

SIZES = (0.35, 0.7)  # of the layer's largest weight, from which an edge is medium and large
EDGES_PER_ROW = 1.2  # more would merge into one blot
MIN_EDGES = 16
FULL_GAP = 12  # a narrower gap between two layers holds fewer edges, and thinner ones
BACKGROUND, PLAIN, CHOSEN = range(3)


class EdgeStyle(NamedTuple):
    """How an edge is drawn. Those that sort later lie on top."""

    emphasis: int
    size: int
    """From 0 to 2, or −1 for a weight of exactly zero."""
    is_positive: bool
    thickness: int

    def style(self, palette: Palette) -> str:
        colour = POSITIVE if self.is_positive else NEGATIVE
        if self.emphasis == CHOSEN:
            return palette.strong
        if self.size < 0:
            return palette.faint
        if self.emphasis == BACKGROUND:
            return palette.faded(colour, 0.3)
        return palette.faded(colour, (0.6, 0.85, 1)[self.size])


class Edge(NamedTuple):
    edge_style: EdgeStyle
    item: Item
    corners: tuple[tuple[float, float], ...]
    """Four columns and rows. It runs level at each end, until it is clear of the other lane."""


def draw_edges(
    diagram: NetworkDiagram,
    network: NetworkReader,
    columns: Sequence[Column],
    choice: Choice | None,
) -> bool:
    """Draw the edges between the units that are shown. Return whether any had to be left out."""
    pairs = list(pairwise(columns))
    edges = sorted(e for pair in pairs for e in _edges(network, *pair, choice, diagram.height))
    corners = np.array([edge.corners for edge in edges]).reshape(-1, 4, 2)
    first = 0
    for edge_style, group in groupby(edge.edge_style for edge in edges):
        own = corners[first : (first := first + len(list(group)))]
        style, level = edge_style.style(diagram.palette), own.reshape(-1, 2, 2)
        if len(level := level[level[:, 0, 0] != level[:, 1, 0]]):
            diagram.segments(level, style, 1, dashed=not edge_style.is_positive)
        diagram.segments(
            own[:, 1:3], style, edge_style.thickness, dashed=not edge_style.is_positive
        )
    if edges:
        _add_targets(diagram, corners[:, 1:3], [edge.item for edge in edges])
    return len(edges) < sum(len(before.units) * len(after.units) for before, after in pairs)


def _edges(
    network: NetworkReader, before: Column, after: Column, choice: Choice | None, height: int
) -> Iterator[Edge]:
    """Yield as many of the strongest edges between two layers as can be told apart."""
    whole = network.weights(after.layer)
    weights = np.nan_to_num(whole[np.ix_(before.units, after.units)])
    largest = np.nan_to_num(max(whole.max(), -whole.min()))
    sizes = np.abs(weights) / max(largest, np.finfo(float).tiny)
    emphases = _emphases(before, after, choice)
    gap = after.left - before.right - 1
    most = max(MIN_EDGES, EDGES_PER_ROW * height) * min(max(gap / FULL_GAP, 0.5), 1)
    is_shown = emphases >= PLAIN + (choice is None)
    is_shown.flat[np.argsort(-sizes, axis=None, kind="stable")[: int(most)]] = True
    thickest = 3 if gap >= FULL_GAP and (weights.size <= MIN_EDGES or choice) else 2
    classes = np.digitize(sizes, SIZES) - (weights == 0)
    for source, unit in np.argwhere(is_shown).tolist():
        size, emphasis = int(classes[source, unit]), int(emphases[source, unit])
        thickness = 1 if emphasis == BACKGROUND else max(emphasis, thickest - 2 + size)
        start, end = before.places[source], after.places[unit]
        corners = (
            (start.left + start.width - 0.25, start.exit),
            (before.right + 0.75, start.exit),
            (after.left - 0.75, end.entry),
            (end.left - 0.75, end.entry),
        )
        edge_style = EdgeStyle(emphasis, size, bool(weights[source, unit] >= 0), thickness)
        yield Edge(edge_style, (after.layer, after.units[unit], before.units[source]), corners)


def _emphases(before: Column, after: Column, choice: Choice | None) -> Floats:
    """With a choice, only its own edges stand out."""
    emphases = np.full((len(before.units), len(after.units)), BACKGROUND if choice else PLAIN)
    if choice is None:
        return emphases
    source, unit = choice.unit_in(before.layer), choice.unit_in(after.layer)
    is_source = np.array(before.units)[:, None] == source
    is_target = np.array(after.units) == unit
    if choice.source is None:
        emphases[is_source | is_target] = PLAIN
    elif choice.layer == after.layer:
        emphases[
            np.broadcast_to(is_source if choice.is_outgoing else is_target, emphases.shape)
        ] = PLAIN
        emphases[is_source & is_target] = CHOSEN
    return emphases


def _add_targets(diagram: NetworkDiagram, ends: Floats, items: Sequence[Item]) -> None:
    """Let a click choose the edge that lies on top in its cell."""
    along = np.linspace(0, 1, 2 * int(np.abs(np.diff(ends, axis=1)).max()) + 2)[:, None]
    cells = np.floor(ends[:, :1] + along * (ends[:, 1:] - ends[:, :1]) + 0.5).astype(np.int64)
    columns, rows = np.clip(cells, 0, (diagram.width, diagram.height)).transpose(2, 0, 1)
    owners = np.full((diagram.height + 1, diagram.width + 2), -1)
    np.maximum.at(owners, (rows, columns), np.arange(len(items))[:, None])
    flat = owners.ravel()
    starts = np.flatnonzero(np.diff(flat, prepend=-1))
    for (start, stop), owner in zip(pairwise(starts.tolist()), flat[starts].tolist(), strict=False):
        if owner >= 0:
            row, column = divmod(start, owners.shape[1])
            diagram.target(column, row, stop - start, 1, items[owner])
