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


compiling = CompileTimer()


def solver_time() -> float:
    return perf_counter() - compiling.seconds
