"""Asks the worker for each frame: no sooner than the frame rate and the link allow."""

import asyncio
from collections.abc import Callable
from time import monotonic

from .link import Link

POLL = 0.01


class Pacer:
    def __init__(self, link: Link, ask: Callable[[], None]) -> None:
        self._link, self._ask = link, ask
        self._due = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._hurried = False

    def frame_shown(self) -> None:
        self._wait(0 if self._hurried else self._due - monotonic())

    def hurry(self) -> None:
        """The answer to a key does not wait for the frame rate."""
        self._hurried = True
        if self._timer:
            self._wait(0)

    def _wait(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(max(seconds, 0), self._ask_if_clear)

    def _ask_if_clear(self) -> None:
        if not self._link.clear:
            self._wait(POLL)
            return
        self._timer, self._hurried, self._due = None, False, monotonic() + 1 / self._link.fps
        self._ask()
