"""Seeded division of rows into training, validation and test sets."""

import numpy as np

from ..common.data import Data, Ints
from ..common.errors import InputError


def split_rows(
    data: Data, validation: float, test: float, seed: int, *, shuffle: bool = True
) -> tuple[Ints, Ints, Ints]:
    """The rows of each set, in the data's order. Shuffled classes keep their proportions."""
    rows = np.arange(len(data))
    for_validation, for_test = held_out_sizes(len(data), validation, test)
    if not shuffle:
        last = len(data) - for_test
        first = max(last - for_validation, 0)
        return rows[:first], rows[first:last], rows[last:]

    # The second word keeps this stream apart from the solver's, which has the same seed.
    random = np.random.default_rng([seed, 1])
    rest, test_rows = _hold_out(data, rows, for_test, random)
    return *_hold_out(data, rest, for_validation, random), test_rows


def held_out_sizes(n_samples: int, validation: float, test: float) -> list[int]:
    """How many rows these two fractions ask for. One above 0 gets at least a row."""
    if validation + test >= 1:
        raise InputError("data.validation and data.test leave no training rows. Lower them.")
    return [max(round(n_samples * each), 1) if each else 0 for each in (validation, test)]


def _hold_out(data: Data, rows: Ints, size: int, random: np.random.Generator) -> tuple[Ints, Ints]:
    if size == 0:
        return rows, rows[:0]
    shuffled = random.permutation(rows)
    if data.n_classes:
        # Take rows in order of how far through their class they are. A class's last row comes
        # after all others, so every class keeps a training row.
        codes = data.y[shuffled].astype(np.int64)
        by_class = np.argsort(codes, kind="stable")
        sizes = np.bincount(codes)
        total = np.repeat(sizes, sizes)
        rank = np.arange(len(rows)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        progress = np.where(rank == total - 1, 2, (rank + 0.5) / total)
        shuffled = shuffled[by_class[np.argsort(progress, kind="stable")]]
    return np.sort(shuffled[size:]), np.sort(shuffled[:size])
