"""Run the growth kernel on a workspace, a slice of work at a time."""

import numpy as np

from ..runtime.pausing import checkpoint, slice_length
from .growth import grow
from .kernels.structs import UNLIMITED, Record, Workspace
from .tree_setup import TreeSetup
from .workspace import allocate

ROW_ARRAYS = ("sample_stats", "signed_weights", "multiplicity", "order", "leaf_start")


class TreeGrower:
    """One thread's queue of leaves and scratch arrays. `TreeBuilder` adds rows and results."""

    def __init__(self, setup: TreeSetup, work: Workspace | None = None) -> None:
        self.setup = setup
        self.work = work or allocate(setup.data, setup.params)
        self.progress: Record = self.work.progress[0]
        self.codes = setup.data.codes if len(setup.data.codes) else None
        self.samples_per_slice = slice_length(setup.operations_per_sample)

    @property
    def is_finished(self) -> bool:
        return not self.progress["n_queued"] and bool(self.progress["n_nodes"])

    def sharing(self, *arrays: str) -> "TreeGrower":
        """A grower for another thread, which shares this one's rows and the named arrays."""
        shared = {name: getattr(self.work, name) for name in (*ROW_ARRAYS, *arrays)}
        work = allocate(self.setup.data, self.setup.params)._replace(**shared)
        return TreeGrower(self.setup, work)

    def n_samples_at(self, node: int) -> int:
        growing = self.work.growth[node]
        return int(growing["stop"] - growing["start"])

    def grow_slice(self, max_splits: int = UNLIMITED) -> int:
        """Make at least one split if that is allowed and possible, and return how many."""
        data, params, max_splits = self.setup.data, self.setup.params, min(max_splits, UNLIMITED)
        while True:
            n_splits = grow(data, self.codes, self.work, params, max_splits, self.samples_per_slice)
            if n_splits or not max_splits or self.is_finished:
                return n_splits
            routes = self.work.routes  # the kernel stopped for want of room
            self.work = self.work._replace(routes=np.concatenate([routes, routes]))

    def grow_all(self) -> None:
        while self.grow_slice() and self.progress["n_queued"]:
            checkpoint()
