"""One pool of threads for kernels that release the GIL."""

import atexit
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextvars import copy_context
from functools import cache, partial
from queue import SimpleQueue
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
    # The queue and the results end up empty, so a helper that wakes late holds no caller's array.
    waiting = deque((index, work, item) for index, item in enumerate(items))
    results, errors = dict[int, Result](), list[BaseException]()

    def work_through_queue() -> None:
        _thread_state.in_parallel = True
        try:
            while entry := _take_next(waiting):
                results[entry[0]] = _checked(*entry[1:])
        finally:
            _thread_state.in_parallel = False
            waiting.clear()  # after a failure or Ctrl-C, nobody starts on more

    def help_out(lock: threading.Lock) -> None:
        if lock.acquire(blocking=False):  # or else the caller has finished, and holds it
            try:
                with single_threaded_blas:  # some builds have a limit for each thread
                    work_through_queue()
            except BaseException as error:
                errors.append(error)
            finally:
                lock.release()

    jobs = _pool(threads - 1, os.getpid())
    locks = [threading.Lock() for _ in range(min(threads, len(items)) - 1)]
    for lock in locks:
        jobs.put(partial(copy_context().run, help_out, lock))
    work_through_queue()
    for lock in locks:
        lock.acquire()
    if errors:
        raise errors[0]
    return [results.pop(index) for index in range(len(items))]


def _checked(work: Callable[[Item], Result], item: Item) -> Result:
    checkpoint()
    return work(item)


def alongside(job: Callable[[], Result], other: Callable[[], Any]) -> Result:
    """Run two calls in parallel, and return the result of the first."""
    return in_parallel(lambda call: call(), [job, other])[0]


def _take_next(waiting: deque[Item]) -> Item | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def over_rows(work: Callable[[int, int], Result], n_rows: int, block: int) -> list[Result]:
    """`work(start, stop)` for each block. The blocks are the same for any number of threads."""
    return in_parallel(
        lambda start: work(start, min(start + block, n_rows)), range(0, n_rows, block)
    )


def balanced_block(n_rows: int, most: int) -> int:
    """A block of up to so many rows, which gives one block or an even number of equal ones."""
    return most if n_rows <= most else math.ceil(n_rows / 2 / math.ceil(n_rows / 2 / most))


@cache
def _pool(n_threads: int, process: int) -> SimpleQueue[Callable[[], None] | None]:
    """The queue of jobs for so many threads. A forked process inherits none, so it has its own.

    ThreadPoolExecutor's futures would double the delay of each call.
    """
    jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()

    def serve() -> None:
        while job := jobs.get():
            job()
            del job  # a failed one holds the caller's arrays
        jobs.put(None)  # for the next thread

    for _ in range(n_threads):
        thread = threading.Thread(target=serve, name="fitscope-kernel", daemon=True)
        thread.start()
        atexit.register(thread.join)  # a kernel must not be running as Python shuts down
    atexit.register(jobs.put, None)  # exit functions run last first
    return jobs
