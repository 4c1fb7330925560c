"""One line of progress on standard error: only on a terminal, and only once a wait is felt."""

import os
import sys
import threading
from contextlib import suppress
from time import monotonic
from typing import Self

from fitscope.solvers.runtime.clock import compiling

from ..plots.content import TerminalStyle

QUIET_SECONDS = 0.7
BAR = 24


class Progress:
    def __init__(self, terminal: TerminalStyle, prefix: str = "") -> None:
        self._terminal, self._prefix = terminal, prefix
        self._label, self._compiling = "Starting", False
        self._fraction: float | None = None
        self._began = monotonic()
        self._done = threading.Event()
        self._painter = threading.Thread(target=self._paint, daemon=True)

    def __enter__(self) -> Self:
        if sys.stderr.isatty():
            compiling.on_compile = self._on_compile
            self._painter.start()
        return self

    def __exit__(self, *_: object) -> None:
        compiling.on_compile = None
        self._done.set()
        if self._painter.is_alive():
            self._painter.join()

    def show(self, label: str, fraction: float | None = None) -> None:
        """With no share, the bar sweeps to and fro."""
        self._label, self._fraction, self._compiling = label, fraction, False

    def _on_compile(self, _: str) -> None:
        self._compiling = True

    def _paint(self) -> None:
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
            start = abs(int(elapsed * 15) % (2 * (BAR - 4)) - (BAR - 4))
            filled, percent = range(start, start + 4), ""
        else:
            filled, percent = range(round(self._fraction * BAR)), f" {self._fraction:4.0%}"
        full, empty = "#." if self._terminal.ascii else "━─"
        bar = "".join(full if cell in filled else empty for cell in range(BAR))
        label = f"{self._label}: compiling, once only" if self._compiling else self._label
        line = printable(f"{bar}{percent} {elapsed:3.0f} s  {self._prefix}{label}")
        return to_ascii(line) if self._terminal.ascii else line

    @staticmethod
    def _write(line: str) -> None:
        width = (os.get_terminal_size(sys.stderr.fileno()).columns or 80) - 1
        sys.stderr.write(f"\r{line[:width]:<{width}}\r")
        sys.stderr.flush()
