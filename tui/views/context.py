"""Everything that a pane may draw from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np

from fitscope.presets.preparation import PreparedExperiment
from fitscope.solvers.common.data import Floats, Ints
from fitscope.solvers.core.contract import Prediction
from fitscope.solvers.training.history import History
from fitscope.solvers.training.loop import Run
from fitscope.solvers.training.model import Model

from ..plots.palette import Palette, palette
from ..plots.text_layout import TextLayout
from .options import ViewOptions

Kept = TypeVar("Kept")

ROWS_WHILE_RUNNING = 2000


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
    model: Model | None = None


@dataclass(frozen=True, eq=False)
class ViewContext:
    prepared: PreparedExperiment
    run: Run
    model: Model
    """The run's snapshot at the step shown."""
    options: ViewOptions = field(default_factory=ViewOptions)
    traces: tuple[Trace, ...] = ()
    ahead: History | None = None
    """As much of the run as is known, beyond the step shown. It keeps axes from moving."""
    memo: dict[Hashable, Any] = field(default_factory=dict)
    """Work that panes keep between the frames of one run: one entry for each name."""

    @property
    def palette(self) -> Palette:
        return palette(self.options.terminal)

    @property
    def whole_history(self) -> History:
        own = self.run.history
        return self.ahead if self.ahead and len(self.ahead.steps) > len(own.steps) else own

    def page(self, width: int) -> TextLayout:
        return TextLayout(self.options.terminal, width)

    def kept(self, name: Hashable, depends_on: object, make: Callable[[], Kept]) -> Kept:
        """What `make` returns, made again only when what it depends on changes."""
        if name not in self.memo or self.memo[name][0] != depends_on:
            self.memo[name] = depends_on, make()
        return cast(Kept, self.memo[name][1])

    def predicted(self, name: str, depends_on: object, rows: Callable[[], Floats]) -> Prediction:
        """The prediction for raw rows that stay the same from frame to frame."""
        model = self.model
        design = self.kept((name, "design"), depends_on, lambda: model.preprocessor.design(rows()))
        last = self.kept((name, "last"), depends_on, dict[str, Any])
        if last.get("at") != (model.steps, model.status):
            # An ensemble adds only its new members, unless early stopping went back to fewer.
            grown = model.status == "running" and last.get("at", (0,))[0] <= model.steps
            last["prediction"] = model.on_design(design, last.get("prediction") if grown else None)
            last["at"] = model.steps, model.status
        return cast(Prediction, last["prediction"])

    def judged(self, name: str) -> tuple[Floats, Prediction]:
        """A set's targets and predictions: all of them once the run ends, and a sample before."""
        data = self.prepared.sets[name]
        rows = sample(len(data), ROWS_WHILE_RUNNING if self.run.ending is None else len(data))
        return data.y[rows], self.predicted(name, len(rows), lambda: data.X[rows])

    @property
    def held_out(self) -> str:
        """The set that a model is judged on."""
        return "validation" if "validation" in self.prepared.sets else "train"


def sample(rows: int, most: int) -> Ints:
    """Always the same ones, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.default_rng(0).choice(rows, max(most, 1), replace=False))
