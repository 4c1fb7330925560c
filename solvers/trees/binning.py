"""The kernel that gives each value its bin."""

from ..common.data import Floats
from ..runtime.compiled import kernel
from .layout import Codes


@kernel(allocates=False)
def assign_bins(values: Floats, forks: Floats, codes: Codes, lowest: Floats) -> None:
    """Give each value its bin, and note each bin's lowest value. `codes` starts as zeros.

    `forks` is a full binary search tree of the bins' tops, stored level by level. All values go
    down a level together, with no branch to mispredict.
    """
    width = 1
    while width <= len(forks):
        level = forks[width - 1 :]
        for i in range(len(values)):
            codes[i] = 2 * codes[i] + (values[i] > level[codes[i]])
        width *= 2
    for i in range(len(values)):
        if values[i] < lowest[codes[i]]:
            lowest[codes[i]] = values[i]
