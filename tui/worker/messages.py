"""What the app and the worker say to each other. A run's number tells news from stale replies."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fitscope.presets.data.loaded_data import ColumnReport
from fitscope.presets.experiment import Experiment
from fitscope.solvers.common.data import Column
from fitscope.solvers.core.contract import Diagnosis

from ..plots.content import PaneContent
from ..views.layout import Box
from ..views.options import ViewOptions

# To the worker ------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Start:
    run_id: int
    experiment: Experiment
    paused: bool = False
    in_place: bool = False
    """Go straight to the step shown, and keep no trace of the run that this replaces."""
    new_experiment: bool = False
    """Another experiment altogether, so the last run is not drawn beside it."""


@dataclass(frozen=True)
class View:
    tab: str = "fit"
    width: int = 0
    height: int = 0
    zoom: int | None = None
    """Which of the tab's panes fills the stage."""
    options: ViewOptions = field(default_factory=ViewOptions)
    cursor: tuple[int, int] | None = None
    """A cell of the first pane's picture."""


@dataclass(frozen=True)
class Pause:
    paused: bool | None
    """None pauses what is moving, and plays what is not."""


@dataclass(frozen=True)
class Speed:
    factor: float


@dataclass(frozen=True)
class Seek:
    """Pause, and move by steps, by notches of the timeline, or to a share of it."""

    steps: int = 0
    notches: int = 0
    fraction: float | None = None


@dataclass(frozen=True)
class Pin:
    """Keep this run on the plots; or drop every kept one."""

    keep: bool


@dataclass(frozen=True)
class PlotAction:
    """Act on the first pane at a cell."""

    action: Literal["add", "remove", "relabel", "start"]
    cell: tuple[int, int]
    class_index: int = 0


@dataclass(frozen=True)
class CancelStudy:
    pass


@dataclass(frozen=True)
class Export:
    what: Literal["model", "script"]
    path: str


@dataclass(frozen=True)
class Ready:
    """The terminal can take another frame. Without this none is drawn, so none ever queues."""


Request = Start | View | Pause | Speed | Seek | Pin | PlotAction | CancelStudy | Export | Ready

# To the app ---------------------------------------------------------------------------------------


@dataclass(frozen=True)
class Progress:
    run_id: int
    label: str
    fraction: float | None = None
    compiling: bool = False


@dataclass(frozen=True)
class Loaded:
    run_id: int
    title: str
    target: Column
    columns: tuple[ColumnReport, ...]


@dataclass(frozen=True)
class RunStatus:
    """How the run stands at the step shown."""

    status: str
    """A result's status, or "paused"."""
    step: int
    furthest_step: int
    """The furthest step known."""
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
    """The cells that are done and in all, while a study runs."""
    winner: Mapping[str, Any] | None = None


@dataclass(frozen=True)
class FrameReady:
    run_id: int
    view: View
    panes: tuple[tuple[Box, PaneContent], ...]
    run_status: RunStatus
    readout: str = ""


@dataclass(frozen=True)
class RunFailed:
    """There is nothing to draw, and why."""

    run_id: int
    message: str


@dataclass(frozen=True)
class SettingsChanged:
    """The settings that a touch changes."""

    run_id: int
    values: Mapping[str, Any]


@dataclass(frozen=True)
class Notification:
    text: str
    failed: bool = False


@dataclass(frozen=True)
class WorkerExited:
    """The app's end of the pipe says this, for a worker that can no longer speak."""

    cause: str


Reply = Progress | Loaded | FrameReady | RunFailed | SettingsChanged | Notification | WorkerExited
