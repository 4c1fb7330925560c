"""The state that panes draw from, with a cache of the work that they repeat between frames."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar, cast

from fitscope.presets.preparation import PreparedExperiment
from fitscope.presets.result import Result
from fitscope.solvers.common.data import Floats
from fitscope.solvers.core.capabilities import Objective
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.training.history import History
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.model import Model

from ..plots.axis import Axis
from ..plots.chart import Chart, Shape
from ..plots.palette import Palette, palette
from ..plots.text_layout import TextLayout
from .options import ViewOptions
from .pending import PendingWork

Value = TypeVar("Value")

OWN_AXES, SHARED_AXES = "own axes", "shared axes"
"""In a panel's cache: the axes that it asked for, and those that replace them."""


@dataclass(frozen=True, eq=False)
class Trace:
    """Another run, drawn for comparison."""

    label: str
    """The settings in which it differs."""
    history: History
    pinned: bool = False
    """False for the previous run, which is drawn dim."""
    same_objective: bool = False
    """Whether it minimised this run's objective, so that its path belongs on this surface."""
    model: Model | None = None
    noun: str | None = None
    """What it calls a step, if that is known."""
    prepared: PreparedExperiment | None = None
    """Its experiment, if that is small enough to keep and to run again."""


@dataclass(frozen=True, eq=False)
class ViewContext:
    """One run at one step, and the options with which it is drawn."""

    prepared: PreparedExperiment
    run: Run
    model: Model
    """The run's snapshot at the step shown."""
    options: ViewOptions = field(default_factory=ViewOptions)
    traces: tuple[Trace, ...] = ()
    lookahead: History | None = None
    """The run's history beyond the step shown, as far as it is known. It keeps the axes still."""
    result: Result | None = None
    """The scored result of a run that has ended. Without it, large sets are scored on a sample."""
    objective: Objective | None = None
    """A copy of the run's objective that has already found its optimum, to use in its place."""
    cache: dict[Hashable, Any] = field(default_factory=dict)
    """Values that panes keep between the frames of one run, with one entry for each name."""
    compared: tuple[tuple[str, "ViewContext"], ...] = ()
    """The runs of `view.compare` with their labels, which are drawn in place of this one."""
    pending: PendingWork | None = None
    """Takes slow work off the thread that draws. Without it, a pane waits for its final state."""

    @property
    def palette(self) -> Palette:
        return palette(self.options.terminal)

    @property
    def whole_history(self) -> History:
        """The history that reaches furthest."""
        own, lookahead = self.run.history, self.lookahead
        return lookahead if lookahead and lookahead.steps[-1] > own.steps[-1] else own

    @property
    def held_out(self) -> str:
        """The name of the set on which the model is evaluated."""
        return "validation" if "validation" in self.prepared.sets else "train"

    @property
    def is_untrained(self) -> bool:
        """Whether a question is open over a run that waits at its start: draw only the data."""
        return self.options.concealed and self.run.steps == 0 and self.run.ending is None

    @property
    def is_hurried(self) -> bool:
        """Whether Ctrl-C left time to score only a sample, so that slow extras are left out."""
        return self.result is not None and self.result.prepared is not self.prepared

    def without_cache(self) -> "ViewContext":
        """Return a copy to draw in another style or size, which leaves this one's cache alone."""
        compared = tuple((label, run.without_cache()) for label, run in self.compared)
        return replace(self, cache={}, compared=compared, pending=None)

    def text_layout(self, width: int) -> TextLayout:
        return TextLayout(self.options.terminal, width)

    def chart(
        self,
        width: int,
        height: int,
        x: Axis,
        y: Axis,
        named: Sequence[str] = (),
        *,
        shape: Shape = "fill",
    ) -> Chart:
        """Start a chart. One of several side by side shares its legend, and maybe its axes."""
        terminal, legend = self.options.terminal, not self.options.is_panel
        if self.options.is_panel:
            self.cache[OWN_AXES] = x, y
            shared_x, shared_y = self.cache.get(SHARED_AXES, (None, None))
            x, y = shared_x or x, shared_y or y
        return Chart(terminal, width, height, x, y, named, shape=shape, legend=legend)

    def cached(self, name: Hashable, depends_on: object, make: Callable[[], Value]) -> Value:
        """Return the value of `make()`, calling it again only when `depends_on` changes."""
        if name not in self.cache or self.cache[name][0] != depends_on:
            self.cache[name] = depends_on, make()
        return cast(Value, self.cache[name][1])

    def cached_for_step(self, name: Hashable, make: Callable[[], Value]) -> Value:
        """Return the value of `make()`, calling it again only when the model or result changes."""
        return self.cached(name, (self.model.steps, self.model.status, bool(self.result)), make)

    def latest(
        self, name: Hashable, request: object, version: object, make: Callable[[], Iterable[Value]]
    ) -> Value | None:
        """Return the last value that `make()` yields, or in the app, the latest so far."""
        if self.pending:
            return self.pending.latest(name, request, version, make)
        return self.cached(name, (request, version), lambda: deque(make(), 1)[0])

    def predict(self, name: str, depends_on: object, rows: Callable[[], Floats]) -> Prediction:
        """Predict raw rows that stay the same from frame to frame, until `depends_on` changes."""
        model = self.model
        design = self.cached(
            (name, "design"), depends_on, lambda: model.preprocessor.design(rows())
        )
        last = self.cached((name, "last"), depends_on, dict[str, Any])
        if last.get("at") != (model.steps, model.status):
            # An ensemble adds only its new members, unless early stopping went back to fewer.
            grown = model.status == "running" and last.get("at", (0,))[0] <= model.steps
            last["prediction"] = model.predict_design(
                design, last.get("prediction") if grown else None
            )
            last["at"] = model.steps, model.status
        return cast(Prediction, last["prediction"])
