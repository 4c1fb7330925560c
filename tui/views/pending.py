"""What a pane shows before it is final: work on another thread, and an animation."""

import math
from collections.abc import Callable, Hashable, Iterable
from contextvars import Context
from threading import Event
from time import monotonic
from typing import Any, TypeVar, cast

from fitscope.solvers.runtime.pausing import checkpoint, in_background

Value = TypeVar("Value")

WAIT_SECONDS = 0.02  # quick work is over by then, and so is in the frame that asked for it
ANIMATION_SECONDS = 1.5


class _Job:
    """Goes through a generator on another thread, and keeps its latest value or its error."""

    def __init__(
        self, request: object, version: object, make: Callable[[], Iterable[Any]], earlier: Any
    ) -> None:
        self.request, self.version, self.outcome = request, version, earlier
        self.has_outcome, self.is_over = False, Event()
        self._make, self._work = make, in_background(self._run, math.inf)
        # In a context of its own, or it would be dropped with the frame that starts it.
        Context().run(next, self._work)

    def _run(self) -> None:
        try:
            for value in self._make():
                self.outcome, self.has_outcome = value, True
                checkpoint()
        except Exception as error:
            self.outcome, self.has_outcome = error, True
        finally:
            self.is_over.set()

    def cancel(self) -> None:
        self._work.close()


class PendingWork:
    """Outlasts a run's frames. Work that a whole frame does not ask for is dropped."""

    def __init__(self) -> None:
        self.speed = 1.0
        """Of the animation. At infinity there is none."""
        self._jobs: dict[Hashable, _Job] = {}
        self._asked: set[Hashable] = set()
        self._awaited: list[tuple[_Job, Any]] = []
        self._animated: object = None
        self._animation_began, self._is_animating = 0.0, False

    def latest(
        self, name: Hashable, request: object, version: object, make: Callable[[], Iterable[Value]]
    ) -> Value | None:
        """Return the last value that `make` has yielded, or until then that of an earlier call.

        A new `request` replaces the work at once. A new `version` lets it yield first, so that a
        model that trains faster than the work is done still gets some results.
        """
        job = self._jobs.get(name)
        if job is None or job.request != request or (job.version != version and job.has_outcome):
            earlier = job.outcome if job else None
            if job:
                job.cancel()
            job = self._jobs[name] = _Job(request, version, make, earlier)
            job.is_over.wait(WAIT_SECONDS)
        is_final, outcome = job.is_over.is_set() and job.version == version, job.outcome
        self._asked.add(name)
        self._awaited += [(job, outcome)] * (not is_final)
        if isinstance(outcome, Exception):
            raise outcome
        return cast(Value | None, outcome)

    def progress(self, subject: object) -> float:
        """Return how far the animation has got, from 0 to 1. A new subject starts it again."""
        now = monotonic()
        if subject != self._animated:
            self._animated, self._animation_began = subject, now
        if self.speed == math.inf:
            return 1.0
        fraction = self.speed * (now - self._animation_began) / ANIMATION_SECONDS
        self._is_animating |= fraction < 1
        return min(fraction, 1.0)

    @property
    def is_searching(self) -> bool:
        """Whether this frame has shown a value that a later one will replace."""
        return bool(self._awaited)

    @property
    def is_busy(self) -> bool:
        return self.is_searching or self._is_animating

    @property
    def has_news(self) -> bool:
        """Whether another frame would differ from the last."""
        return self._is_animating or any(
            job.outcome is not shown or job.is_over.is_set() for job, shown in self._awaited
        )

    def begin_frame(self) -> None:
        self._asked, self._awaited, self._is_animating = set(), [], False

    def end_frame(self) -> None:
        for name in self._jobs.keys() - self._asked:
            self._jobs.pop(name).cancel()
        if not self._asked:
            self._animated = None

    def close(self) -> None:
        for job in list(self._jobs.values()):
            job.cancel()
