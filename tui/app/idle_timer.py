"""Notices when a kiosk's visitor has left."""

from collections.abc import Callable

from textual.message_pump import MessagePump
from textual.timer import Timer

WARNING_SECONDS = 60.0


class IdleTimer:
    """Warns, and then calls `expire`, if input has come and then stopped for so many seconds."""

    def __init__(
        self,
        owner: MessagePump,
        seconds: float,
        warn: Callable[[str], None],
        expire: Callable[[], object],
    ) -> None:
        self._owner, self._seconds, self._warn, self._expire = owner, seconds, warn, expire
        self._timers: list[Timer] = []

    def restart(self) -> None:
        for timer in self._timers:
            timer.stop()
        if not self._seconds:
            return
        notice = min(WARNING_SECONDS, self._seconds / 2)
        text = f"Press any key to keep your work, or fitscope starts again in {notice:g} s."
        self._timers = [
            self._owner.set_timer(self._seconds - notice, lambda: self._warn(text)),
            self._owner.set_timer(self._seconds, self._expire),
        ]
