"""Run a study's tasks, on this thread or on an executor, without blocking the caller."""

from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, suppress
from functools import partial
from operator import getitem
from queue import Empty, SimpleQueue
from threading import Event
from time import monotonic
from typing import Any, TypeVar

from ..runtime.pausing import Work
from ..training.loop import PAUSE_SECONDS
from .dask_cluster import ClusterFlag, broadcast, client_of
from .result import Results, StudyResult

REPORT_SECONDS = 0.1

Outcome = TypeVar("Outcome")


def report_progress(work: Work[None], report: Callable[[], StudyResult]) -> Results:
    """Do the work, yielding a report at the start, at the end, and every `REPORT_SECONDS`."""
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
            yield report()  # with the tasks that finished since the last one
            raise
    yield report()


def run_tasks(
    tasks: Sequence[Callable[[], Work[Outcome]]],
    executor: Executor | None,
    on_result: Callable[[int, Outcome], None],
) -> Work[None]:
    """Run the tasks, and pass each one's index and outcome to `on_result` as it finishes."""
    if executor is None:
        for index, task in enumerate(tasks):
            on_result(index, (yield from task()))
            yield
        return

    submit, cancel = _submitter(tasks, executor)
    finished: SimpleQueue[int] = SimpleQueue()
    pending: dict[int, Future[Outcome]] = {}

    def on_done(index: int, _: object) -> None:
        finished.put(index)

    def collect(timeout: float) -> None:
        with suppress(Empty):
            index = finished.get(timeout=timeout)
            on_result(index, pending.pop(index).result())

    try:
        for index in range(len(tasks)):
            pending[index] = submit(index)
            pending[index].add_done_callback(partial(on_done, index))
            collect(0)
            yield
        while pending:
            collect(PAUSE_SECONDS)
            yield
    except BaseException:
        cancel()
        for future in pending.values():
            future.cancel()
        raise


def _submitter(
    tasks: Sequence[Callable[[], Work[Outcome]]], executor: Executor
) -> tuple[Callable[[int], Future[Outcome]], Callable[[], None]]:
    """Return a function that submits a task by its index, and one that stops those that run."""
    if (client := client_of(executor)) is None:
        cancelled = _Cancellation()
        return (
            lambda index: executor.submit(_run_unless_cancelled, tasks[index], cancelled.is_set),
            cancelled.set,
        )
    # The tasks share their rows, so each worker gets all of them once, and then only indices.
    flag, on_workers = ClusterFlag(client), broadcast(client, partial(getitem, tasks))
    return lambda index: executor.submit(_run_by_index, on_workers, flag, index), flag.set


def _run_by_index(
    task_at: Callable[[int], Callable[[], Work[Outcome]]], cancelled: ClusterFlag, index: int
) -> Outcome:
    return _run_unless_cancelled(task_at(index), cancelled.is_set)


def _run_unless_cancelled(
    task: Callable[[], Work[Outcome]], is_cancelled: Callable[[], bool]
) -> Outcome:
    """Run a task on an executor's worker. Closing its work cancels the run that is in progress."""
    with closing(task()) as work:
        while not is_cancelled():
            try:
                next(work)
            except StopIteration as end:
                outcome: Outcome = end.value
                return outcome
    raise CancelledError


class _Cancellation(Event):
    """An event that can be pickled. A copy in another process is never set."""

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()
