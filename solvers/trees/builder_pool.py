"""Grow several trees at once, each on a builder that no other thread is using."""

from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

from ..runtime.threads import in_parallel, thread_count
from .builder import TreeBuilder
from .tree_setup import TreeSetup

Result = TypeVar("Result")

THREADS_THRESHOLD = 500_000  # operations for a tree


class BuilderPool:
    def __init__(self, setup: TreeSetup) -> None:
        self._setup, self._idle = setup, SimpleQueue[TreeBuilder]()
        self.n_threads = thread_count() if setup.operations_per_tree >= THREADS_THRESHOLD else 1

    def map(
        self, build: Callable[[TreeBuilder, int], Result], indices: Sequence[int]
    ) -> list[Result]:
        """Call `build(builder, index)` for each index, and return the results in order."""

        def call(index: int) -> Result:
            try:
                builder = self._idle.get_nowait()
            except Empty:
                builder = TreeBuilder(self._setup)
            result = build(builder, index)
            self._idle.put(builder)
            return result

        return in_parallel(call, indices) if self.n_threads > 1 else list(map(call, indices))
