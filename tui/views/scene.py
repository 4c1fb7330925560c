"""Everything that a pane may draw from."""

from dataclasses import dataclass, field
from typing import Any

from fitscope.presets.preparation import Prepared
from fitscope.solvers.history import History
from fitscope.solvers.loop import Run
from fitscope.solvers.model import Model

from .options import Options


@dataclass(frozen=True, eq=False)
class Trace:
    """Another run, drawn for comparison."""

    label: str
    """The settings in which it differs."""
    history: History
    pinned: bool = False
    """False for the previous run, which is drawn dim."""
    same_surface: bool = False
    """It minimised the same objective, so its path belongs on this run's surface."""


@dataclass(frozen=True, eq=False)
class Scene:
    prepared: Prepared
    run: Run
    model: Model
    """The run's snapshot at the step shown."""
    options: Options = field(default_factory=Options)
    traces: tuple[Trace, ...] = ()
    memo: dict[Any, Any] = field(default_factory=dict)
    """Work that panes keep between the frames of one run. Its size is bounded."""
