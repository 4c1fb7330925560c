"""When the terminal can take another frame. On a slow link frames are skipped, never queued."""

import os
import select
import sys
from dataclasses import dataclass
from time import monotonic
from typing import Self

from .waiting import wait_until

LOCAL_FPS, REMOTE_FPS = 25.0, 10.0
LOW_BANDWIDTH = 20_000  # bytes a second, which leaves room for SSH's own within 25 kB/s
CURSOR_POSITION_QUERY = "\x1b[6n"
ACK_TIMEOUT, LAST_ACK_TIMEOUT = 10.0, 2.0


@dataclass
class BandwidthLimiter:
    """Flow control for the terminal's output: a byte budget, and an acknowledgement of each frame.

    SSH buffers megabytes, so only an answer from the far terminal shows that a frame has arrived.
    Every terminal answers a query for its cursor's position, so that is the acknowledgement.
    """

    fps: float = LOCAL_FPS
    bytes_per_second: float | None = None
    remote: bool = False

    _busy_until: float = 0.0
    _queried_at: float | None = None
    _terminal_answers: bool = False
    _is_held: bool = False

    @classmethod
    def from_environment(cls, low_bandwidth: bool, fps: float | None) -> Self:
        remote = low_bandwidth or bool(os.environ.keys() & {"SSH_CONNECTION", "SSH_TTY"})
        default_fps = REMOTE_FPS if remote else LOCAL_FPS
        return cls(fps or default_fps, LOW_BANDWIDTH if low_bandwidth else None, remote)

    def record_write(self, text: str) -> None:
        if self.bytes_per_second:
            seconds = len(text.encode()) / self.bytes_per_second
            self._busy_until = max(self._busy_until, monotonic()) + seconds

    def request_ack(self) -> str:
        """Return the query to write after a frame. A terminal that never answers is asked once."""
        if self._is_held or (self._queried_at is not None and not self._terminal_answers):
            return ""
        self._queried_at = monotonic()
        return CURSOR_POSITION_QUERY

    def record_ack(self) -> None:
        self._queried_at, self._terminal_answers = None, True

    async def hold(self) -> None:
        """Send no more frames, and wait for an answer on its way, or the shell would get it."""
        self._is_held = True
        await wait_until(lambda: not self.awaits_ack, LAST_ACK_TIMEOUT)

    def release(self) -> None:
        self._is_held, self._queried_at = False, None

    @property
    def awaits_ack(self) -> bool:
        since = self._queried_at
        return self._terminal_answers and since is not None and monotonic() - since < ACK_TIMEOUT

    @property
    def can_send(self) -> bool:
        if self._is_held or self.awaits_ack or monotonic() < self._busy_until:
            return False
        terminal = sys.__stdout__
        return not (terminal and terminal.isatty()) or bool(select.select([], [terminal], [], 0)[1])
