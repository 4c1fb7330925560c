"""The order in which an epoch visits the rows."""

from copy import deepcopy
from typing import Self

import numpy as np

from ...common.data import Ints
from ...runtime.compiled import kernel
from ...runtime.compiled.random import State, below, new_state, shuffle


class RowOrder:
    def __init__(self, n_samples: int, seed: int, stream: int) -> None:
        self.rows: Ints = np.arange(n_samples)
        self._random = new_state(seed, stream)

    def draw(self, sampling: str) -> None:
        if sampling == "shuffle":
            shuffle(self._random, self.rows)
        elif sampling == "replacement":
            draw_with_replacement(self._random, self.rows)

    def copy(self) -> Self:
        return deepcopy(self)


@kernel(allocates=False)
def draw_with_replacement(random: State, rows: Ints) -> None:
    for position in range(len(rows)):
        rows[position] = below(random, len(rows))
