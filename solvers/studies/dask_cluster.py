"""What a Dask client's executor needs beyond `submit`. Dask itself stays optional."""

from concurrent.futures import Executor
from importlib import import_module
from time import monotonic
from typing import Any

POLL_SECONDS = 0.5


def client_of(executor: Executor) -> Any:
    """Return the client behind `client.get_executor()`, or None for any other executor."""
    client = getattr(executor, "_client", None)  # Dask gives no public way back to it
    return client if hasattr(client, "scatter") else None


def broadcast(client: Any, value: object) -> Any:
    """Send a value to every worker. Dask puts it in place of the result, in a task's arguments."""
    if not client.nthreads():  # an adaptive cluster starts a worker only for a task
        client.submit(int, pure=False).result()
    return client.scatter(value, broadcast=True, hash=False)


class ClusterFlag:
    """A flag on the scheduler. Dask cannot stop a task that has begun, so tasks look at this."""

    def __init__(self, client: Any) -> None:
        self._event = import_module("distributed").Event(client=client)
        self._next_look: float | None = None

    def set(self) -> None:
        if self._event.client.status == "running":
            self._event.set()

    def is_set(self) -> bool:
        """Ask the scheduler every `POLL_SECONDS`, and so never in a short task."""
        if self._next_look is not None and monotonic() < self._next_look:
            return False
        is_first, self._next_look = self._next_look is None, monotonic() + POLL_SECONDS
        return not is_first and bool(self._event.is_set())
