"""Standard output and standard error, and what the terminal behind them can show."""

import os
import shutil
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from typing import Any, Literal, TextIO

from fitscope.presets.result import json_text
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry

from ..errors import describe_error
from ..plots.content import Row, TerminalStyle
from .exit_status import BAD_INPUT, CLOSED_PIPE
from .options import Flags

MIN_WIDTH, MAX_WIDTH, DEFAULT_WIDTH = 40, 160, 80

Colours = Literal["truecolor", "256", "16", "none"]


class Console:
    """Writes reports, JSON and messages in a form that suits the terminal."""

    def __init__(self, flags: Flags) -> None:
        self._flags = flags

    @cached_property
    def terminal(self) -> TerminalStyle:
        # Some terminals give their text and background colours as "0;15".
        light = self._flags.light or os.environ.get("COLORFGBG", "").endswith((";7", ";15"))
        return TerminalStyle(
            not light, _colours(), self._flags.ascii or not _shows_unicode(sys.stdout)
        )

    @cached_property
    def width(self) -> int:
        return min(max(shutil.get_terminal_size((DEFAULT_WIDTH, 24)).columns, MIN_WIDTH), MAX_WIDTH)

    def print(self, rows: Iterable[Row]) -> None:
        from ..plots.ansi import ansi

        _write(sys.stdout, ansi(tuple(rows), self.terminal) + "\n")

    def print_json(self, value: Any, *, one_line: bool = False) -> None:
        _write(sys.stdout, json_text(value, indented=sys.stdout.isatty() and not one_line) + "\n")

    def print_error(self, message: str) -> None:
        """Write one line to standard error."""
        from ..plots.text import printable, to_ascii

        text = printable(message)
        plain = self._flags.ascii or not _shows_unicode(sys.stderr)
        with suppress(OSError):  # a closed standard error must not lose the result
            _write(sys.stderr, (to_ascii(text) if plain else text) + "\n")

    def report_plugins(self) -> None:
        """Warn of each plugin that failed to load."""
        for message in registry().errors:
            self.print_error(f"Warning: {message}")

    def failed(self, error: Exception) -> int:
        """Print what went wrong, and return the exit status."""
        if isinstance(error, BrokenPipeError):
            _discard_output()
            return CLOSED_PIPE
        self.print_error(f"Error: {describe_error(error)}")
        return BAD_INPUT


def write_utf8(text: str) -> None:
    """Write a file's content to standard output, in UTF-8 whatever the terminal uses."""
    _write(sys.stdout, text, "utf-8")


def _write(stream: TextIO, text: str, encoding: str | None = None) -> None:
    content = memoryview(text.encode(encoding or stream.encoding, "backslashreplace"))
    try:
        stream.flush()
        while content:  # a pipe that closes midway reports a short write before it raises
            content = content[stream.buffer.write(content) :]
        stream.flush()
    except OSError as error:
        if isinstance(error, BrokenPipeError) or stream is not sys.stdout:
            raise
        raise cannot_write(error) from None


def cannot_write(error: OSError) -> InputError:
    """Give up on standard output, and return the error to report."""
    _discard_output()
    return InputError(f"Cannot write the output: {error.strerror}. Send it elsewhere.")


def _discard_output() -> None:
    """Send what is left in the buffer to the null device, so that Python exits quietly."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _shows_unicode(stream: TextIO) -> bool:
    return stream.encoding.lower().startswith("utf")


def _colours() -> Colours:
    if not sys.stdout.isatty() or os.environ.get("NO_COLOR"):
        return "none"
    from rich.console import Console as Terminal

    depths: dict[str | None, Colours] = {None: "none", "256": "256", "truecolor": "truecolor"}
    return depths.get(Terminal().color_system, "16")
