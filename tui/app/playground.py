"""The app's state: it holds what is chosen, tells the worker, and shows what comes back."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from textual.app import App
from textual.filter import LineFilter
from textual.message import Message
from textual.timer import Timer

from fitscope.presets.data.loading import DEFAULT_DATASET
from fitscope.presets.experiment import Experiment
from fitscope.presets.view_section import VIEW
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.common.parameters import read_section
from fitscope.solvers.core.registry import registry

from ..plots.content import TerminalStyle
from ..views.options import ViewOptions
from ..worker import messages
from ..worker.client import WorkerClient
from .appearance import AsciiOnly, theme_for
from .compatibility import check
from .course import Course
from .dialogs.dialog import Dialog
from .form.fields import groups
from .form.widget import Form
from .frontage import Frontage
from .link import Link
from .pacer import Pacer
from .session import Session
from .stage import Stage

if TYPE_CHECKING:
    from fitscope.presets.lessons import Lesson

SPINNER_SECONDS = 0.2


@dataclass
class Heard(Message):
    reply: messages.Reply


class Playground(App[None]):
    CSS_PATH = "styles.tcss"
    ENABLE_COMMAND_PALETTE = False

    def __init__(
        self, experiment: Experiment, worker: WorkerClient, look: TerminalStyle, link: Link
    ) -> None:
        self.link, self._ascii_only = link, [AsciiOnly()] * look.ascii
        if link.budget and look.colours != "none":
            look = replace(look, colours="16")  # colours by name take a tenth of the bytes
        super().__init__(ansi_color=look.colours in ("16", "none"))
        self.animation_level = "none"
        self.session = Session(experiment, worker, self._deliver)
        self.settings = self.session.target.settings(experiment)
        self.stage, self.form, self.frontage = Stage(look), Form(look), Frontage(self)
        self.options = ViewOptions()
        self.tab, self.speed, self.brush = "fit", 1.0, 0
        self.zoom: int | None = None
        self.course: Course | None = None
        self.run_status: messages.RunStatus | None = None
        self.working: messages.Progress | None = None
        self.working_since = 0.0
        self.message_shown: tuple[str, bool] | None = None
        """A remark that stays until the next key, and whether it tells of a failure."""
        self.last_said = ""
        self._view = messages.View()
        self._pacer = Pacer(link, lambda: self.session.send(messages.Ready()))
        self._spinner: Timer | None = None
        self._next_dialog: Dialog | None = None
        self.wear(look)

    def get_default_screen(self) -> Frontage:
        return self.frontage

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_only]

    def begin(self) -> None:
        self.session.listen()
        self._spinner = self.set_interval(SPINNER_SECONDS, self._while_working, pause=True)
        self.open(self.session.experiment, paused=bool(self.course and not self.course.revealed))
        if faults := registry().faults:
            self.say(" ".join(faults), failed=True)
        gc.freeze()

    # What is chosen -------------------------------------------------------------------------------

    @property
    def look(self) -> TerminalStyle:
        return self.options.terminal

    @property
    def data_name(self) -> str:
        file = self.session.experiment.get("data.file")
        return (
            Path(file).name if file else self.session.experiment.get("data.name", DEFAULT_DATASET)
        )

    @property
    def remedy(self) -> Mapping[str, Any]:
        """The settings that one key would apply."""
        if self.run_status is None:
            return {}
        if self.tab == "study":
            now = self.session.experiment
            return {k: v for k, v in (self.run_status.winner or {}).items() if now.get(k) != v}
        return self.run_status.diagnosis.remedy if self.run_status.diagnosis else {}

    def open(self, experiment: Experiment, *, paused: bool = False) -> None:
        self.session.open(experiment, paused=paused)
        self.stage.reset()
        self.zoom, self.options = None, ViewOptions(self.look)
        self.restarted()

    def change(self, values: Mapping[str, Any]) -> None:
        self.say(self.session.change(values))
        self.restarted()

    def restarted(self) -> None:
        self._work_on(messages.Progress(self.session.run, "Starting"))
        self.reflect()

    def teach(self, lesson: "Lesson | None") -> None:
        self.course = Course(lesson) if lesson else None
        self.turn_to(0)

    def turn_to(self, place: int) -> None:
        if course := self.course:
            check(course.lesson.steps[place % len(course.lesson.steps)].experiment)
            follows = place == course.place + 1 and not course.wandered(self.session.experiment)
            course.go_to(place)
            self.request(messages.Pin(follows and course.step.pin))
            self.open(course.step.experiment, paused=not course.revealed)
        self.reflect()

    def look_at(self, values: Mapping[str, Any]) -> None:
        self.session.look_at(values)
        self.reflect()

    def show_tab(self, tab: str) -> None:
        self.stage.reset()
        self.zoom = None
        self.look_at({"view.tab": None if tab == "fit" else tab})

    def set_axes(self, names: tuple[str, ...]) -> None:
        if self.tab == "surface":
            self.options = replace(self.options, surface_axes=names)
            self.reflect()
        else:
            self.look_at({"view.axes": list(names) or None})

    def wear(self, look: TerminalStyle) -> None:
        theme = theme_for(look)
        self.register_theme(theme)
        self.theme, self.options = theme.name, replace(self.options, terminal=look)
        self.stage.look = self.form.look = look

    # Showing it -----------------------------------------------------------------------------------

    def reflect(self) -> None:
        """Bring the form, the bars and the worker's view up to date."""
        experiment = self.session.experiment
        view = read_section("view", VIEW, experiment.section("view"))
        self.tab = view["tab"]
        self.options = replace(self.options, axes=view["axes"], log_loss=view["log_loss"])
        self.settings = check(experiment, self.session.target).settings(experiment)
        target = self.session.loaded.target.name if self.session.loaded else ""
        self.form.present(groups(experiment, self.settings, target, self.form.everything))
        self.on_stage_moved()

    def on_stage_moved(self) -> None:
        options = replace(self.options, selected=self.stage.selected)
        view = messages.View(self.tab, *self.stage.size, self.zoom, options, self.stage.cursor)
        if view != self._view:
            self._view = view
            self.request(view)
        self.frontage.redraw()

    def request(self, request: messages.Request) -> None:
        self.session.send(request)
        self._pacer.hurry()

    def say(self, text: str, *, failed: bool = False) -> None:
        self.message_shown = (text, failed) if text else None
        self.last_said = text or self.last_said
        self.frontage.redraw()

    @contextmanager
    def telling_refusals(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.say(str(error), failed=True)

    def ask(self, dialog: Dialog) -> None:
        """It opens once the dialog that asked for it, if any, has closed."""
        self._next_dialog = dialog
        self.call_later(self.open_next_dialog)

    async def open_next_dialog(self) -> None:
        dialog, self._next_dialog = self._next_dialog, None
        if dialog:
            await self.push_screen(dialog)
            dialog.take_focus()

    # What the worker says -------------------------------------------------------------------------

    def _deliver(self, reply: messages.Reply) -> None:
        with suppress(RuntimeError):  # the event loop has closed
            self.post_message(Heard(reply))

    def on_heard(self, message: Heard) -> None:
        with self.telling_refusals():
            self._hear(message.reply)
        self.frontage.redraw()

    def _hear(self, reply: messages.Reply) -> None:
        run, note = self.session.run, self.session.heard(reply)
        if isinstance(reply, messages.FrameReady):
            self._pace()
        match reply:
            case messages.Notification(text, failed):
                self.say(text, failed=failed)
            case messages.WorkerExited(cause):
                self.session.replace_worker()
                self._refused(
                    f"The worker process ended ({cause}), and a new one has started. "
                    "Your settings are as they were: press r to run them again."
                )
            case messages.Progress() if reply.run_id == run or reply.compiling:
                self._work_on(reply)
            case _ if reply.run_id != run:
                pass
            case messages.Loaded():
                if note:
                    self.say(note)
                self.reflect()
            case messages.RunFailed(_, text):
                self._refused(text)
            case messages.SettingsChanged(_, values):
                self.change(values)
            case messages.FrameReady():
                self.run_status = reply.run_status
                self._work_on(None)
                self.stage.present(reply)

    def _pace(self) -> None:
        """Where bytes are counted or acknowledged, the frame must first be written."""

        def written() -> None:
            if self._driver and (question := self.link.question()):
                self._driver.write(question)
            self._pacer.frame_shown()

        if self.link.remote:
            self.call_after_refresh(written)
        else:
            written()

    def _refused(self, message: str) -> None:
        self.run_status = None
        self._work_on(None)
        self.stage.announce("This cannot run", message)

    def _work_on(self, working: messages.Progress | None) -> None:
        if self.working is None:
            self.working_since = monotonic()
        self.working = working
        if self._spinner:
            self._spinner.resume() if working else self._spinner.pause()
        if working and working.label == "Starting":
            self._pacer.hurry()
        if working and not self.stage.panes:
            once = ". This happens once: the result is kept for every later run."
            self.stage.announce("", working.label + (once if working.compiling else "…"))

    def _while_working(self) -> None:
        self.session.replace_if_stuck()
        self.frontage.redraw()
