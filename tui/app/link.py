"""When the terminal can take another frame. On a slow link frames are skipped, never queued."""

import os
import select
import sys
from dataclasses import dataclass
from time import monotonic
from typing import Self

LOCAL_FPS, REMOTE_FPS = 25.0, 10.0
LOW_BANDWIDTH = 20_000  # bytes a second, which leaves room for SSH's own within 25 kB/s
REPORT_POSITION = "\x1b[6n"
ECHO_PATIENCE = 10.0


@dataclass
class Link:
    fps: float = LOCAL_FPS
    budget: float | None = None
    """Bytes a second."""
    remote: bool = False
    """SSH buffers megabytes, so only an answer from the far terminal shows that a frame arrived."""

    _paid_until: float = 0.0
    _asked_at: float | None = None
    _answers: bool = False

    @classmethod
    def here(cls, low_bandwidth: bool, fps: float | None) -> Self:
        remote = low_bandwidth or bool(os.environ.keys() & {"SSH_CONNECTION", "SSH_TTY"})
        usual = REMOTE_FPS if remote else LOCAL_FPS
        return cls(fps or usual, LOW_BANDWIDTH if low_bandwidth else None, remote)

    def wrote(self, text: str) -> None:
        if self.budget:
            self._paid_until = max(self._paid_until, monotonic()) + len(text.encode()) / self.budget

    def question(self) -> str:
        """What to write after a frame. A terminal that has never answered is asked only once."""
        if not self.remote or (self._asked_at is not None and not self._answers):
            return ""
        self._asked_at = monotonic()
        return REPORT_POSITION

    def answered(self) -> None:
        self._asked_at, self._answers = None, True

    @property
    def awaits_answer(self) -> bool:
        asked = self._asked_at
        return self._answers and asked is not None and monotonic() - asked < ECHO_PATIENCE

    @property
    def clear(self) -> bool:
        if self.awaits_answer or monotonic() < self._paid_until:
            return False
        terminal = sys.__stderr__  # where Textual writes
        return not (terminal and terminal.isatty()) or bool(select.select([], [terminal], [], 0)[1])
