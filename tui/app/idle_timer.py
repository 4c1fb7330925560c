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
        self.has_warned = False

    def restart(self) -> None:
        self.has_warned = False
        for timer in self._timers:
            timer.stop()
        if not self._seconds:
            return
        notice = min(WARNING_SECONDS, self._seconds / 2)

        def warn() -> None:
            self.has_warned = True
            self._warn(
                f"Press any key to keep your work, or fitscope starts again in {notice:g} s."
            )

        self._timers = [
            self._owner.set_timer(self._seconds - notice, warn),
            self._owner.set_timer(self._seconds, self._expire),
        ]
