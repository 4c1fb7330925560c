"""Asks the worker for each frame, no sooner than the frame rate and the bandwidth allow."""

import asyncio
from collections.abc import Callable
from time import monotonic

from .bandwidth import BandwidthLimiter

POLL_SECONDS = 0.01


class FramePacer:
    """Calls `request_frame` once for each frame that has been shown."""

    def __init__(self, limiter: BandwidthLimiter, request_frame: Callable[[], None]) -> None:
        self._limiter, self._request_frame = limiter, request_frame
        self._next_frame_at = 0.0
        self._timer: asyncio.TimerHandle | None = None
        self._expedited = False

    def frame_shown(self) -> None:
        self._schedule(0 if self._expedited else self._next_frame_at - monotonic())

    def expedite(self) -> None:
        """Let the next frame ignore the frame rate, because it answers a key."""
        self._expedited = True
        if self._timer:
            self._schedule(0)

    def _schedule(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(max(seconds, 0), self._try_request)

    def _try_request(self) -> None:
        if not self._limiter.admit_frame(answers_key=self._expedited):
            self._schedule(POLL_SECONDS)
            return
        self._timer, self._expedited = None, False
        self._next_frame_at = monotonic() + 1 / self._limiter.fps
        self._request_frame()
