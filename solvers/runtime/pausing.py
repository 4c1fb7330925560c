"""Long work that can pause, so that Ctrl-C, a time limit or a new setting never waits for it.

Work is a generator that yields wherever it may be paused or dropped. Where it yields never
changes its result. Code that cannot yield, such as a LAPACK call, runs `in_background`.
"""

from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, wait
from contextvars import ContextVar, copy_context
from threading import Event, Thread, main_thread
from threading import enumerate as all_threads
from typing import TypeVar

from .blas import single_threaded_blas

Result = TypeVar("Result")
Work = Generator[None, None, Result]

SLICE_OPERATIONS = 50_000_000
"""Roughly the arithmetic to do between two pauses: a few hundredths of a second."""
MAX_INLINE_SLICES = 4
"""A call no longer than this stays on its thread, whose core has the data in its cache."""
POLL_SECONDS = 0.02  # waking more often takes a core from the call
THREAD_NAME = "fitscope-background"

_dropped: ContextVar[tuple[Event, ...]] = ContextVar("dropped", default=())


def slice_length(operations_each: float) -> int:
    """How many items, such as rows, to handle between two pauses."""
    return max(1, int(SLICE_OPERATIONS / max(operations_each, 1)))


def is_long(operations: float) -> bool:
    return operations > MAX_INLINE_SLICES * SLICE_OPERATIONS


def finish(work: Work[Result]) -> Result:
    """Do the work without pausing."""
    try:
        while True:
            next(work)
            checkpoint()
    except StopIteration as end:
        result: Result = end.value
        return result
    finally:
        work.close()


def in_background(call: Callable[[], Result], operations: float) -> Work[Result]:
    """Make a call on another thread and yield until it returns. A short one is just made.

    The call goes on while the work is paused, so it must change nothing that can be observed.
    If the work is dropped, the call ends at its next `checkpoint`.
    """
    if not is_long(operations):
        return call()
    dropped, future = Event(), Future[Result]()

    def run() -> None:
        _dropped.set((*_dropped.get(), dropped))
        try:
            with single_threaded_blas:  # the call goes on after its run has returned
                result = call()
            future.set_result(result)
        except BaseException as error:
            future.set_exception(error)

    try:
        Thread(target=copy_context().run, args=(run,), name=THREAD_NAME).start()
        yield
        while not wait([future], POLL_SECONDS).done:
            yield
        return future.result()
    finally:
        dropped.set()


def checkpoint() -> None:
    """End a background call whose result nobody is waiting for. Elsewhere it does nothing."""
    events = _dropped.get()
    if events and (any(event.is_set() for event in events) or not main_thread().is_alive()):
        raise CancelledError


def background_is_busy() -> bool:
    """Whether a call is still running, for which Python would wait before it exits."""
    return any(thread.name == THREAD_NAME for thread in all_threads())
