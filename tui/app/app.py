"""The application: the terminal's side of things, such as themes, input, bandwidth and quitting."""

import asyncio
import gc
import signal
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.actions import ActionParseResult
from textual.app import App
from textual.binding import Binding, BindingType
from textual.dom import DOMNode
from textual.driver import Driver
from textual.filter import LineFilter
from textual.message import Message
from textual.screen import Screen
from textual.timer import Timer

from fitscope.presets.experiment import Experiment
from fitscope.presets.lessons import Lesson
from fitscope.solvers.common.errors import InputError

from ..kiosk import Kiosk
from ..plots.content import TerminalStyle
from ..worker.client import WorkerClient
from ..worker.messages import FrameReady
from . import keys, lesson_keys
from .appearance import filters_for, theme_for
from .dialogs.help import help_dialog
from .input_queue import InputQueue
from .main_screen import MainScreen
from .network_editor import is_network
from .palette import BindingsProvider, Palette
from .state.bandwidth import BandwidthLimiter
from .state.connection import WorkerConnection, WorkerReply
from .state.session import Session
from .terminal.driver import driver_for
from .terminal.job_control import JobControl
from .widgets.text import ASCII_CLASS, text_layout

EXIT_TERMINATED = 128 + signal.SIGTERM
REFRESH_TIMEOUT = 0.5


class FitscopeApp(App[None]):
    """The playground. It trains nothing itself: `worker` does, and sends it frames to show.

    Args:
        experiment: What to run at first. With a lesson, it is that of the first step.
        worker: The process that trains and draws. The app ends it on quitting.
        terminal: What the terminal can show.
        limiter: The frame rate and the byte budget.
        lesson: A lesson to open at once.
        autoplay: Whether that lesson goes on by itself.
        welcome: Whether to greet a newcomer, who has asked for no experiment.
    """

    TITLE = "fitscope"
    CSS_PATH = "styles.tcss"
    ALLOW_SELECT = False
    BINDINGS: ClassVar[list[BindingType]] = [*keys.APP]
    COMMANDS = {BindingsProvider}  # noqa: RUF012

    kiosk: Kiosk | None = None

    def __init__(
        self,
        experiment: Experiment,
        worker: WorkerClient,
        terminal: TerminalStyle,
        limiter: BandwidthLimiter,
        lesson: Lesson | None = None,
        autoplay: bool = False,
        welcome: bool = False,
    ) -> None:
        if limiter.low_bandwidth and terminal.colours != "none":
            terminal = replace(terminal, colours="16")  # colours by name take a tenth of the bytes
        self._terminal, self._limiter = terminal, limiter
        self._first = experiment, lesson, autoplay, welcome
        self._terminal_filters = filters_for(terminal)
        super().__init__(ansi_color=terminal.colours in ("16", "none"))
        self.animation_level = "none"
        self.set_class(terminal.ascii, ASCII_CLASS, update=False)
        self.begin_session(worker)
        self.input_queue = InputQueue(self, self.deliver_input)
        self._refresh_timeout: Timer | None = None

    def begin_session(self, worker: WorkerClient) -> None:
        """Make all that a user can change, as it is at first."""

        def post(message: Message) -> None:
            screen.post_message(message)

        experiment, lesson, autoplay, welcome = self._first
        self.apply_theme(dark=self._terminal.dark)
        self._connection = WorkerConnection(worker, self._limiter, post, self.kiosk)
        self._job_control = JobControl(self, self._connection, self._limiter)
        self.session = Session(experiment, self._connection, post)
        screen = MainScreen(self.session, self._terminal, lesson, autoplay, welcome)
        self.main_screen, self._may_quit = screen, False

    def get_default_screen(self) -> Screen[None]:
        return self.main_screen

    def on_mount(self) -> None:
        self.run_worker(self.input_queue.run())
        if not self.is_headless:
            loop = asyncio.get_running_loop()
            loop.add_signal_handler(signal.SIGTERM, self._quit, EXIT_TERMINATED)
            self.run_worker(self._limiter.follow_tmux())
            if not self.kiosk:
                self._job_control.listen()

    def on_ready(self) -> None:
        if not gc.isenabled():  # `launch` holds it back during start-up
            gc.freeze()  # or each full collection would scan every imported module
            gc.enable()

    def on_unmount(self) -> None:
        self._connection.close()

    # Appearance -----------------------------------------------------------------------------------

    def apply_theme(self, *, dark: bool) -> None:
        theme = theme_for(replace(self._terminal, dark=dark))
        self.register_theme(theme)
        self.theme = theme.name

    def action_toggle_theme(self) -> None:
        self.apply_theme(dark=not self.current_theme.dark)

    def get_theme_variable_defaults(self) -> dict[str, str]:
        return theme_for(self._terminal).variables

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*self._terminal_filters, *super().get_line_filters()]

    def get_key_display(self, binding: Binding) -> str:
        """Spell out the keys whose symbols many fonts lack."""
        if binding.key in ("enter", "backspace"):
            return binding.key
        return text_layout(self).text(super().get_key_display(binding))

    # Input ----------------------------------------------------------------------------------------

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent | events.Paste) and not event.is_forwarded:
            self.input_queue.put(event)
        else:
            await super().on_event(event)

    async def deliver_input(self, event: events.Event) -> None:
        if isinstance(event, events.Key | events.MouseDown):
            self.main_screen.before_input()
            self._may_quit &= isinstance(event, events.MouseDown) or event.key == "q"
        await super().on_event(event)

    def simulate_key(self, key: str) -> None:
        """A click on the footer presses its key, ahead of those that were typed after the click."""
        self.input_queue.put(events.Key(key, None), first=True)

    async def run_action(
        self,
        action: "str | ActionParseResult",
        default_namespace: DOMNode | None = None,
        namespaces: Mapping[str, DOMNode] | None = None,
    ) -> bool:
        """Run an action of any widget, and show its InputError on the message line."""
        with self.session.report_errors():
            return await super().run_action(action, default_namespace, namespaces)
        return True

    def action_command_palette(self) -> None:
        self.push_screen(Palette())

    def action_help(self) -> None:
        lessons = {"Lessons": (*keys.LESSONS, *lesson_keys.ANSWERS)}
        network = {"Network": keys.NETWORK} if is_network(self.session) else {}
        self.push_screen(help_dialog({**network, **keys.HELP_SECTIONS, **lessons}))

    def action_suspend_process(self) -> None:
        if not self.is_headless:
            self._job_control.suspend_job()

    def action_confirm_quit(self) -> None:
        if self.session.has_unsaved_answer and not self._may_quit:
            self._may_quit = True
            raise InputError("Your answer is not saved. Press e to save it, or q again to quit.")
        self._quit(0)

    async def action_quit(self) -> None:
        self._quit(0)

    def _quit(self, status: int) -> None:
        async def exit_after_last_ack() -> None:
            await self._limiter.hold()
            self.exit(return_code=status)

        self._connection.close()
        self.run_worker(exit_after_last_ack())

    # Flow control ---------------------------------------------------------------------------------

    def get_driver_class(self) -> type[Driver]:
        return driver_for(self._limiter)

    def on_worker_reply(self, message: WorkerReply) -> None:
        """Ask for the next frame, now that the main screen has taken this one."""
        if not isinstance(message.reply, FrameReady):
            return
        if not self._limiter.remote:
            self._connection.pacer.frame_shown()
            return
        # The frame's bytes must be written before they are counted or acknowledged. A dialog that
        # closes takes its after-refresh callbacks with it, so a timer stands in for them.
        self._refresh_timeout = self.set_timer(REFRESH_TIMEOUT, self._request_ack)
        self.call_after_refresh(self._request_ack)

    def _request_ack(self) -> None:
        timer, self._refresh_timeout = self._refresh_timeout, None
        if timer is None:
            return
        timer.stop()
        if self._driver and (query := self._limiter.request_ack()):
            self._driver.write(query)
        self._connection.pacer.frame_shown()

    def on_cursor_position(self) -> None:
        self._limiter.record_ack()
