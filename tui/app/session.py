"""The experiment that the person is changing, its undo history, and the worker that runs it."""

from collections import deque
from collections.abc import Callable, Mapping
from time import monotonic
from typing import Any

from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.errors import InputError
from fitscope.solvers.core.settings import NAMED_SECTIONS

from ..worker import messages
from ..worker.client import WorkerClient
from .compatibility import Target, check, reconciled

UNDO_DEPTH = 200
PATIENCE = 2.0  # seconds in which a worker that is not compiling must take up a new run

_NEW_COLUMNS = (
    "data.name",
    "data.file",
    "data.target",
    "data.features",
    "data.task",
    "data.positive",
)
_NEW_WEIGHTS = (*_NEW_COLUMNS, "data.columns", "data.classes", "features.degree", "model.")


class Session:
    def __init__(
        self,
        experiment: Experiment,
        worker: WorkerClient,
        deliver: Callable[[messages.Reply], object],
    ) -> None:
        self.experiment, self.worker = experiment, worker
        self.target = check(experiment)
        self.loaded: messages.Loaded | None = None
        self.run = 0
        self._deliver = deliver
        self._undo: deque[Experiment] = deque(maxlen=UNDO_DEPTH)
        self._standing_orders: dict[type, messages.Request] = {}
        self._adapting = False
        self._unanswered: messages.Start | None = None
        self._waited_since: float | None = None

    def send(self, request: messages.Request) -> None:
        if isinstance(request, messages.View | messages.Speed):
            self._standing_orders[type(request)] = request
        self.worker.send(request)

    def start(
        self, *, paused: bool = False, in_place: bool = False, new_experiment: bool = False
    ) -> None:
        self.run += 1
        if self._waited_since is not None and self._unanswered is None:
            self._waited_since = monotonic()
        self._unanswered = messages.Start(
            self.run, self.experiment, paused, in_place, new_experiment
        )
        self.send(self._unanswered)

    def open(self, experiment: Experiment, *, paused: bool = False) -> None:
        """Replace the whole experiment. A refused one changes nothing."""
        self._adopt(experiment)
        self._adapting = False
        self.start(paused=paused, new_experiment=True)

    def change(self, values: Mapping[str, Any]) -> str:
        """Set keys and restart. Returns a sentence on any choice that had to be set aside."""
        changed, note = self.changed(values)
        in_place = set(values) == {"model.threshold"}
        self._adopt(changed)
        self._adapting |= any(key in _NEW_COLUMNS for key in values)
        self.start(in_place=in_place)
        return note

    def changed(self, values: Mapping[str, Any]) -> tuple[Experiment, str]:
        """What `change` would run. It raises InputError if that cannot be."""
        outdated: dict[str, Any] = {"title": None, "about": None}
        if any(key in _NEW_COLUMNS for key in values):
            outdated |= {"view.axes": None, "data.edits": None}
        if "data.target" in values:
            outdated |= {"data.task": None, "data.positive": None, "data.features": None}
        resized = any(key.startswith(_NEW_WEIGHTS) and key != "model.threshold" for key in values)
        if resized and self.experiment.get("optimizer.init") == "given":
            outdated |= {"optimizer.init": None, "optimizer.weights": None}
        changed = self.experiment.with_values(outdated | dict(values))
        chosen = [section for section in NAMED_SECTIONS if f"{section}.name" in values]
        if chosen:
            return reconciled(changed, self.target, chosen[0])
        check(changed, self.target)
        return changed, ""

    def look_at(self, values: Mapping[str, Any]) -> None:
        """Keys of the view, which are saved with the experiment and restart nothing."""
        self.experiment = self.experiment.with_values(values)

    def undo(self) -> None:
        if not self._undo:
            raise InputError("There is no change to undo.")
        view = {f"view.{key}": self.experiment.get(f"view.{key}") for key in ("tab", "log_loss")}
        self.experiment, self._adapting = self._undo.pop().with_values(view), False
        self.target = check(self.experiment, self.target)
        self.start()

    def heard(self, reply: messages.Reply) -> str:
        """Keep up with the worker. Returns a sentence if the new data ruled out a choice."""
        compiling = isinstance(reply, messages.Progress) and reply.compiling
        self._waited_since = None if compiling else monotonic()
        if getattr(reply, "run_id", None) != self.run:
            return ""
        self._unanswered = None
        if not isinstance(reply, messages.Loaded):
            return ""
        self.loaded, self.target = reply, Target(len(reply.target.categories))
        adapting, self._adapting = self._adapting, False
        if not (adapting and self.target.refusal(self.experiment)):
            return ""
        self.experiment, note = reconciled(self.experiment, self.target, "data")
        self.start()
        return note

    def replace_if_stuck(self) -> None:
        """A new run does not wait for one long step of the old."""
        start, since = self._unanswered, self._waited_since
        if start and since is not None and monotonic() - since > PATIENCE:
            self.replace_worker()
            self.start(paused=start.paused)

    def replace_worker(self) -> None:
        self.worker.stop()
        self.worker, self._waited_since, self._unanswered = WorkerClient(), None, None
        self.listen()
        for request in self._standing_orders.values():
            self.worker.send(request)

    def listen(self) -> None:
        self.worker.listen(self._deliver)

    def close(self) -> None:
        self.worker.stop()

    def _adopt(self, experiment: Experiment) -> None:
        self.target = check(experiment, self.target if self.loaded else None)
        if experiment != self.experiment:
            self._undo.append(self.experiment)
        if any(experiment.get(key) != self.experiment.get(key) for key in _NEW_COLUMNS[:2]):
            self.loaded = None
        self.experiment = experiment
