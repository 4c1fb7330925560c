"""A progress bar on standard error, shown only on a terminal and only if the wait is long."""

import os
import sys
import threading
from contextlib import suppress
from time import monotonic
from typing import Self

from fitscope.solvers.runtime.clock import compiling

from ..plots.content import TerminalStyle

QUIET_SECONDS = 0.7
BAR_WIDTH = 24


class ProgressBar:
    """A context manager that redraws the bar from its own thread."""

    def __init__(self, terminal: TerminalStyle, prefix: str = "") -> None:
        self._terminal, self._prefix = terminal, prefix
        self._label, self._compiling = "Starting", False
        self._fraction: float | None = None
        self._began = monotonic()
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._draw_until_done, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            compiling.on_compile = self._on_compile
            self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        compiling.on_compile = None
        self._done.set()
        if self._thread.is_alive():
            self._thread.join()

    def show(self, label: str, fraction: float | None = None) -> None:
        """Set the label and the finished fraction. With no fraction, the bar sweeps to and fro."""
        self._label, self._fraction, self._compiling = label, fraction, False

    def _on_compile(self, _: str) -> None:
        self._compiling = True

    def _draw_until_done(self) -> None:
        if self._done.wait(QUIET_SECONDS):
            return
        with suppress(OSError):
            while True:
                self._write(self._line())
                if self._done.wait(0.1):
                    break
            self._write("")

    def _line(self) -> str:
        from ..plots.text import printable, to_ascii

        elapsed = monotonic() - self._began
        if self._fraction is None:
            start = abs(int(elapsed * 15) % (2 * (BAR_WIDTH - 4)) - (BAR_WIDTH - 4))
            filled, percent = range(start, start + 4), ""
        else:
            filled, percent = range(round(self._fraction * BAR_WIDTH)), f" {self._fraction:4.0%}"
        full, empty = "#." if self._terminal.ascii else "━─"
        bar = "".join(full if cell in filled else empty for cell in range(BAR_WIDTH))
        label = f"{self._label}: compiling, once only" if self._compiling else self._label
        line = printable(f"{bar}{percent} {elapsed:3.0f} s  {self._prefix}{label}")
        return to_ascii(line) if self._terminal.ascii else line

    @staticmethod
    def _write(line: str) -> None:
        width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        sys.stderr.write(f"\r{line[:width]:<{width}}\r")
        sys.stderr.flush()
