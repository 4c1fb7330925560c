"""Ctrl-C, which acts at once unless there is a partial result to keep, and Ctrl-Z."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Self

from fitscope.solvers.runtime.clock import process_clock

_CTRL_Z = getattr(signal, "SIGTSTP", None)  # Windows has none


class InterruptHandler:
    """A context manager that handles SIGINT, and records in `requested` that it came."""

    def __init__(self) -> None:
        self.requested = False
        self._should_defer: Callable[[], bool] = lambda: False
        self._listening = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> Self:
        if self._listening:
            self._previous_handler = signal.signal(signal.SIGINT, self._on_signal)
            if _CTRL_Z and signal.getsignal(_CTRL_Z) == signal.SIG_DFL:
                signal.signal(_CTRL_Z, _suspend)
        self._previous_hook, sys.unraisablehook = sys.unraisablehook, self._on_unraisable
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._listening:
            signal.signal(signal.SIGINT, self._previous_handler)
            if _CTRL_Z and signal.getsignal(_CTRL_Z) is _suspend:
                signal.signal(_CTRL_Z, signal.SIG_DFL)
        sys.unraisablehook = self._previous_hook
        if self.requested and isinstance(error, Exception):
            raise KeyboardInterrupt from None  # an interrupted import may raise its own error

    def deferred(self, when: Callable[[], bool] = lambda: True) -> AbstractContextManager[None]:
        """Within this, the first Ctrl-C only sets `requested` if `when()`. A second one raises."""
        return self._set_deferring(when)

    def immediate(self) -> AbstractContextManager[None]:
        """Within this, Ctrl-C raises KeyboardInterrupt even inside `deferred`."""
        return self._set_deferring(lambda: False)

    @contextmanager
    def _set_deferring(self, should_defer: Callable[[], bool]) -> Iterator[None]:
        before, self._should_defer = self._should_defer, should_defer
        try:
            yield
        finally:
            self._should_defer = before

    def _on_signal(self, *_: object) -> None:
        again, self.requested = self.requested, True
        if again or not self._should_defer():
            raise KeyboardInterrupt

    def _on_unraisable(self, unraisable: Any) -> None:
        """Stay quiet if an LLVM callback swallows the interrupt: `requested` still acts."""
        if not self.requested:
            self._previous_hook(unraisable)


def _suspend(number: int, _: object) -> None:
    """Stop as usual, but keep the time until `fg` from counting against `stop.seconds`."""
    process_clock.suspend()
    try:
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    finally:
        signal.signal(number, _suspend)
        process_clock.resume()
