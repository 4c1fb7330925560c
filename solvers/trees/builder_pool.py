"""Grow several trees at once, each on a builder that no other thread is using."""

from collections.abc import Callable, Sequence
from queue import Empty, SimpleQueue
from typing import TypeVar

from ..runtime.threads import in_parallel, thread_count
from .builder import TreeBuilder
from .tree_setup import TreeSetup

Item = TypeVar("Item")
Result = TypeVar("Result")

THREADS_THRESHOLD = 500_000  # operations for one call


class BuilderPool:
    def __init__(self, setup: TreeSetup, trees_per_call: int = 1) -> None:
        self._setup, self._idle = setup, SimpleQueue[TreeBuilder]()
        is_long = trees_per_call * setup.operations_per_tree >= THREADS_THRESHOLD
        self.n_threads = thread_count() if is_long else 1

    def map(
        self, build: Callable[[TreeBuilder, Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Call `build(builder, item)` for each item, and return the results in order."""

        def call(item: Item) -> Result:
            try:
                builder = self._idle.get_nowait()
            except Empty:
                builder = TreeBuilder(self._setup)
            result = build(builder, item)
            self._idle.put(builder)
            return result

        return in_parallel(call, items) if self.n_threads > 1 else list(map(call, items))
