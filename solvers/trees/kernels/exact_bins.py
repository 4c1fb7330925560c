"""A bin for each different value, so that a histogram tries every threshold."""

import numpy as np

from ...common.data import Floats, Ints
from ...runtime.compiled import kernel
from .structs import NO_MODE, Codes, Indices, Records

GOLDEN_RATIO = 0x9E3779B97F4A7C15  # times 2⁶⁴
MODE_SAMPLE = 64  # rows


def bin_few_values(
    columns: Floats, max_values: int, features: Records, codes: Codes, values: Floats
) -> None:
    """Bin each numeric column that has at most so many values, and set its `n_codes`."""
    table = np.empty(8 << max_values.bit_length(), np.uint32)
    _bin_few_values(columns, max_values, features, codes, values, table, np.empty_like(table))


@kernel(allocates=False)
def _bin_few_values(
    columns: Floats,
    max_values: int,
    features: Records,
    codes: Codes,
    values: Floats,
    table: Indices,
    order: Indices,
) -> None:
    for f in range(len(columns)):
        if features[f]["is_categorical"]:
            continue
        n_values = _number_values(columns[f], max_values, table, codes[f], values[f])
        features[f]["n_codes"] = n_values
        if _sort_values(values[f][:n_values], order):
            for rank in range(n_values):
                table[order[rank]] = rank
            for i in range(codes.shape[1]):
                codes[f, i] = table[codes[f, i]]


@kernel(inner=True)
def _number_values(
    column: Floats, max_values: int, table: Indices, codes: Codes, values: Floats
) -> int:
    """Number the values as they appear, by a hash table. Return how many, or 0 if too many."""
    for i in range(len(table)):
        table[i] = max_values  # empty
    n_values, last_slot = 0, np.uint64(len(table) - 1)
    for i in range(len(column)):
        value = column[i] + 0.0  # −0 becomes 0
        slot = _hash(value) & last_slot
        while table[slot] != max_values and values[table[slot]] != value:
            slot = (slot + np.uint64(1)) & last_slot
        if table[slot] == max_values:
            if n_values == max_values:
                return 0
            table[slot], values[n_values] = n_values, value
            n_values += 1
        codes[i] = table[slot]
    return n_values


@kernel(inner=True)
def _hash(value: float) -> np.uint64:
    """Fibonacci hashing. Round numbers differ in their high bits only, so those are folded in."""
    bits = np.float64(value).view(np.uint64)
    return np.uint64((bits ^ (bits >> np.uint64(32))) * np.uint64(GOLDEN_RATIO)) >> np.uint64(40)


@kernel(inner=True)
def _sort_values(values: Floats, order: Indices) -> bool:
    """Shell sort, which leaves the former positions in `order`. Return whether any moved."""
    for i in range(len(values)):
        order[i] = i
    gap, has_moved = len(values), False
    while gap > 1:
        gap = gap // 3 + 1 if gap > 2 else 1
        for i in range(gap, len(values)):
            value, position, j = values[i], order[i], i
            while j >= gap and values[j - gap] > value:
                values[j], order[j], has_moved = values[j - gap], order[j - gap], True
                j -= gap
            values[j], order[j] = value, position
    return has_moved


@kernel(allocates=False)
def bin_by_rank(
    columns: Floats, chosen: Ints, orders: Ints, features: Records, codes: Codes, values: Floats
) -> None:
    """Give each value of some columns its rank among the different ones, from their orders."""
    for position, f in enumerate(chosen):
        rank, previous = 0, columns[f, orders[position, 0]]
        for row in orders[position]:
            rank += columns[f, row] != previous
            previous = columns[f, row]
            codes[f, row], values[f, rank] = rank, previous
        features[f]["n_codes"] = rank + 1


@kernel(allocates=False)
def find_modes(features: Records, codes: Codes, off_mode_rows: Indices) -> None:
    """Give a feature a mode if its other rows fit in `off_mode_rows`, and list them there."""
    n_samples, room = codes.shape[1], np.uint64(off_mode_rows.shape[1])
    for f in range(len(features)):
        if not features[f]["n_codes"]:
            continue
        mode, lead = NO_MODE, 0  # the majority vote of Boyer and Moore, on a sample
        for i in range(0, n_samples, 1 + n_samples // MODE_SAMPLE):
            mode = mode if lead else codes[f, i]
            lead += 1 if codes[f, i] == mode else -1
        n_listed = np.uint64(0)
        for row in range(n_samples):
            off_mode_rows[f, n_listed] = row
            n_listed += np.uint64(codes[f, row] != mode)
            if n_listed == room:
                break
        else:
            features[f]["mode"], features[f]["n_off_mode"] = mode, n_listed
