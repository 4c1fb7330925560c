"""Run a study's cells, here or on an executor, without ever keeping the caller waiting."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Event
from time import monotonic
from typing import Any, TypeVar

from ..runtime.pausing import Work
from .result import Results, StudyResult

REPORT_SECONDS = 0.1
PAUSE_SECONDS = 0.04

Outcome = TypeVar("Outcome")


def reports(work: Work[None], report: Callable[[], StudyResult]) -> Results:
    """A report at the start, at the end, and about ten times a second in between."""
    with closing(work):
        yield report()
        due = monotonic() + REPORT_SECONDS
        try:
            for _ in work:
                if monotonic() >= due:
                    yield report()
                    due = monotonic() + REPORT_SECONDS
        except KeyboardInterrupt:
            work.close()
            yield report()  # with the cells that finished since the last one
            raise
    yield report()


def gather(
    cells: Sequence[Callable[[], Work[Outcome]]],
    executor: Executor | None,
    keep: Callable[[int, Outcome], None],
) -> Work[None]:
    """Give each cell's position and outcome to `keep`, in the order in which they finish."""
    if executor is None:
        for index, cell in enumerate(cells):
            keep(index, (yield from cell()))
            yield
        return

    cancelled = _Cancellation()
    finished: SimpleQueue[int] = SimpleQueue()
    waiting: dict[int, Future[Outcome]] = {}

    def announce(index: int, _: object) -> None:
        finished.put(index)

    def collect(patience: float) -> None:
        with suppress(Empty):
            index = finished.get(timeout=patience)
            keep(index, waiting.pop(index).result())

    try:
        for index, cell in enumerate(cells):
            waiting[index] = executor.submit(finish, cell, cancelled)
            waiting[index].add_done_callback(partial(announce, index))
            collect(0)
            yield
        while waiting:
            collect(PAUSE_SECONDS)
            yield
    finally:
        cancelled.set()
        for future in waiting.values():
            future.cancel()


def finish(cell: Callable[[], Work[Outcome]], cancelled: Event | None = None) -> Outcome:
    work = cell()
    while not (cancelled and cancelled.is_set()):
        try:
            next(work)
        except StopIteration as end:
            outcome: Outcome = end.value
            return outcome
    raise CancelledError


class _Cancellation(Event):
    """It stops cells on this process's threads. A copy sent elsewhere is never set."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()
