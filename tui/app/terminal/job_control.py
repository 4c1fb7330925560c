"""Suspending the app and its worker, by Ctrl-Z or by a signal, and resuming them.

Textual's own signal handlers do not repaint, and one SIGCONT too many leaves the terminal raw.
"""

import asyncio
import os
import signal
import termios
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from textual.app import App

from fitscope.solvers.common.errors import InputError

from ..state.bandwidth import BandwidthLimiter
from ..state.connection import WorkerConnection

STDIN = 0


class JobControl:
    """Restores the terminal, stops the process, and repaints when it is in the foreground again."""

    def __init__(
        self, app: App[None], connection: WorkerConnection, limiter: BandwidthLimiter
    ) -> None:
        self._app, self._connection, self._limiter = app, connection, limiter
        self._is_busy = False
        self._stop: Callable[[], None] | None = None
        """What will stop the process, unless a SIGCONT comes first."""

    def listen(self) -> None:
        """Handle SIGTSTP and SIGCONT in Textual's place."""
        loop = asyncio.get_running_loop()

        def on_signal(number: int, _: object) -> None:
            self._stop = _stop_process if number == signal.SIGTSTP else None
            if number == signal.SIGCONT:
                _wait_for_foreground()  # here, before a frame can be drawn over the shell
            if not self._is_busy and not loop.is_closed():
                loop.call_soon_threadsafe(self._begin)

        for number in (signal.SIGTSTP, signal.SIGCONT):
            signal.signal(number, on_signal)
            signal.siginterrupt(number, False)

    def suspend_job(self) -> None:
        """Act on Ctrl-Z."""
        # A shell with job control gives each job a process group of its own.
        if os.getpgrp() == os.getsid(0):
            raise InputError(
                "Ctrl-Z cannot suspend fitscope here, since there is no shell to return to. "
                "Press space to pause, u to undo or q to quit."
            )
        self._stop = _stop_job
        self._begin()

    def _begin(self) -> None:
        if not self._is_busy and self._app.is_running:
            self._is_busy = True
            self._app.run_worker(self._suspend_and_resume())

    async def _suspend_and_resume(self) -> None:
        """A SIGCONT alone also comes here, since a shell may have used the terminal meanwhile."""
        await self._limiter.hold()
        await self._connection.suspend()
        with self._app.suspend(), _default_action(signal.SIGTERM):  # so that `kill %1` works
            stop, self._stop = self._stop, None
            if stop:
                stop()
            _wait_for_foreground()
        self._connection.resume()
        self._limiter.release()
        self._is_busy = False
        if self._stop:  # a SIGTSTP came while it was resuming
            self._begin()


def _stop_job() -> None:
    """Stop the whole process group, as the terminal would: the shell may wait for a wrapper."""
    print("\nfitscope is suspended, and fg brings it back. Its key for undo is u.", flush=True)
    with _default_action(signal.SIGTSTP):
        os.killpg(0, signal.SIGTSTP)


def _stop_process() -> None:
    signal.raise_signal(signal.SIGSTOP)


def _wait_for_foreground() -> None:
    """In the background, as after `bg`, the kernel stops a process that drains its terminal."""
    try:
        termios.tcdrain(STDIN)
    except termios.error:  # the terminal or its shell is gone
        os._exit(128 + signal.SIGHUP)


@contextmanager
def _default_action(number: signal.Signals) -> Iterator[None]:
    handler = signal.signal(number, signal.SIG_DFL)
    try:
        yield
    finally:
        signal.signal(number, handler)
