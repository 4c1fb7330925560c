"""The requests that have reached the worker and are waiting to be handled."""

from contextlib import suppress
from queue import Empty, SimpleQueue

from .messages import Ready, Request, Speed, Start, View


class Inbox:
    """A queue that one thread fills from the pipe and the worker's loop empties."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[Request] = SimpleQueue()
        self.newest_start: Start | None = None
        """The last `Start` to arrive, which long work can check without taking any request."""

    def put(self, request: Request) -> None:
        if isinstance(request, Start):
            self.newest_start = request
        self._queue.put(request)

    def take_all(self, timeout: float | None) -> list[Request]:
        """Wait up to `timeout` seconds for a request, and then take all that are waiting."""
        requests = []
        with suppress(Empty):
            requests.append(self._queue.get(timeout=timeout))
            while True:
                requests.append(self._queue.get_nowait())
        return _without_replaced_starts(requests)


def _without_replaced_starts(requests: list[Request]) -> list[Request]:
    """Drop each `Start` that another replaces before anything acts on its run.

    A key that is held down sends many of them.
    """
    kept, is_replaced = [], False
    for request in reversed(requests):
        if not (is_replaced and isinstance(request, Start)):
            kept.append(request)
        if not isinstance(request, Ready | View | Speed):
            is_replaced = isinstance(request, Start)
    return kept[::-1]
