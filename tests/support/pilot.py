"""The app under Textual's Pilot, with a real worker. Settings and choices are found by name."""

import asyncio
import time
from contextlib import asynccontextmanager, contextmanager
from unittest.mock import patch

from support.forked_worker import forked_worker
from textual import events
from textual.keys import _character_to_key
from textual.widgets import OptionList

from fitscope.presets.experiment import Experiment
from fitscope.presets.files import load_preset
from fitscope.tui.app.app import FitscopeApp
from fitscope.tui.app.form.field_list import MORE, FieldList
from fitscope.tui.app.kiosk_app import KioskApp
from fitscope.tui.app.state.bandwidth import BandwidthLimiter
from fitscope.tui.app.widgets.pane import Pane
from fitscope.tui.plots.content import TerminalStyle
from fitscope.tui.worker.client import WorkerClient

TIMEOUT = 120


@asynccontextmanager
async def run_app(settings="moons-svm", *, size=(80, 24), terminal=None, **keywords):
    """Open the app on a preset's name or a mapping of dotted keys, and wait for its first frame."""
    is_preset = isinstance(settings, str)
    experiment = load_preset(settings) if is_preset else Experiment().with_values(settings)
    worker = WorkerClient(keywords["kiosk"]) if "kiosk" in keywords else forked_worker()
    try:
        terminal = terminal or TerminalStyle()
        kind = KioskApp if "kiosk" in keywords else FitscopeApp
        app = kind(experiment, worker, terminal, BandwidthLimiter(), **keywords)
        with _waiting_for_messages(app):
            async with app.run_test(size=size) as pilot:
                user = User(pilot)
                await user.wait_for_frame()
                yield user
    finally:
        worker.stop()


@contextmanager
def _waiting_for_messages(app):
    """Make Pilot wait for empty queues. An idle processor takes it 2 s a key while a run plays."""

    async def wait(_):
        for _ in range(50):
            await asyncio.sleep(0.02)
            if app.input_queue.is_idle and not app.input_queue._is_app_busy():
                return

    with patch("textual.app.wait_for_idle", wait), patch("textual.pilot.wait_for_idle", wait):
        yield


class User:
    """Does what a user would, and returns once the app has acted on it."""

    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app
        self.session, self.workspace = self.app.session, self.app.main_screen.workspace

    @property
    def text(self):
        """What the topmost screen shows."""
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text.rstrip() for strip in strips)

    @property
    def status(self):
        return self.session.run_status

    @property
    def fields(self):
        return self.app.main_screen.query_one(FieldList).fields

    def setting(self, key):
        return self.session.experiment.get(key)

    async def wait_for(self, wanted):
        """Wait for some text on the screen, or for a function to return true."""
        deadline = time.monotonic() + TIMEOUT
        while not (wanted() if callable(wanted) else wanted in self.text):
            assert time.monotonic() < deadline, f"No {wanted!r} on:\n{self.text}"
            assert self.app.is_running, "The app has ended."
            await self.pilot.pause(0.04)

    async def wait_for_frame(self):
        """Wait until the plots show the latest run, on the current tab and at the current size."""

        def is_current():
            frame, plots = self.session.frame, self.workspace.plots
            if self.session.progress or frame is None:
                assert self.session.progress, self.session.failure
                return False
            view = frame.view.tab, frame.view.zoom, (frame.view.width, frame.view.height)
            return view == (self.workspace.tab, self.workspace.zoom, plots.size)

        await self.pilot.pause(0)
        await self.wait_for(is_current)
        await self.pilot.pause(0)

    async def finish_run(self):
        await self.wait_for_frame()
        await self.press("end")
        await self.wait_for(lambda: self.status.status not in ("running", "paused"))

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.wait_for(lambda: self.app.input_queue.is_idle)

    async def type(self, text, *keys):
        """Send the characters and then the keys in one burst, as a paste or a slow link does."""
        for key in (*text, *keys):
            name, character = (_character_to_key(key), key) if len(key) == 1 else (key, None)
            self.app.post_message(events.Key(name, character))
        await self.pilot.pause(0)
        await self.wait_for(lambda: self.app.input_queue.is_idle)

    async def click(self, widget, offset=(0, 0), button=1):
        await self.pilot.click(widget, offset, button=button)
        await self.pilot.pause()

    async def click_plot(self, x, y, button=1):
        """Click the main plot, at fractions of its width and of its height from the top."""
        await self.wait_for_frame()
        pane, plot = self.app.main_screen.query(Pane).first(), self.session.frame.panes[0][1].region
        cell = plot.left + int(x * plot.width), plot.top + int(y * plot.height)
        await self.click(pane, pane.content_offset + cell, button)

    async def choose(self, name):
        """Choose from the open list."""
        await self.type(name, "enter")

    def listed(self):
        """Return the lines of the open dialog's list."""
        return [option.prompt.plain for option in self.app.screen.query_one(OptionList).options]

    async def go_to(self, key):
        """Highlight a setting in the form, showing the advanced ones if it is among them."""
        field_list = self.workspace.form.field_list
        if self.app.focused is not field_list:
            await self.press("tab")
        if key not in (*self.fields, MORE):
            await self.go_to(MORE)
            await self.press("enter")
        field_list.highlighted = field_list.get_option_index(key)
        await self.pilot.pause(0)

    async def edit(self, key, text):
        """Type a setting's value, or pick it from its list."""
        await self.go_to(key)
        await self.press("enter")
        await self.choose(text)
