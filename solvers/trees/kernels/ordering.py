"""Put a node's bins, or its rows, in the order of one feature's codes."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ...runtime.compiled import kernel
from .structs import Bits, Codes, Indices, Workspace, set_bit


@kernel(inner=True)
def sort_bins(bins: Indices, n_codes: int, bits: Bits, in_order: Indices) -> None:
    """Sort different codes by marking them in a bit set; or, if few, by counting the lower ones."""
    n_words = (n_codes + 63) >> 6
    if len(bins) ** 2 <= 12 * n_words:
        for i in range(len(bins)):
            n_lower = np.uint32(0)
            for j in range(len(bins)):
                n_lower += np.uint32(bins[j] < bins[i])
            in_order[n_lower] = bins[i]
        return
    for i in range(len(bins)):
        set_bit(bits, bins[i])
    n_sorted = np.uint64(0)
    for position in range(n_words):
        word, bits[position] = bits[position], 0
        while word:
            in_order[n_sorted] = 64 * position + np.int64(trailing_zeros(word))
            n_sorted += np.uint64(1)
            word &= word - np.uint64(1)


@kernel(inner=True)
def sort_rows(column: Codes, rows: Indices, n_codes: int, work: Workspace) -> None:
    """Counting sort into `spare_rows`. Each row's code goes to `row_values`."""
    sizes, n_bins = work.bin_sizes, np.uint64(0)
    for i in range(len(rows)):
        work.spare_bins[n_bins] = work.row_values[rows[i]] = code = column[rows[i]]
        n_bins += np.uint64(sizes[code] == 0)
        sizes[code] += 1
    bins = work.bin_list[:n_bins]
    sort_bins(work.spare_bins[:n_bins], n_codes, work.bin_bits, bins)
    n_before = 0
    for i in range(len(bins)):
        sizes[bins[i]], n_before = n_before, n_before + sizes[bins[i]]
    for i in range(len(rows)):
        code = column[rows[i]]
        work.spare_rows[sizes[code]] = rows[i]
        sizes[code] += 1
    for i in range(len(bins)):
        sizes[bins[i]] = 0
