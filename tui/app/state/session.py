"""The experiment that is being edited, its undo history, and the latest news of its run."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import Any

from textual.message import Message

from fitscope.presets.assignments.assignment import Assignment, assignment_in
from fitscope.presets.experiment import Experiment, flatten
from fitscope.presets.view_section import read_view
from fitscope.solvers.common.errors import InputError

from ...worker import messages
from .attack_keys import training_settings
from .changes import COLUMN_KEYS, SOURCE_KEYS, only_chooses_picture
from .compatibility import TaskInfo, reconcile, validate
from .connection import WorkerConnection
from .locks import apply_free_change

MAX_UNDO = 200


class Session:
    """The state that the widgets show and the dialogs change. It posts a message at each change.

    A method that is given invalid settings raises InputError and changes nothing.
    """

    @dataclass
    class Changed(Message, bubble=False):
        """The experiment has changed, or its data has been loaded."""

        replaced: bool = False
        """Another experiment altogether was opened."""

    @dataclass
    class Notified(Message, bubble=False):
        """There is something to tell the user."""

        notification: messages.Notification

    @dataclass
    class Exported(Message):
        """A kiosk's visitor is to be given a file."""

        download: messages.Download

    def __init__(
        self,
        experiment: Experiment,
        connection: WorkerConnection,
        post: Callable[[Message], object],
    ) -> None:
        self.experiment, self.connection, self.kiosk = experiment, connection, connection.kiosk
        self.assignment = assignment_in(experiment)
        """The assignment as it was opened. No change may touch the keys that it fixes."""
        self.last_saved = experiment
        """The experiment as it was opened, or last saved."""
        self.task = validate(experiment)
        self.settings = self.task.settings(experiment)
        self.view = read_view(experiment.section("view"))
        self.loaded: messages.Loaded | None = None
        self.frame: messages.FrameReady | None = None
        self.failure = ""
        """Why the latest run could not go on, if it could not."""
        self.progress: messages.Progress | None = None
        """What the worker is doing, until it sends a frame."""
        self.progress_since = 0.0
        self.conceals_outcome = False
        """A lesson's question is open, so the plots must not show how the run will go."""
        self.wants_result = False
        """A lesson's goal is open, so each finished run's status carries its `result`."""
        self.starts_at_end = False
        """A lesson's step is about finished runs, so each goes straight to its end."""
        self._post = post
        self._run_id = 0
        self._undo: deque[tuple[Experiment, Assignment | None]] = deque(maxlen=MAX_UNDO)
        self._task_may_change = False

    @property
    def run_status(self) -> messages.RunStatus | None:
        return self.frame.run_status if self.frame else None

    @property
    def is_frame_current(self) -> bool:
        """Whether the frame shows the latest run, and not one that has been replaced."""
        return self.frame is not None and self.frame.run_id == self._run_id

    @property
    def is_attack_current(self) -> bool:
        """Whether the frame has the latest [attack] keys, which start no new run."""
        shown = self.frame.view.options.attack if self.frame else None
        return shown == self.experiment.section("attack")

    @property
    def has_unsaved_answer(self) -> bool:
        if (assignment := self.assignment) is None:
            return False
        return assignment.submission(self.experiment) != assignment.submission(self.last_saved)

    @property
    def is_running(self) -> bool:
        return self.run_status is not None and self.run_status.status == "running"

    @property
    def is_studying(self) -> bool:
        return self.run_status is not None and self.run_status.study_progress is not None

    @property
    def remedy(self) -> Mapping[str, Any]:
        """The settings that the diagnosis suggests, or on the study's tab, the search's winner."""
        if (status := self.run_status) is None:
            return {}
        if self.view["tab"] == "study":
            now = flatten(self.settings.tables()) | self.experiment.flat()
            return {key: v for key, v in (status.winner or {}).items() if now.get(key) != v}
        return status.diagnosis.remedy if status.diagnosis else {}

    def shown_value(self, key: str) -> Any:
        """Return the value that the pictures show for a key that was left to it, or None."""
        frame = self.frame if self.is_frame_current else None
        return frame.panes[0][1].chosen.get(key, frame.studied.get(key)) if frame else None

    def open(self, experiment: Experiment, *, paused: bool = False) -> None:
        """Replace the whole experiment, and run it."""
        assignment = assignment_in(experiment)
        self._set_experiment(experiment)
        if self.assignment and not assignment:
            self.notify("You have left the assignment. u goes back to your work on it.")
        self.assignment, self._task_may_change = assignment, False
        self.last_saved = experiment if assignment else self.last_saved
        self.start(paused=paused, new_experiment=True)

    def change(self, values: Mapping[str, Any]) -> None:
        """Set some keys, and run again if they affect the run. None restores a key's default."""
        of_run = {key: value for key, value in values.items() if not key.startswith("attack.")}
        keeps_point = len(of_run) < len(values) and not self.view["select"]
        if keeps_point and (row := self.shown_value("view.select")):  # which another ε would move
            values = {"view.select": row, **values}
        experiment, note = apply_free_change(self.assignment, self.experiment, self.task, values)
        self._set_experiment(experiment)
        self._task_may_change |= any(key in COLUMN_KEYS for key in values)
        if values and only_chooses_picture(of_run):
            self._publish()
        else:
            self.start(in_place=set(values) == {"model.threshold"})
        self.notify(note)

    def change_to(self, experiment: Experiment) -> None:
        """Run a variant of the experiment, with the current run drawn as the previous one."""
        before = self.experiment
        self._set_experiment(experiment)
        self._start_if_changed(before)

    def set_view(self, values: Mapping[str, Any]) -> None:
        """Set keys that are saved with the experiment, but do not restart its run."""
        self.experiment = self.experiment.with_values(values)
        self._publish()

    def undo(self) -> None:
        if not self._undo:
            raise InputError("There is no change to undo.")
        view = {key: self.experiment.get(key) for key in ("view.tab", "view.log_loss")}
        before, (earlier, self.assignment) = self.experiment, self._undo.pop()
        self.experiment, self._task_may_change = earlier.with_values(view), False
        self.task = validate(self.experiment, self.task)
        self._start_if_changed(before)

    def _start_if_changed(self, before: Experiment) -> None:
        if self.failure or training_settings(before) != training_settings(self.experiment):
            self.start()
        else:
            self._publish()

    def start(
        self, *, paused: bool = False, in_place: bool = False, new_experiment: bool = False
    ) -> None:
        """Run the experiment from its beginning. The flags are those of `messages.Start`."""
        self._run_id += 1
        flags = paused, in_place, new_experiment, self.starts_at_end
        self.send(messages.Start(self._run_id, self.experiment, *flags, self.assignment))
        self._set_progress(messages.Progress(self._run_id, "Starting"))
        self._publish(replaced=new_experiment)

    def send(self, request: messages.Request) -> None:
        self.connection.send(request)

    def notify(self, text: str, *, failed: bool = False) -> None:
        if text:
            self._post(self.Notified(messages.Notification(text, failed)))

    def give_file(self, name: str, content: bytes) -> None:
        self._post(self.Exported(messages.Download(name, content)))

    @contextmanager
    def report_errors(self) -> Iterator[None]:
        """Show an InputError to the user instead of raising it."""
        try:
            yield
        except InputError as error:
            self.notify(str(error), failed=True)

    def restart_if_stuck(self) -> None:
        """Replace a worker that keeps a new run waiting behind one long call of the old run."""
        if start := self.connection.overdue_start:
            self.connection.replace_worker()
            self.start(paused=start.paused)

    def handle_reply(self, reply: messages.Reply) -> None:
        self.connection.record_reply(reply)
        match reply:
            case messages.Notification(text, failed):
                self.notify(text, failed=failed)
            case messages.ClockStopped():
                pass
            case messages.Download(name, content):
                self.give_file(name, content)
            case messages.WorkerExited(ran_out_of_time=True) if self.kiosk:
                self.connection.replace_worker()
                self._fail(
                    f"This kiosk stops work after {self.kiosk.run_seconds:g} s, and this took "
                    "longer. Use fewer rows or a smaller model; u undoes the last change."
                )
            case messages.WorkerExited(cause):
                self.connection.replace_worker()
                self._fail(
                    f"The worker process ended ({cause}), and a new one has started. "
                    "Your settings are as they were: press r to run them again."
                )
            case messages.Progress() if reply.run_id == self._run_id or reply.compiling:
                self._set_progress(reply)
            case _ if reply.run_id != self._run_id:
                pass  # news of a run that has been replaced
            case messages.Loaded():
                self._handle_loaded(reply)
            case messages.RunFailed(_, text):
                self._fail(text)
            case messages.SettingsChanged(_, values):
                self.change(values)
            case messages.FrameReady(view=view) if (
                self.conceals_outcome and not view.options.concealed
            ):
                pass  # it would give the answer away, and a concealed one has been asked for
            case messages.FrameReady() if self.conceals_outcome > reply.view.options.concealed:
                pass  # drawn before the worker heard of the question, so it may show the answer
            case messages.FrameReady():
                self.frame, self.progress = reply, None

    def _handle_loaded(self, loaded: messages.Loaded) -> None:
        """New data may be for another task, and then gets a model that can fit it."""
        self.loaded, self.task = loaded, TaskInfo(len(loaded.target.categories))
        task_may_change, self._task_may_change = self._task_may_change, False
        if task_may_change and self.task.error(self.experiment):
            self.experiment, note = reconcile(self.experiment, self.task, "data")
            self.start()
            self.notify(note)
        else:
            self._publish()

    def _set_experiment(self, experiment: Experiment) -> None:
        self.task = validate(experiment, self.task if self.loaded else None, self.kiosk)
        if experiment != self.experiment:
            self._undo.append((self.experiment, self.assignment))
        if any(experiment.get(key) != self.experiment.get(key) for key in SOURCE_KEYS):
            self.loaded = None
        self.experiment = experiment

    def _set_progress(self, progress: messages.Progress) -> None:
        if self.progress is None:
            self.progress_since = monotonic()
        self.progress, self.failure = progress, ""

    def _fail(self, reason: str) -> None:
        self.frame, self.progress, self.failure = None, None, reason

    def _publish(self, *, replaced: bool = False) -> None:
        self.settings = validate(self.experiment, self.task).settings(self.experiment)
        self.view = read_view(self.experiment.section("view"))
        self._post(self.Changed(replaced))
