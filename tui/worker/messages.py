"""The messages between the app and the worker. A `run_id` tells new replies from stale ones."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fitscope.presets.assignments.assignment import Assignment
from fitscope.presets.data.loaded_data import ColumnReport
from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.data import Column
from fitscope.solvers.common.parameters import Section
from fitscope.solvers.core.contract import Diagnosis

from ..kiosk import Kiosk
from ..plots.content import PaneContent
from ..views.options import ViewOptions
from ..views.tiling import Box

# To the worker ------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Start:
    """Replace the current run with a run of this experiment."""

    run_id: int
    experiment: Experiment
    paused: bool = False
    in_place: bool = False
    """Go straight to the step shown, and keep no trace of the run that this replaces."""
    new_experiment: bool = False
    """The experiment is unrelated to the last, so the previous run is not drawn beside it."""
    at_end: bool = False
    """Go straight to the end of the run."""
    assignment: Assignment | None = None
    """The open assignment, whose rules on columns need the loaded rows."""


@dataclass(frozen=True)
class View:
    """Set what the frames show, and their size in cells."""

    tab: str = "fit"
    width: int = 0
    height: int = 0
    zoom: int | None = None
    """Which of the tab's panes fills the plot area."""
    options: ViewOptions = field(default_factory=ViewOptions)
    cursor: tuple[int, int] | None = None
    """A cell of the first pane."""
    pane: str = "auto"
    """The main pane, in place of the tab's own."""
    compare: tuple[Section, ...] = ()
    """The runs to draw side by side, as in `view.compare`."""
    with_result: bool = False
    """Score a finished run, for `RunStatus.result`."""

    def with_attack(self, experiment: Experiment) -> Experiment:
        """Give a run's experiment the [attack] section, which may have changed since it began."""
        attack = self.options.attack
        return experiment if attack is None else Experiment({**experiment.tables, "attack": attack})


@dataclass(frozen=True)
class Pause:
    """Pause or play the run and its study."""

    paused: bool | None
    """None toggles between the two."""


@dataclass(frozen=True)
class Speed:
    """Play at a multiple of the usual pace; infinity is as fast as possible."""

    factor: float


@dataclass(frozen=True)
class Seek:
    """Pause, and move by steps, by notches of the timeline, or to a fraction of it."""

    steps: int = 0
    notches: int = 0
    fraction: float | None = None


@dataclass(frozen=True)
class Pin:
    """Keep this run on the plots, or remove every run that was kept."""

    keep: bool


@dataclass(frozen=True)
class PlotAction:
    """Edit points, or choose a point to start from or to attack, at cells of the first pane."""

    action: Literal["add", "remove", "relabel", "start", "attack"]
    cells: tuple[tuple[int, int], ...]
    """The cell of a click, or the cells that a drag passed through."""
    class_index: int = 0
    """The class of added points."""


@dataclass(frozen=True)
class CompareKept:
    """Ask for the `view.compare` that puts the pinned and previous runs beside this one."""


@dataclass(frozen=True)
class CancelStudy:
    """Stop the study, and keep its finished fits."""


@dataclass(frozen=True)
class Export:
    """Write the model at the step shown or its predictions, the script, or the view as a figure."""

    what: Literal["model", "predictions", "script", "figure"]
    path: str
    """In a kiosk, only the name of a `Download`."""
    table: str = ""
    """The table to predict."""


@dataclass(frozen=True)
class Ready:
    """The terminal can take another frame. Without this none is drawn, so none ever queues."""


@dataclass(frozen=True)
class Suspend:
    """Stop the solvers' clock, because the process is about to be stopped; or start it again."""

    suspended: bool


Request = (
    Kiosk
    | Start
    | View
    | Pause
    | Speed
    | Seek
    | Pin
    | PlotAction
    | CompareKept
    | CancelStudy
    | Export
    | Ready
    | Suspend
)

# To the app ---------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Progress:
    """The worker is busy. This holds until the next frame or failure."""

    run_id: int
    label: str
    fraction: float | None = None
    compiling: bool = False


@dataclass(frozen=True)
class Loaded:
    """The data has been read."""

    run_id: int
    title: str
    target: Column
    columns: tuple[ColumnReport, ...]
    has_images: bool = False


@dataclass(frozen=True)
class RunStatus:
    """The state of the run at the step shown."""

    status: str
    """A result's status, or "paused"."""
    step: int
    furthest_step: int
    final_step: int | None
    """The step at which the run ends, once that is known."""
    noun: str
    seconds: float
    summary: str = ""
    message: str = ""
    diagnosis: Diagnosis | None = None
    warnings: tuple[str, ...] = ()
    n_pinned: int = 0
    parameter_names: tuple[str, ...] = ()
    """The names of the entries of θ, on the surface's tab."""
    study_progress: tuple[int, int] | None = None
    """The number of finished fits and the total, while a study runs."""
    winner: Mapping[str, Any] | None = None
    result: Mapping[str, Any] | None = None
    """The parts of the JSON result that an expectation can name."""
    scores: Mapping[str, Any] | None = None
    """The metrics so far, while an assignment's small run goes on."""
    study: Mapping[str, Any] | None = None
    """The JSON of a finished study, for an assignment's checks."""
    study_seconds: float = 0.0
    study_failed: bool = False


@dataclass(frozen=True)
class FrameReady:
    """The drawn panes of a view, each with its place."""

    run_id: int
    view: View
    panes: tuple[tuple[Box, PaneContent], ...]
    run_status: RunStatus
    readout: str = ""
    """The model's values at the cursor."""
    pane_names: tuple[str, ...] = ()
    """Every pane of the tab, in the order in which zoom goes through them."""
    is_canvas: bool = False
    """Every point of this data is painted, so one click adds a point."""
    studied: Mapping[str, Any] = field(default_factory=dict)
    """The key that an attack study varies, with the value that its conclusion quotes."""
    is_provisional: bool = False
    """A search or an animation goes on, so another frame will follow."""


@dataclass(frozen=True)
class RunFailed:
    """The run could not start or continue, so there is nothing to draw."""

    run_id: int
    message: str


@dataclass(frozen=True)
class SettingsChanged:
    """The settings that a `PlotAction` or `CompareKept` changes."""

    run_id: int
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Notification:
    """A sentence for the message line."""

    text: str
    failed: bool = False


@dataclass(frozen=True)
class Download:
    """A file for a kiosk's visitor, since none may be written."""

    name: str
    content: bytes


@dataclass(frozen=True)
class WorkerExited:
    """The worker's process has ended. The client sends this in its place."""

    cause: str
    ran_out_of_time: bool = False


@dataclass(frozen=True)
class ClockStopped:
    """The answer to `Suspend`: from now on, no time counts against a run's limit."""


Reply = (
    Progress
    | Loaded
    | FrameReady
    | RunFailed
    | SettingsChanged
    | Notification
    | Download
    | WorkerExited
    | ClockStopped
)
