"""Search half of the features for a large stump on each of two threads.

The halves are the same with any number of threads, so the stump is the same too.
"""

import numpy as np

from ..common.data import Ints
from ..runtime.threads import in_parallel
from .grower import TreeGrower
from .kernels.criteria import TIE_TOLERANCE


def half_growers(main: TreeGrower) -> list[TreeGrower]:
    """Growers that read the main one's rows, and have their own nodes and features."""
    halves = [main.sharing(), main.sharing()]
    for half, features in zip(
        halves, np.array_split(np.arange(main.setup.n_features), 2), strict=True
    ):
        half.work = half.work._replace(feature_order=features)
    return halves


def best_feature(halves: list[TreeGrower], n_samples: int) -> Ints:
    """An array of the one feature that splits the root best. The first half wins a tie."""

    def search(grower: TreeGrower) -> float:
        grower.progress["n_samples"], grower.progress["n_nodes"] = n_samples, 0
        grower.grow_slice(0)
        return -np.inf if grower.is_finished else float(grower.work.nodes[0]["gain"])

    first, second = in_parallel(search, halves)
    margin = TIE_TOLERANCE * halves[0].work.nodes[0]["impurity"]
    winner = halves[1] if second > first + margin else halves[0]
    return winner.work.nodes["feature"][:1].astype(np.int64)
