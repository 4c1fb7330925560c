"""Keeps typed-ahead keys and clicks in order.

Every Textual widget has its own message queue, and a key's binding runs only after the key has
bubbled through several of them. So in a burst, as a slow link delivers it, the keys after the one
that opens a dialog would reach the screen beneath, and Enter would overtake the text before it.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic

from textual import events
from textual.app import App

# A widget that never falls idle may delay a key by this long, but cannot lock the keyboard.
MAX_WAIT_SECONDS = 5.0


class InputQueue:
    """Delivers each input event once all that the previous one caused has been handled."""

    def __init__(self, app: App[None], deliver: Callable[[events.Event], Awaitable[None]]) -> None:
        self._app, self._deliver = app, deliver
        self._events: deque[events.Event] = deque()
        self._has_events = asyncio.Event()

    @property
    def is_idle(self) -> bool:
        """Whether every event so far has had its effect."""
        return not self._has_events.is_set()

    def put(self, event: events.Event, *, first: bool = False) -> None:
        if first:
            self._events.appendleft(event)
        else:
            self._events.append(event)
        self._has_events.set()

    async def run(self) -> None:
        """Deliver events until cancelled."""
        while await self._has_events.wait():
            while self._events:
                event = self._events.popleft()
                await self._deliver(event)
                if not isinstance(event, events.MouseMove):
                    await self._settle()
            self._has_events.clear()

    async def _settle(self) -> None:
        deadline = monotonic() + MAX_WAIT_SECONDS
        while self._is_app_busy() and monotonic() < deadline:
            await asyncio.sleep(0)

    def _is_app_busy(self) -> bool:
        app = self._app
        nodes = (
            node for screen in app.screen_stack for node in screen.walk_children(with_self=True)
        )
        if app.message_queue_size or any(node.message_queue_size for node in nodes):
            return True
        # The command palette searches in a worker.
        return any(worker.node is not app and not worker.is_finished for worker in app.workers)
