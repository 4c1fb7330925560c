"""A clock that stops while kernels are imported, loaded or compiled."""

from collections.abc import Callable
from threading import Lock
from time import perf_counter


class CompileTimer:
    """Adds up the time during which at least one thread is preparing kernels."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self.on_compile: Callable[[str], None] | None = None
        """Called with each kernel's name as it starts to compile, but not as it loads."""
        self._depth = 0
        self._since = 0.0
        self._lock = Lock()

    def __enter__(self) -> None:
        with self._lock:
            if self._depth == 0:
                self._since = perf_counter()
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            if self._depth == 0:
                self.seconds += perf_counter() - self._since

    def now(self) -> float:
        """The time without that of compiling. It does not advance while any thread compiles."""
        with self._lock:
            return (self._since if self._depth else perf_counter()) - self.seconds


compiling = CompileTimer()
solver_time = compiling.now
