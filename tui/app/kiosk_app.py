"""The app for visitors: it cannot be suspended, and returns to its start when one has left."""

import asyncio
from typing import Any

from textual import events
from textual.driver import Driver
from textual.screen import Screen

from fitscope.presets.lessons import finished
from fitscope.solvers.common.errors import InputError

from ..kiosk import Kiosk
from ..worker.client import WorkerClient
from .app import FitscopeApp
from .dialogs.dialog import Dialog
from .idle_timer import IdleTimer


class KioskApp(FitscopeApp):
    """Takes the arguments of `FitscopeApp`, with a worker that has the same `kiosk`."""

    kiosk: Kiosk

    def __init__(self, *arguments: Any, kiosk: Kiosk, **keys: Any) -> None:
        self.kiosk = kiosk
        super().__init__(*arguments, **keys)
        self._idle_timer = IdleTimer(self, kiosk.idle_seconds, self._warn, self.return_to_start)
        self._screen_lock = asyncio.Lock()  # no input may reach a screen that is being replaced
        self._is_unsaved = False

    def get_default_screen(self) -> Screen[None]:
        """The main screen lies on an empty one, since the first screen cannot be replaced."""
        return Screen()

    async def on_mount(self) -> None:  # type: ignore[override]
        await self.push_screen(self.main_screen)

    def action_suspend_process(self) -> None:
        raise InputError("Ctrl-Z does nothing in a kiosk. Press space to pause or u to undo.")

    # Returning to the start -----------------------------------------------------------------------

    async def deliver_input(self, event: events.Event) -> None:
        async with self._screen_lock:
            if not isinstance(event, events.MouseMove):
                if self._idle_timer.has_warned and isinstance(self.screen, Dialog):
                    self.screen.show_hints()
                self._idle_timer.restart()
            await super().deliver_input(event)

    def _warn(self, text: str) -> None:
        if isinstance(self.screen, Dialog):  # which may cover the message line
            self.screen.warn(text)
        self.session.notify(text, failed=True)

    async def on_main_screen_start_again(self) -> None:
        await self.return_to_start()

    async def return_to_start(self) -> None:
        """Replace the screens, the session and the worker, so that nothing of a visit stays."""
        async with self._screen_lock:
            self.session.connection.close()
            while self.screen is not self.main_screen:
                await self.pop_screen()
            finished.unsaved.clear()
            self.begin_session(WorkerClient(self.kiosk))
            await self.switch_screen(self.main_screen)

    # In a browser ---------------------------------------------------------------------------------

    def get_driver_class(self) -> type[Driver]:
        if not self.kiosk.in_browser:
            return super().get_driver_class()
        from .terminal.browser import browser_driver_for

        return browser_driver_for(self._limiter)

    def on_worker_reply(self) -> None:  # type: ignore[override]
        self._report_unsaved()

    def on_session_exported(self) -> None:
        self._report_unsaved()

    def _report_unsaved(self) -> None:
        """Tell the page, through its title, whether to ask before it is closed."""
        is_unsaved = self.kiosk.in_browser and self.session.has_unsaved_answer
        if self._driver and is_unsaved != self._is_unsaved:
            self._is_unsaved = is_unsaved
            self._driver.write(f"\x1b]2;fitscope{' (unsaved)' * is_unsaved}\x07")
