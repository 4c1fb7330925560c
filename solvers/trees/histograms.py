"""Kernels that add up a node's rows by bin."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ..common.data import Floats
from ..runtime.compiled import kernel
from .layout import LANES, NO_SLOT, ROWS, Codes, Records, Rows, Work, add_lanes

TOGETHER = 4
"""So many terms share one reading of a row's tally, and their bins fit the nearest cache."""


@kernel(inner=True)
def add_up(codes: Codes, members: Rows, rows: Floats, cells: Floats) -> None:
    """Add each member's tally to the cell of its code."""
    for k in range(0, rows.shape[1], LANES):
        for i in range(len(members)):
            row = members[i]
            add_lanes(cells, codes[row], rows, row, k)


@kernel(inner=True)
def list_present(
    codes: Codes, members: Rows, cells: Floats, seen: NDArray[np.uint64], present: Rows
) -> int:
    """List the codes that the members have, in order, by whichever is fewer: cells or members."""
    found = 0
    if 2 * len(members) > len(cells):
        for code in range(len(cells)):
            present[found] = code
            found += cells[code, ROWS] > 0
        return found
    for i in range(len(members)):
        code = codes[members[i]]
        seen[code >> 6] |= np.uint64(1) << np.uint64(code & 63)
    for word in range((len(cells) + 63) >> 6):
        bits, seen[word] = seen[word], 0
        while bits:
            present[found] = 64 * word + np.int64(trailing_zeros(bits))
            found += 1
            bits &= bits - np.uint64(1)
    return found


@kernel(inner=True)
def clear(cells: Floats, present: Rows) -> None:
    for k in range(0, cells.shape[1], LANES):
        for i in range(len(present)):
            code = present[i]
            for lane in range(LANES):
                cells[code, np.uint64(k + lane)] = 0


@kernel(allocates=False)
def fill_histogram(
    terms: Records, codes: Codes, members: Rows, rows: Floats, histogram: Floats
) -> None:
    for t in range(len(terms)):
        cells = histogram[terms[t]["offset"] :][: terms[t]["levels"]]
        for i in range(cells.size):
            cells.flat[i] = 0
    grouped = len(terms) - len(terms) % TOGETHER
    for t in range(0, grouped, TOGETHER):
        _add_up_together(terms[t : t + TOGETHER], codes, members, rows, histogram)
    for t in range(grouped, len(terms)):
        add_up(codes[terms[t]["place"]], members, rows, histogram[terms[t]["offset"] :])


@kernel(inner=True)
def _add_up_together(
    terms: Records, codes: Codes, members: Rows, rows: Floats, histogram: Floats
) -> None:
    a, b, c, d = terms[0], terms[1], terms[2], terms[3]
    own = codes[a["place"]], codes[b["place"]], codes[c["place"]], codes[d["place"]]
    starts = a["offset"], b["offset"], c["offset"], d["offset"]
    for k in range(0, rows.shape[1], LANES):
        for i in range(len(members)):
            row = members[i]
            for t in range(TOGETHER):
                add_lanes(histogram, starts[t] + own[t][row], rows, row, k)


@kernel(inner=True)
def hand_down(terms: Records, codes: Codes, work: Work, parent: int) -> None:
    """Add up the smaller child alone: the larger one's histogram is the parent's minus that."""
    slot, free = work.spans[parent]["slot"], NO_SLOT
    for other in range(len(work.taken) - 1, -1, -1):
        if not work.taken[other]:
            free = other
    if free == NO_SLOT or work.nodes[parent]["branches"] != 2:
        work.taken[slot] = False
        return
    child = work.nodes[parent]["child"]
    small, large = work.spans[child], work.spans[child + 1]
    if small["stop"] - small["start"] > large["stop"] - large["start"]:
        small, large = large, small
    small["slot"], large["slot"], work.taken[free] = free, slot, True
    whole, part = work.histograms[slot], work.histograms[free]
    fill_histogram(terms, codes, work.order[0][small["start"] : small["stop"]], work.rows, part)
    for i in range(whole.size):
        whole.flat[i] -= part.flat[i]
