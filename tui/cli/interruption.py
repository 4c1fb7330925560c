"""Ctrl-C: at once while there is nothing to keep, and between steps when there is."""

import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self


class Interruption:
    def __init__(self) -> None:
        self.asked = False
        self._deferring = False
        self._listening = threading.current_thread() is threading.main_thread()

    def __enter__(self) -> Self:
        if self._listening:
            self._usual = signal.signal(signal.SIGINT, self._on_signal)
        self._usual_hook, sys.unraisablehook = sys.unraisablehook, self._on_unraisable
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if self._listening:
            signal.signal(signal.SIGINT, self._usual)
        sys.unraisablehook = self._usual_hook
        if self.asked and isinstance(error, Exception):
            raise KeyboardInterrupt from None  # an import or a compiler cut short blames itself

    @contextmanager
    def deferred(self) -> Iterator[None]:
        """In here the first Ctrl-C only sets `asked`. A second one does not wait."""
        before, self._deferring = self._deferring, True
        try:
            yield
        finally:
            self._deferring = before

    def _on_signal(self, *_: object) -> None:
        again, self.asked = self.asked, True
        if again or not self._deferring:
            raise KeyboardInterrupt

    def _on_unraisable(self, unraisable: Any) -> None:
        """LLVM's callbacks swallow the exception and print it. `asked` still stops the run."""
        if not self.asked:
            self._usual_hook(unraisable)
