"""When the terminal can take another frame. On a slow link frames are skipped, never queued."""

import asyncio
import os
import select
import sys
from dataclasses import dataclass
from time import monotonic
from typing import Self

from .multiplexer import is_in_multiplexer, is_tmux_attached_over_ssh
from .waiting import wait_until

LOCAL_FPS, REMOTE_FPS = 25.0, 10.0
# Budgets, in bytes a second.
LOW_BANDWIDTH = 20_000  # which leaves room for SSH's overhead within 25 kB/s
MULTIPLEXED_BANDWIDTH, MULTIPLEXED_LOW_BANDWIDTH = 12_000, 4_000  # for links of 16 and 5 kB/s
# A multiplexer passes on only the cells that changed, so repaints cost far less than we count.
MAX_MULTIPLEXED_DEBT_SECONDS = 5.0
MULTIPLEXED_OVERDRAFT_SECONDS = 0.8  # between answers to keys, while the budget is overdrawn
CURSOR_POSITION_QUERY = "\x1b[6n"
ACK_TIMEOUT, LAST_ACK_TIMEOUT = 10.0, 2.0
TMUX_POLL_SECONDS = 1.0


@dataclass
class BandwidthLimiter:
    """Flow control for the terminal's output: a byte budget, and an acknowledgement of each frame.

    SSH buffers megabytes, so only an answer from the far terminal shows that a frame has arrived.
    Every terminal answers a query for its cursor's position, so that is the acknowledgement.

    A multiplexer answers the query itself, so behind one only the budget protects the link. A query
    that passed through it would be answered into whichever pane, or prefix key, was then active.
    """

    chosen_fps: float | None = None
    low_bandwidth: bool = False
    over_ssh: bool = False
    multiplexed: bool = False

    _attached_over_ssh: bool = False
    _has_written: bool = False
    _busy_until: float = 0.0
    _overdrawn_at: float | None = None
    _queried_at: float | None = None
    _terminal_answers: bool = False
    _is_held: bool = False

    @classmethod
    def from_environment(cls, low_bandwidth: bool, fps: float | None) -> Self:
        over_ssh = bool(os.environ.keys() & {"SSH_CONNECTION", "SSH_TTY"})
        return cls(fps, low_bandwidth, over_ssh, is_in_multiplexer())

    async def follow_tmux(self) -> None:
        """Notice when a session that began locally is attached over SSH, and when that ends."""
        while os.environ.get("TMUX") and not (self.over_ssh or self.low_bandwidth):
            if self._has_written:  # an idle app starts no processes
                self._has_written = False
                self._attached_over_ssh = await asyncio.to_thread(is_tmux_attached_over_ssh)
            await asyncio.sleep(TMUX_POLL_SECONDS)

    @property
    def remote(self) -> bool:
        return self.low_bandwidth or self.over_ssh or self._attached_over_ssh

    @property
    def fps(self) -> float:
        return self.chosen_fps or (REMOTE_FPS if self.remote else LOCAL_FPS)

    @property
    def bytes_per_second(self) -> float | None:
        if self.low_bandwidth:
            return MULTIPLEXED_LOW_BANDWIDTH if self.multiplexed else LOW_BANDWIDTH
        # To ask for more frames than the default is to say that the link is good.
        may_be_slow = self.multiplexed and self.remote and self.fps <= REMOTE_FPS
        return MULTIPLEXED_BANDWIDTH if may_be_slow else None

    def record_write(self, text: str) -> None:
        self._has_written = True
        if budget := self.bytes_per_second:
            self._busy_until = max(self._busy_until, monotonic()) + len(text.encode()) / budget
            if self.multiplexed:
                self._busy_until = min(self._busy_until, monotonic() + MAX_MULTIPLEXED_DEBT_SECONDS)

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

    def admit_frame(self, *, answers_key: bool = False) -> bool:
        """Return whether a frame may go now. The answer to a key may overdraw the budget once."""
        is_over_budget = monotonic() < self._busy_until
        if is_over_budget and not (answers_key and self._may_overdraw()):
            return False
        if self._is_held or self.awaits_ack or not _is_terminal_writable():
            return False
        self._overdrawn_at = monotonic() if is_over_budget else None
        return True

    def _may_overdraw(self) -> bool:
        since = self._overdrawn_at
        if since is None:
            return True
        return self.multiplexed and monotonic() - since >= MULTIPLEXED_OVERDRAFT_SECONDS


def _is_terminal_writable() -> bool:
    terminal = sys.__stdout__
    return not (terminal and terminal.isatty()) or bool(select.select([], [terminal], [], 0)[1])
