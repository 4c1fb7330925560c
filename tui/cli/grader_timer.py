"""A submission's limit on time. The system enforces it, so no kernel can outlast it."""

import signal
from threading import Lock
from typing import Any

WAITING_FACTOR, WAITING_SECONDS = 10, 60


def waiting_limit(seconds: float) -> float:
    """The wall time that ends a process which waits without computing. A busy machine has less."""
    return WAITING_FACTOR * seconds + WAITING_SECONDS


class SubmissionTimer:
    """Ends this process with SIGPROF after its processor time, or SIGALRM after its wall time.

    Both timers stand still inside a `with` block, which may be entered from any thread.
    """

    def __init__(self, seconds: float) -> None:
        self._left = {signal.ITIMER_PROF: seconds, signal.ITIMER_REAL: waiting_limit(seconds)}
        self._depth, self._lock = 1, Lock()
        for number in (signal.SIGPROF, signal.SIGALRM):  # an ignored signal is inherited
            signal.signal(number, signal.SIG_DFL)
        self.__exit__()

    def __enter__(self) -> None:
        with self._lock:
            self._depth += 1
            if self._depth == 1:
                self._left = {timer: signal.setitimer(timer, 0)[0] for timer in self._left}

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            for timer, seconds in self._left.items() if self._depth == 0 else ():
                signal.setitimer(timer, max(seconds, 1e-6))  # 0 would switch it off

    def leave_out_compiling(self) -> None:
        """Stand still while Numba is imported, and whenever it compiles or loads a kernel."""
        with self:
            from numba.core import event

        timer = self

        class Listener(event.Listener):  # type: ignore[misc]
            def on_start(self, _: Any) -> None:
                timer.__enter__()

            def on_end(self, _: Any) -> None:
                timer.__exit__()

        event.register("numba:compiler_lock", Listener())
