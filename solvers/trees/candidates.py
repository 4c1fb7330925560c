"""The best split that each feature offers at one node, for the views that compare them."""

import numpy as np

from ..core.capabilities import Split
from .builder import TreeBuilder
from .kernels.structs import Indices, Workspace
from .predictor import split_of
from .tree_setup import TreeSetup


def best_split_of_each_feature(setup: TreeSetup, work: Workspace, rows: Indices) -> list[Split]:
    """Search the rows as the root of a new tree, one feature at a time. The best comes first."""
    stump = setup.params._replace(max_depth=1)
    builder = TreeBuilder(TreeSetup(setup.data, stump, setup.n_bins, 0.0, setup.target_scale))
    builder.work.sample_stats[rows] = work.sample_stats.take(rows, axis=0)
    builder.work.signed_weights[:] = work.signed_weights
    builder.reset()
    splits = []
    for feature in range(setup.n_features):
        builder.work = builder.work._replace(feature_order=np.array([feature]))
        builder.progress["n_nodes"] = 0  # starts again from the root
        builder.grow_slice(0)
        if not builder.is_finished:
            root = builder.tree()
            splits.append(split_of(root.nodes[0], root.routes))
    return sorted(splits, key=lambda split: -float(f"{split.gain:.10g}"))
