"""The main screen: it shows the session, and has the keys that run and change the experiment."""

import math
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import ActiveBinding, BindingType
from textual.geometry import clamp
from textual.message import Message
from textual.reactive import var
from textual.screen import Screen
from textual.widgets import Footer

from fitscope.presets.export.command import command_for
from fitscope.presets.lessons import Lesson
from fitscope.presets.lessons.step import run_settings
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.registry import registry

from ..plots.content import TerminalStyle
from ..worker import messages
from . import keys, lesson_keys, status
from .dialogs import downloads, exports, pickers
from .dialogs.text import TextDialog
from .footer import fit_to_footer, footer_labels
from .lesson_guide import LessonGuide, highlight_setting
from .state.connection import WorkerReply
from .state.lesson_progress import LessonProgress
from .state.live_checks import live_checks
from .state.session import Session
from .widgets.assignment_panel import AssignmentPanel
from .widgets.lesson_panel import LessonPanel
from .widgets.message_line import MessageLine, StatusMessage
from .widgets.title_bar import TitleBar
from .workspace import Workspace

SPEEDS = (0.125, 0.25, 0.5, 1, 2, 4, 8, math.inf)
THRESHOLD_STEP = 0.05
FIRST_SETTING = "optimizer.learning_rate"


class MainScreen(Screen[None]):
    """Receives the session's and the worker's messages, and passes the news on to its widgets."""

    AUTO_FOCUS = ""  # the workspace chooses, by its width
    BINDINGS: ClassVar[list[BindingType]] = [
        *lesson_keys.ANSWERS,
        *keys.RUN,
        *keys.EXPERIMENT,
        *keys.LESSONS,
        *keys.EXPORT,
    ]

    speed: var[float] = var(1.0, init=False)
    notification: var[messages.Notification | None] = var(None, init=False)
    """It takes the message line until the next key or click."""

    class StartAgain(Message):
        """A kiosk's visitor wants the app as it was at first."""

    def __init__(
        self,
        session: Session,
        terminal: TerminalStyle,
        lesson: Lesson | None,
        autoplay: bool,
        welcome: bool,
    ) -> None:
        super().__init__()
        self.session = session
        self.workspace, self.lesson_panel = Workspace(session, terminal), LessonPanel(session)
        self._title_bar, self._message_line = TitleBar(), MessageLine()
        self._assignment_panel = AssignmentPanel()
        self._first_lesson, self._autoplay = lesson, autoplay
        self._guide = LessonGuide(session, self.workspace.form)
        self._welcomed = run_settings(session.experiment) if welcome else None
        self._last_notification = ""
        self._footer_state: object = None

    def compose(self) -> ComposeResult:
        yield self._title_bar
        yield self.lesson_panel
        yield self._assignment_panel
        yield self.workspace
        yield self._message_line
        yield Footer(show_command_palette=False, compact=True)

    def on_mount(self) -> None:
        self._spinner = self.set_interval(status.SPINNER_SECONDS, self._while_waiting, pause=True)
        self.session.connection.listen()
        if self._first_lesson:
            self.lesson_panel.open_lesson(self._first_lesson, autoplay=self._autoplay)
        else:
            self.session.open(self.session.experiment)
        if self._welcomed:
            highlight_setting(self.workspace.form, FIRST_SETTING)
        self.session.notify(" ".join(registry().errors), failed=True)

    @property
    def lesson(self) -> LessonProgress | None:
        return self.lesson_panel.progress

    # Showing the session --------------------------------------------------------------------------

    def on_worker_reply(self, message: WorkerReply) -> None:
        with self.session.report_errors():
            self.session.handle_reply(message.reply)
            self.lesson_panel.check_goal()
        self.refresh_view()

    def on_session_changed(self, message: Session.Changed) -> None:
        self.workspace.follow_session(replaced=message.replaced)
        if message.replaced and self.session.assignment:
            self.workspace.form.field_list.highlight_first_unlocked()
        self.refresh_view()

    def on_session_notified(self, message: Session.Notified) -> None:
        self.notification = message.notification
        self._last_notification = message.notification.text

    def on_workspace_changed(self) -> None:
        self.refresh_view()

    def on_resize(self) -> None:
        self.refresh_view()

    def watch_notification(self) -> None:
        self.refresh_view()

    def watch_speed(self, speed: float) -> None:
        self.session.send(messages.Speed(speed))
        self.refresh_view()

    def before_input(self) -> None:
        """Any key or click dismisses the notification, and delays an unattended lesson."""
        self.notification = None
        self.lesson_panel.restart_autoplay()

    def refresh_view(self) -> None:
        """Give each widget its part of the session. A widget repaints only if that has changed."""
        session, workspace = self.session, self.workspace
        workspace.plots.frame = session.frame
        if session.frame is None:
            workspace.plots.placeholder = status.describe_missing_frame(session)
        self._title_bar.parts = status.describe_experiment(session)
        self._title_bar.status = run_status = status.describe_status(session, self.speed)
        workspace.timeline.show(status.describe_timeline(session, self.lesson), run_status)
        assignment = None if self.lesson else session.assignment
        checks = live_checks(assignment, session) if assignment else []
        self._assignment_panel.show(assignment, checks)
        self.set_class(assignment is not None and self._assignment_panel.is_low, "-untitled")
        self._show_messages()
        self.refresh_bindings()
        if session.progress:
            self._spinner.resume()
        else:
            self._spinner.pause()

    def _show_messages(self) -> None:
        """In a compact lesson the panel has the run's message, and others cover the timeline."""
        is_compact, in_form = self.lesson_panel.is_compact, self.workspace.form.has_focus_within
        self.set_class(is_compact, "-compact")
        self.set_class(is_compact and self.workspace.zoom is not None, "-zoomed")
        about_run, reply = status.run_message(self.session, self.lesson), self._reply()
        if self._is_first_experiment and not about_run.is_warning:
            about_run = status.welcome_message(in_form=in_form)
        self.lesson_panel.show_step(about_run if is_compact else StatusMessage(), in_form=in_form)
        self._message_line.message = reply or (StatusMessage() if is_compact else about_run)

    @property
    def _is_first_experiment(self) -> bool:
        """Whether a newcomer has changed no setting but the one that the welcome suggests."""
        if self._welcomed is None or self.lesson:
            return False
        suggested = {FIRST_SETTING: None}
        return run_settings(self.session.experiment) | suggested == self._welcomed | suggested

    def _reply(self) -> StatusMessage | None:
        """Return the reply to the last key, or else the values at the cursor."""
        if notification := self.notification:
            style = "$warning" if notification.failed else "$success"
            return StatusMessage(notification.text, style)
        readout = self.workspace.plots.readout
        return StatusMessage(readout) if readout else None

    def _while_waiting(self) -> None:
        self.session.restart_if_stuck()
        self.refresh_view()

    @property
    def active_bindings(self) -> dict[str, ActiveBinding]:
        labels = footer_labels(self.workspace)
        return fit_to_footer(super().active_bindings, labels, self.app.size.width)

    def refresh_bindings(self) -> None:
        """Tell the footer only of real changes, since it then rebuilds all its widgets."""
        state = (
            list(footer_labels(self.workspace).values()),
            self.app.size.width,
            self.app.app_focus,
            self._n_answer_keys,
        )
        if state != self._footer_state:
            self._footer_state = state
            super().refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "choose":
            return parameters[0] in range(self._n_answer_keys)
        return action != "continue_study" or self.workspace.tab == "study"

    # Running --------------------------------------------------------------------------------------

    def action_toggle_pause(self) -> None:
        if self.lesson and self.lesson.is_waiting:
            self.action_next_step()
        else:
            self.session.send(messages.Pause(None))

    def action_step(self, n_steps: int) -> None:
        self.session.send(messages.Seek(steps=n_steps))

    def action_scrub(self, n_notches: int) -> None:
        self.session.send(messages.Seek(notches=n_notches))

    def action_jump(self, fraction: float) -> None:
        self.session.send(messages.Seek(fraction=fraction))

    def action_restart(self) -> None:
        self.session.start()

    def action_reseed(self) -> None:
        self.session.change({"seed": (self.session.experiment.seed + 1) % 2**32})

    def action_change_speed(self, direction: int) -> None:
        self.speed = SPEEDS[clamp(SPEEDS.index(self.speed) + direction, 0, len(SPEEDS) - 1)]

    def action_show_details(self) -> None:
        recent = [self._last_notification, self.workspace.plots.readout]
        if not (texts := status.full_messages(self.session, self.lesson, recent)):
            raise InputError("There are no messages about this run yet.")
        self.app.push_screen(TextDialog.of_paragraphs("About this run", texts))

    # Changing the experiment ----------------------------------------------------------------------

    def action_pick_preset(self) -> None:
        self.app.push_screen(pickers.preset_dialog(self.session, self._start_again))

    def _start_again(self) -> None:
        self.post_message(self.StartAgain())

    def action_pick_table(self) -> None:
        self.app.push_screen(pickers.table_dialog(self.session))

    def action_pick_study(self) -> None:
        self.app.push_screen(pickers.study_dialog(self.session))

    def action_continue_study(self) -> None:
        if self.session.remedy:
            self.action_apply_remedy()
        else:
            self.action_pick_study()

    def action_apply_remedy(self) -> None:
        if self.lesson and not self.lesson.revealed:
            raise InputError("Remedies wait until the answer shows. Press n to see it.")
        session, status = self.session, self.session.run_status
        if self.workspace.tab == "study" and status and status.winner:
            winner = session.remedy  # those of its keys that differ from the settings
            # The worker must hear of the new view first, or the new run would study again.
            self.workspace.action_show_tab("fit")
            self.workspace.follow_session(replaced=False)
            if winner:
                session.change(winner)
            saved = "a submission" if session.assignment else "its model"
            session.notify(f"This run has the winner's settings. Press e to save {saved}.")
        elif session.remedy:
            session.change(session.remedy)
        else:
            raise InputError("There is no remedy or winner to apply.")

    def action_threshold(self, direction: int) -> None:
        if self.session.task.n_classes != 2:
            raise InputError("A threshold needs two classes. Set data.positive to one class.")
        moved = round(self.session.settings.threshold + direction * THRESHOLD_STEP, 6)
        self.session.change({"model.threshold": clamp(moved, 0.0, 1.0)})
        self.session.notify(f"The threshold is {self.session.settings.threshold:g}.")

    def action_undo(self) -> None:
        self.session.undo()
        if self.lesson and self.session.assignment:  # which the lesson had replaced
            self.lesson_panel.open_lesson(None)

    def action_copy_command(self) -> None:
        command = command_for(self.session.experiment)
        self.app.copy_to_clipboard(command)
        self.app.push_screen(exports.copied_dialog("Command", command))

    def action_export(self) -> None:
        screenshot = self.app.export_screenshot(title="fitscope")  # before a dialog covers it
        dialog = downloads.download_dialog if self.session.kiosk else exports.export_dialog
        self.app.push_screen(dialog(self.session, screenshot))

    def on_session_exported(self, message: Session.Exported) -> None:
        downloads.deliver(self.app, self.session, message.download)

    # Lessons --------------------------------------------------------------------------------------

    def on_lesson_panel_changed(self) -> None:
        self._last_notification = self.notification.text if self.notification else ""
        self._guide.follow(self.lesson)
        self.refresh_view()

    @property
    def _n_answer_keys(self) -> int:
        """After the answer the letters show feedback, unless the learner is trying things out."""
        if not (lesson := self.lesson):
            return 0
        is_exploring = lesson.revealed and (lesson.is_modified or self.workspace.plots.cursor)
        return 0 if is_exploring else len(lesson.step.choices)

    def action_choose(self, choice: int) -> None:
        self.lesson_panel.choose(choice)

    def action_pick_lesson(self) -> None:
        dialog = pickers.lesson_dialog(self.lesson_panel.open_lesson, self.lesson is not None)
        self.app.push_screen(dialog)

    def action_next_step(self) -> None:
        if self.lesson:
            self.lesson_panel.next_step()
        elif offered := self._guide.offered_lesson:
            self.lesson_panel.open_lesson(offered)
        else:
            self.action_pick_lesson()

    def action_previous_step(self) -> None:
        if self.lesson:
            self.lesson_panel.previous_step()
        else:
            self.action_pick_lesson()
