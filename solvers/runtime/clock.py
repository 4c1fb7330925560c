"""A clock that stops while the process is suspended, or kernels are loaded or compiled."""

import math
from collections.abc import Callable
from threading import Lock
from time import perf_counter


class ProcessClock:
    """The wall clock, without the time between each `suspend` and its `resume`."""

    def __init__(self) -> None:
        # One tuple and no lock, since a signal handler sets it.
        self._state = (-math.inf, math.inf, 0.0)  # resumed at, suspended at, seconds left out

    def suspend(self) -> None:
        resumed_at, suspended_at, left_out = self._state
        self._state = resumed_at, min(suspended_at, perf_counter()), left_out

    def resume(self) -> None:
        now, (_, suspended_at, left_out) = perf_counter(), self._state
        self._state = now, math.inf, left_out + max(now - suspended_at, 0)

    def now(self) -> float:
        # The clamp holds even if a whole suspension comes between these two readings.
        now, (resumed_at, suspended_at, left_out) = perf_counter(), self._state
        return min(max(now, resumed_at), suspended_at) - left_out


process_clock = ProcessClock()


class CompileTimer:
    """Adds up the time during which at least one thread is preparing kernels."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.on_compile: Callable[[str], None] | None = None
        """Called with each kernel's name as it starts to compile, but not as it loads."""
        self.missed_cache = False
        """A kernel is being compiled now. Unlike loading one, that may take many seconds."""
        self._depth = 0
        self._since = 0.0
        self._lock = Lock()

    def __enter__(self) -> None:
        with self._lock:
            if self._depth == 0:
                self._since = process_clock.now()
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            if self._depth == 0:
                self.seconds += process_clock.now() - self._since
                self.missed_cache = False

    def now(self) -> float:
        """The time without that of compiling. It does not advance while any thread compiles."""
        with self._lock:
            return (self._since if self._depth else process_clock.now()) - self.seconds


compiling = CompileTimer()
solver_time = compiling.now
