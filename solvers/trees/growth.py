"""Kernels that grow a tree: take the best leaf, part its rows, and search its children."""

import numpy as np

from ..common.data import Floats
from ..runtime.compiled import kernel
from .histograms import hand_down
from .layout import (
    NO_SLOT,
    ROWS,
    SUMS,
    TARGET,
    WEIGHT,
    Codes,
    Columns,
    Records,
    Rows,
    Rules,
    Work,
)
from .search import describe, find_split
from .walk import branch_of

WORTH_A_HISTOGRAM = 400
"""With fewer rows than this, adding them up again is quicker than subtracting."""


@kernel(allocates=False)
def tally_rows(y: Floats, classes: int, copies: Floats, weights: Floats, rows: Floats) -> None:
    for i in range(len(y)):
        weight = copies[i] * weights[i]
        rows[i, ROWS], rows[i, WEIGHT] = copies[i] if weight > 0 else 0.0, weight
        if classes:
            rows[i, SUMS + int(y[i])] = weight
        else:
            rows[i, SUMS], rows[i, TARGET] = weight * y[i], y[i]


@kernel(allocates=False)
def enlist(order: Rows, rows: Floats, counted: Codes, into: Rows) -> int:
    """Copy each list without the rows that do not count, and return how many do."""
    for row in range(len(rows)):
        counted[row] = rows[row, ROWS] > 0
    kept = 0
    for place in range(len(order)):
        kept = 0
        for i in range(order.shape[1]):
            into[place, kept] = order[place, i]
            kept += counted[order[place, i]]
    return kept


@kernel(allocates=False)
def grow(columns: Columns, codes: Codes | None, work: Work, rules: Rules, splits: int) -> int:
    """Make up to so many splits, and return how many. It stops short if `routes` may overflow.

    With None for `codes`, Numba leaves out bins and categories, and compiles much sooner.
    """
    counters, made = work.counters[0], 0
    while True:
        if counters["opened"] < counters["nodes"]:
            index: int = np.int64(counters["opened"])  # type: ignore[assignment]
            counters["opened"] += 1
            if not describe(work, rules, index) or work.spans[index]["depth"] >= rules.max_depth:
                _release(work.spans, work.taken, index)
                continue
        else:
            if counters["leaves"] >= rules.max_leaves:
                counters["queued"] = 0
            full = counters["routed"] + len(work.rows) > len(work.routes)
            if made == splits or counters["queued"] == 0 or full:
                return made
            counters["queued"] -= 1
            index = _pop(work.queue, counters["queued"], work.spans)
            if counters["leaves"] + work.spans[index]["ways"] - 1 <= rules.max_leaves:
                _split(columns, codes, work, rules, index)
                made += 1
                continue

        # A new leaf, or one whose best split has more branches than the tree has room for.
        find_split(columns, codes, work, rules, index)
        span = work.spans[index]
        small = span["stop"] - span["start"] < WORTH_A_HISTOGRAM
        if small or not span["ways"] or span["depth"] + 1 >= rules.max_depth:
            _release(work.spans, work.taken, index)
        if span["ways"]:
            fall = work.nodes[index]["gain"] * work.tallies[index, WEIGHT]
            span["priority"] = fall if rules.best_first else index  # depth first suits the cache
            _push(work.queue, counters["queued"], work.spans, index)
            counters["queued"] += 1


@kernel(inner=True)
def _split(columns: Columns, codes: Codes | None, work: Work, rules: Rules, index: int) -> None:
    node, span, counters = work.nodes[index], work.spans[index], work.counters[0]
    start, stop, ways, first = span["start"], span["stop"], span["ways"], counters["nodes"]
    members, side, term = work.order[0][start:stop], work.side, columns.terms[node["term"]]
    if codes is not None and term["category"]:
        own = codes[term["place"]]
        for i in range(len(members)):
            side[members[i]] = branch_of(node, work.routes, float(own[members[i]]))
    elif codes is not None and term["levels"]:
        own, cut = codes[term["place"]], span["cut"]
        for i in range(len(members)):
            side[members[i]] = own[members[i]] > cut
    else:
        for i in range(len(members)):
            side[members[i]] = columns.lowest[members[i], node["term"]] > node["threshold"]

    # Children that will not be searched need their rows, but not in every term's order.
    ends = work.present
    for place in range(len(work.order) if span["depth"] + 1 < rules.max_depth else 1):
        if codes is None or ways == 2:
            ends[0] = _part_in_two(work.order[place][start:stop], side, work.spare)
            ends[1] = stop - start
        else:
            _part(work.order[place][start:stop], side, work.spare, ends[:ways])

    largest = 0
    for branch in range(ways):
        child = work.spans[first + branch]
        child["start"] = start + ends[branch - 1] if branch else start
        child["stop"] = start + ends[branch]
        child["depth"], child["parent"] = span["depth"] + 1, index
        child["slot"], child["ways"] = NO_SLOT, 0
        if child["stop"] - child["start"] > largest:
            largest, node["fallback"] = child["stop"] - child["start"], branch
    node["child"], node["branches"] = first, ways
    counters["nodes"] += ways
    counters["leaves"] += ways - 1
    counters["last"] = index
    if codes is not None and span["slot"] != NO_SLOT:
        hand_down(columns.terms, codes, work, index)


@kernel(inner=True)
def _part_in_two(members: Rows, side: Codes, spare: Rows) -> int:
    """A stable partition. Writing each row to both sides leaves no branch to mispredict."""
    left = right = 0
    for i in range(len(members)):
        row = members[i]
        goes_right = side[row]
        members[left] = spare[right] = row
        left += 1 - goes_right
        right += goes_right
    rest = members[left:]
    for i in range(right):
        rest[i] = spare[i]
    return left


@kernel(inner=True)
def _part(members: Rows, side: Codes, spare: Rows, ends: Rows) -> None:
    """A counting sort by side, which leaves in `ends` where each side stops."""
    for branch in range(len(ends)):
        ends[branch] = 0
    for i in range(len(members)):
        spare[i] = members[i]
        ends[side[members[i]]] += 1
    before = 0
    for branch in range(len(ends)):
        ends[branch], before = before, before + ends[branch]
    for i in range(len(members)):
        members[ends[side[spare[i]]]] = spare[i]
        ends[side[spare[i]]] += 1


@kernel(inner=True)
def _release(spans: Records, taken: Records, index: int) -> None:
    if spans[index]["slot"] != NO_SLOT:
        taken[spans[index]["slot"]] = False
        spans[index]["slot"] = NO_SLOT


@kernel(inner=True)
def _push(heap: Rows, size: int, spans: Records, index: int) -> None:
    place = np.int64(size)
    while place and spans[heap[(place - 1) // 2]]["priority"] < spans[index]["priority"]:
        heap[place] = heap[(place - 1) // 2]
        place = (place - 1) // 2
    heap[place] = index


@kernel(inner=True)
def _pop(heap: Rows, size: int, spans: Records) -> int:
    """Remove the top of a heap of `size` + 1 entries."""
    top, moved = np.int64(heap[0]), heap[size]
    place = 0
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and spans[heap[child + 1]]["priority"] > spans[heap[child]]["priority"]:
            child += 1
        if spans[heap[child]]["priority"] <= spans[moved]["priority"]:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = moved
    return top  # type: ignore[return-value]
