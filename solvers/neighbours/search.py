"""The exact k nearest rows in a k-d tree, compiled.

Node n has the children 2n + 1 and 2n + 2, and a box around its rows. A box that lies farther away
than the k-th best row so far is never opened. Of rows at the same distance, the first is nearer.

Rows are compared by a *gap*: the distance, or its square when p = 2.
"""

import numpy as np

from ..common.data import Floats, Ints
from ..runtime.compiled import kernel

MAX_DEPTH = 64
NO_ROW = 2**62


@kernel(allocates=False)
def find_nearest(
    queries: Floats,
    p: float,
    lows: Floats,
    highs: Floats,
    leaves: Floats,
    leaf_rows: Ints,
    gaps: Floats,
    rows: Ints,
    scratch: Floats,
    pending: Ints,
    bounds: Floats,
) -> None:
    """Fill `gaps` and `rows`, which are queries by k, in no useful order.

    `leaves` is leaves by terms by places, and `leaf_rows` holds NO_ROW at an empty place.
    """
    first_leaf = len(leaves) - 1
    for q in range(len(queries)):
        point, best, chosen = queries[q], gaps[q], rows[q]
        for i in range(len(best)):
            best[i], chosen[i] = np.inf, NO_ROW
        pending[0], bounds[0], waiting = 0, 0.0, 1
        while waiting:
            waiting -= 1
            node = pending[waiting]
            if bounds[waiting] > best[0]:
                continue
            if node >= first_leaf:
                leaf = node - first_leaf
                _search_leaf(point, p, leaves[leaf], leaf_rows[leaf], scratch, best, chosen)
                continue
            near, far = 2 * node + 1, 2 * node + 2
            to_near = _box_gap(point, p, lows[near], highs[near])
            to_far = _box_gap(point, p, lows[far], highs[far])
            if to_far < to_near:
                near, far, to_near, to_far = far, near, to_far, to_near
            pending[waiting], bounds[waiting] = far, to_far
            pending[waiting + 1], bounds[waiting + 1] = near, to_near
            waiting += 2


@kernel(inner=True)
def _widen(gap: float, difference: float, p: float) -> float:
    """Add one term. For any other p, the largest difference is a lower bound of the distance."""
    if p == 2:
        return gap + difference * difference
    size = abs(difference)
    if p == 1:
        return gap + size
    return size if size > gap else gap


@kernel(inner=True)
def _box_gap(point: Floats, p: float, low: Floats, high: Floats) -> float:
    gap = 0.0
    for term in range(len(point)):
        below, above = low[term] - point[term], point[term] - high[term]
        outside = below if below > above else above
        gap = _widen(gap, outside if outside > 0 else 0.0, p)
    return gap


@kernel(inner=True)
def _search_leaf(
    point: Floats, p: float, leaf: Floats, rows: Ints, gaps: Floats, best: Floats, chosen: Ints
) -> None:
    for place in range(len(gaps)):
        gaps[place] = 0.0
    for term in range(len(point)):
        x = point[term]
        for place in range(len(gaps)):
            gaps[place] = _widen(gaps[place], leaf[term, place] - x, p)
    for place in range(len(gaps)):
        gap = gaps[place]
        if gap > best[0] or rows[place] == NO_ROW:
            continue
        if p != 1 and p != 2 and p < np.inf and 0 < gap < np.inf:
            total = 0.0  # in units of the largest difference, no power can overflow
            for term in range(len(point)):
                total += (abs(leaf[term, place] - point[term]) / gap) ** p
            gap *= total ** (1 / p)
        if _farther(best[0], chosen[0], gap, rows[place]):
            _replace_farthest(best, chosen, gap, rows[place])


@kernel(inner=True)
def _farther(gap: float, row: int, other_gap: float, other_row: int) -> bool:
    return (gap > other_gap) | ((gap == other_gap) & (row > other_row))


@kernel(inner=True)
def _replace_farthest(gaps: Floats, rows: Ints, gap: float, row: int) -> None:
    """The best rows so far form a heap with the farthest on top."""
    at = 0
    while 2 * at + 1 < len(gaps):
        left, right = 2 * at + 1, min(2 * at + 2, len(gaps) - 1)
        child = right if _farther(gaps[right], rows[right], gaps[left], rows[left]) else left
        if not _farther(gaps[child], rows[child], gap, row):
            break
        gaps[at], rows[at] = gaps[child], rows[child]
        at = child
    gaps[at], rows[at] = gap, row
