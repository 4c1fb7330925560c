"""The app's connection to the worker process, which outlasts any one worker."""

import signal
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic

from textual.message import Message

from ...kiosk import Kiosk
from ...worker import messages
from ...worker.client import WorkerClient
from .bandwidth import BandwidthLimiter
from .pacer import FramePacer
from .waiting import wait_until

START_TIMEOUT = 2.0  # seconds in which a worker that is not compiling must take up a new run
KIOSK_START_TIMEOUT = 20.0  # it may only be waiting for a core, and a new one would add to the load
SUSPEND_TIMEOUT = 1.0


@dataclass
class WorkerReply(Message):
    """Carries one of the worker's replies from the reading thread to the event loop."""

    reply: messages.Reply


class WorkerConnection:
    """Sends requests, posts the replies, and replaces a worker that has died or hangs."""

    def __init__(
        self,
        worker: WorkerClient,
        limiter: BandwidthLimiter,
        post: Callable[[Message], object],
        kiosk: Kiosk | None = None,
    ) -> None:
        self.worker, self.kiosk = worker, kiosk
        self.pacer = FramePacer(limiter, lambda: self.worker.send(messages.Ready()))
        self._post = post
        self._persistent_requests: dict[type, messages.Request] = {}
        self._pending_start: messages.Start | None = None
        self._waiting_since: float | None = None  # None while the worker starts up or compiles
        self._clock_is_stopped = False

    def listen(self) -> None:
        self.worker.listen(self._post_reply)

    def send(self, request: messages.Request) -> None:
        if isinstance(request, messages.View | messages.Speed):
            self._persistent_requests[type(request)] = request
        elif isinstance(request, messages.Start):
            if self._waiting_since is not None and self._pending_start is None:
                self._waiting_since = monotonic()
            self._pending_start = request
        self.worker.send(request)
        self.pacer.expedite()

    def record_reply(self, reply: messages.Reply) -> None:
        """Note that the worker is responsive."""
        if isinstance(reply, messages.ClockStopped):  # its reader thread sends this, busy or not
            self._clock_is_stopped = True
            return
        compiling = isinstance(reply, messages.Progress) and reply.compiling
        self._waiting_since = None if compiling else monotonic()
        if self._pending_start and self._pending_start.run_id == getattr(reply, "run_id", None):
            self._pending_start = None

    @property
    def overdue_start(self) -> messages.Start | None:
        """The start of a run, if the worker has left it unanswered for too long."""
        since, timeout = self._waiting_since, KIOSK_START_TIMEOUT if self.kiosk else START_TIMEOUT
        overdue = since is not None and monotonic() - since > timeout
        return self._pending_start if overdue else None

    def replace_worker(self) -> None:
        self.worker.stop()
        self.worker = WorkerClient(self.kiosk)
        self._waiting_since = self._pending_start = None
        self.listen()
        for request in self._persistent_requests.values():
            self.worker.send(request)

    async def suspend(self) -> None:
        """Stop the worker's clock, and then its processes."""
        self._clock_is_stopped = False
        self.worker.send(messages.Suspend(True))
        await wait_until(lambda: self._clock_is_stopped, SUSPEND_TIMEOUT)
        self.worker.send_signal(signal.SIGSTOP)

    def resume(self) -> None:
        self.worker.send(messages.Suspend(False))
        self.worker.send_signal(signal.SIGCONT)
        if self._waiting_since is not None:
            self._waiting_since = monotonic()

    def close(self) -> None:
        self.worker.stop()

    def _post_reply(self, reply: messages.Reply) -> None:
        with suppress(RuntimeError):  # the event loop has closed
            self._post(WorkerReply(reply))
