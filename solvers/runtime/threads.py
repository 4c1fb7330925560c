"""One pool of threads for kernels that release the GIL."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache
from queue import Empty, SimpleQueue
from typing import Any, TypeVar

from .blas import single_threaded_blas
from .pausing import checkpoint

Item = TypeVar("Item")
Result = TypeVar("Result")

_thread_state = threading.local()


def thread_count() -> int:
    """FITSCOPE_THREADS, or else the cores that this process may use."""
    asked = os.environ.get("FITSCOPE_THREADS", "")
    if asked.isdecimal() and int(asked) > 0:
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@single_threaded_blas
def in_parallel(work: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The result for each item, in order. Work that is parallel already stays on its thread.

    The caller works too. Were it to sleep, the system would often wake two helpers on its one core.
    """
    threads = thread_count() if len(items) > 1 else 1
    if threads == 1 or getattr(_thread_state, "in_parallel", False):
        return [_checked(work, item) for item in items]
    waiting = SimpleQueue[int]()
    for index in range(len(items)):
        waiting.put(index)
    results: dict[int, Result] = {}

    @single_threaded_blas  # some builds have a limit for each thread
    def work_through_queue() -> None:
        _thread_state.in_parallel = True
        try:
            for index in _until_empty(waiting):
                results[index] = _checked(work, items[index])
        finally:
            _thread_state.in_parallel = False
            list(_until_empty(waiting))  # after a failure or Ctrl-C, nobody starts on more

    pool = _pool(threads - 1, os.getpid())
    n_helpers = min(threads, len(items)) - 1
    helpers = [pool.submit(copy_context().run, work_through_queue) for _ in range(n_helpers)]
    work_through_queue()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
    return [results[index] for index in range(len(items))]


def _checked(work: Callable[[Item], Result], item: Item) -> Result:
    checkpoint()
    return work(item)


def alongside(job: Callable[[], Result], other: Callable[[], Any]) -> Result:
    """Run two calls in parallel, and return the result of the first."""
    return in_parallel(lambda call: call(), [job, other])[0]


def _until_empty(waiting: SimpleQueue[int]) -> Iterator[int]:
    with suppress(Empty):
        while True:
            yield waiting.get_nowait()


def over_rows(work: Callable[[int, int], Result], n_rows: int, block: int) -> list[Result]:
    """`work(start, stop)` for each block. The blocks are the same for any number of threads."""
    return in_parallel(
        lambda start: work(start, min(start + block, n_rows)), range(0, n_rows, block)
    )


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A forked process inherits no threads, so each process has its own pool."""
    return ThreadPoolExecutor(threads, thread_name_prefix="fitscope-kernel")
