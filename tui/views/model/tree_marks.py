"""A tree's node on the fit: its region, and the training rows that reach it."""

import numpy as np
from numpy.typing import NDArray

from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import HasTree, Split

from ...plots.chart import Chart
from ...plots.content import Item
from ...plots.marks import Shade
from ..context import ViewContext
from ..fit.feature_slice import FeatureSlice
from .marking import mark_rows, marked_rows, pixel_design

Turn = tuple[Split, int]
"""A split, and the branch that is taken there."""


def turns_to(tree: HasTree, path: Item) -> list[Turn]:
    """Return the turns along as much of a path as the tree has."""
    turns, node = [], tree.node(0)
    for branch in path:
        if node.split is None or branch >= len(node.children):
            break
        turns.append((node.split, branch))
        node = tree.node(node.children[branch])
    return turns


def takes(turns: list[Turn], design: Floats) -> NDArray[np.bool_]:
    """Mask the rows of a design that take every one of some turns."""
    mask = np.ones(len(design), bool)
    for split, branch in turns:
        cells = design[:, split.term]
        if split.threshold is None:
            mask &= np.isin(cells, split.branches[branch])
        else:
            mask &= (cells > split.threshold) == bool(branch)
    return mask


def mark_node(turns: list[Turn], chart: Chart, context: ViewContext, slice_: FeatureSlice) -> None:
    """Light up a node's region, which only the splits on the drawn columns can bound."""
    design = context.run.problem.design
    rows = context.cached("node rows", turns, lambda: np.flatnonzero(takes(turns, design)))
    if slice_.columns:
        pixels = pixel_design(chart, context, slice_)
        drawn = [turn for turn in turns if np.ptp(pixels[:, turn[0].term]) > 0]
        inside = np.resize(takes(drawn, pixels), chart.pixel_shape)
        palette = context.palette
        lit = palette.heat(0.8)
        if not lit.background:
            lit = Shade(texture="/", foreground=palette.faint)
        chart.shade(inside.astype(np.int64), [palette.heat(0), lit])
        chart.contours(inside.astype(np.float64), [0.5], f"bold {palette.accent}")
    if len(rows) > len(sample := marked_rows(context)):
        rows = np.intersect1d(rows, sample)
    mark_rows(chart, context, slice_, rows)
